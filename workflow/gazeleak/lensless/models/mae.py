"""The masked autoencoder on timm's ViT, and the gaze model that it becomes."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import nn

from gazeleak.lensless.models.gaze_model import EyeFront, GazeModel, front_of, strided
from gazeleak.lensless.models.timm_import import import_timm
from gazeleak.lensless.models.transformer import class_token, run_blocks

DECODER_HEAD_WIDTH = 32
STEM_WIDTHS = (16, 32, 64)


class Stem(nn.Module):
    """Convolutions in the place of plain patches, which a few people cannot teach a ViT to read."""

    def __init__(self, side: int, patch_size: int, width: int) -> None:
        super().__init__()
        widths = [w for n, w in enumerate(STEM_WIDTHS, start=1) if patch_size % 2**n == 0]
        rest = patch_size // 2 ** len(widths)
        self.layers = nn.Sequential(
            *strided(3, widths), nn.Conv2d([3, *widths][-1], width, rest, rest)
        )
        self.num_patches = (side // patch_size) ** 2

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        tokens: torch.Tensor = self.layers(images).flatten(2).transpose(1, 2)
        return tokens


def build_backbone(side: int, architecture: Mapping[str, Any]) -> Any:
    """An untrained ViT whose output is its class token."""
    vit: Any = import_timm().create_model(
        f"{architecture['backbone']}_patch16_224",
        pretrained=False,
        num_classes=0,
        img_size=side,
        patch_size=architecture["patch_size"],
        depth=architecture["depth"],
    )
    if architecture.get("stem") == "convolutions":
        vit.patch_embed = Stem(side, architecture["patch_size"], vit.embed_dim)
        nn.init.normal_(
            vit.pos_embed, std=0.5
        )  # as large as the stem's output, or it would be lost
    return vit


def build_mae(shape: tuple[int, ...], architecture: Mapping[str, Any]) -> GazeModel:
    """With `timm` in the architecture, the body is that pretrained network."""
    front = front_of(shape, architecture)
    if "timm" in architecture:
        head = nn.Linear(architecture["width"], 3)
        nn.init.zeros_(head.weight)  # or its first guesses would undo the pretraining
        return GazeModel(front, import_timm().create_model(**architecture["timm"]), head)
    backbone = build_backbone(shape[-1], architecture)
    return GazeModel(front, backbone, nn.Linear(backbone.embed_dim, 3), class_token)


class MaskedAutoencoder(nn.Module):
    """The backbone sees a few patches; a small decoder predicts the others from its output."""

    def __init__(self, shape: tuple[int, ...], architecture: Mapping[str, Any]) -> None:
        super().__init__()
        self.standardise = front_of(shape, architecture)
        self.body = build_backbone(shape[-1], architecture)
        self.patch_size: int = architecture["patch_size"]
        self.patches: int = self.body.patch_embed.num_patches
        masked = round(self.patches * architecture["mask_ratio"])
        self.visible: int = self.patches - min(max(masked, 1), self.patches - 1)
        width = architecture["decoder_width"]
        self.narrow = nn.Linear(self.body.embed_dim, width)
        self.mask_token = nn.Parameter(torch.zeros(1, 1, width))
        self.positions = nn.Parameter(0.02 * torch.randn(1, self.patches, width))
        block = import_timm().models.vision_transformer.Block
        blocks = [
            block(width, width // DECODER_HEAD_WIDTH, qkv_bias=True)
            for _ in range(architecture["decoder_depth"])
        ]
        self.decoder = nn.Sequential(
            *blocks, nn.LayerNorm(width), nn.Linear(width, shape[0] * self.patch_size**2)
        )

    def forward(self, images: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Predicted and true pixels (n, masked, pixels) under a random mask.

        Both are differences from the training people's mean image.
        """
        order = torch.rand(len(images), self.patches).argsort(dim=1).to(images.device)
        return self.reconstruct(images, order[:, : self.visible], order[:, self.visible :])

    def reconstruct(
        self, images: torch.Tensor, shown: torch.Tensor, hidden: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """The predicted and the true hidden patches, given (n, visible) and (n, masked) numbers."""
        images = self.standardise(images)
        each = torch.arange(len(images), device=images.device)[:, None]
        vit = self.body
        patches = (
            vit.patch_embed(self._blanked(images, hidden)) + vit.pos_embed[:, 1:]
        )  # (n, patches, width)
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
        centred = (
            images - self.standardise.mean if isinstance(self.standardise, EyeFront) else images
        )
        pixels = nn.functional.unfold(centred, self.patch_size, stride=self.patch_size)
        return predicted, pixels.transpose(1, 2)[each, hidden]

    def _blanked(self, images: torch.Tensor, hidden: torch.Tensor) -> torch.Tensor:
        """A stem's convolutions reach beyond their patch, and must find nothing hidden there."""
        if not isinstance(self.body.patch_embed, Stem):
            return images
        side = images.shape[-1] // self.patch_size
        is_shown = images.new_ones(len(images), self.patches).scatter_(1, hidden, 0)
        grid = is_shown.view(-1, 1, side, side)
        return images * nn.functional.interpolate(grid, scale_factor=self.patch_size)
