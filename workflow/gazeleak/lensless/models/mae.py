"""The masked autoencoder on timm's ViT, and the gaze model that it becomes."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import nn

from gazeleak.lensless.models.gaze_model import GazeModel, Standardise
from gazeleak.lensless.models.transformer import class_token, run_blocks

DECODER_HEAD_WIDTH = 32


def build_backbone(side: int, architecture: Mapping[str, Any]) -> Any:
    """An untrained ViT whose output is its class token."""
    import timm  # it takes seconds, which the jobs of the other encoders are spared

    return timm.create_model(
        f"{architecture['backbone']}_patch16_224",
        pretrained=False,
        num_classes=0,
        img_size=side,
        patch_size=architecture["patch_size"],
        depth=architecture["depth"],
    )


def build_mae(shape: tuple[int, ...], architecture: Mapping[str, Any]) -> GazeModel:
    backbone = build_backbone(shape[-1], architecture)
    return GazeModel(shape, backbone, nn.Linear(backbone.embed_dim, 3), class_token)


class MaskedAutoencoder(nn.Module):
    """The backbone sees a few patches; a small decoder predicts the others from its output."""

    def __init__(self, shape: tuple[int, ...], architecture: Mapping[str, Any]) -> None:
        from timm.models.vision_transformer import Block

        super().__init__()
        self.standardise = Standardise(shape)
        self.body = build_backbone(shape[-1], architecture)
        self.patch_size: int = architecture["patch_size"]
        self.patches: int = self.body.patch_embed.num_patches
        masked = round(self.patches * architecture["mask_ratio"])
        self.visible: int = self.patches - min(max(masked, 1), self.patches - 1)
        width = architecture["decoder_width"]
        self.narrow = nn.Linear(self.body.embed_dim, width)
        self.mask_token = nn.Parameter(torch.zeros(1, 1, width))
        self.positions = nn.Parameter(0.02 * torch.randn(1, self.patches, width))
        blocks = [
            Block(width, width // DECODER_HEAD_WIDTH, qkv_bias=True)
            for _ in range(architecture["decoder_depth"])
        ]
        self.decoder = nn.Sequential(
            *blocks, nn.LayerNorm(width), nn.Linear(width, shape[0] * self.patch_size**2)
        )

    def forward(self, images: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Predicted and true pixels (n, masked, pixels) under a random mask.

        Both are standardised, so predicting the training people's mean image is predicting zero.
        """
        order = torch.rand(len(images), self.patches).argsort(dim=1).to(images.device)
        return self.reconstruct(images, order[:, : self.visible], order[:, self.visible :])

    def reconstruct(
        self, images: torch.Tensor, shown: torch.Tensor, hidden: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """The same, for given patch numbers (n, visible) and (n, masked)."""
        images = self.standardise(images)
        each = torch.arange(len(images), device=images.device)[:, None]
        vit = self.body
        patches = vit.patch_embed(images) + vit.pos_embed[:, 1:]  # (n, patches, width)
        first = (vit.cls_token + vit.pos_embed[:, :1]).expand(len(images), -1, -1)
        encoded = run_blocks(vit.blocks, torch.cat([first, patches[each, shown]], dim=1))
        encoded = self.narrow(vit.norm(encoded)).float()  # (n, 1 + visible, width)
        positions = self.positions[0]
        tokens = [
            encoded[:, :1],
            encoded[:, 1:] + positions[shown],
            self.mask_token + positions[hidden],
        ]
        *blocks, norm, to_pixels = self.decoder
        decoded = run_blocks(blocks, torch.cat(tokens, dim=1), slice(-hidden.shape[1], None))
        predicted = to_pixels(norm(decoded)).float()
        pixels = nn.functional.unfold(images, self.patch_size, stride=self.patch_size)
        return predicted, pixels.transpose(1, 2)[each, hidden]
