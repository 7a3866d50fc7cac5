"""A faster way through timm's transformer blocks, with their own weights and the same result."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import nn


def class_token(vit: Any, images: torch.Tensor) -> torch.Tensor:
    """What `vit(images)` gives: the last class token (n, width)."""
    patches = vit.patch_embed(images)
    tokens = torch.cat([vit.cls_token.expand(len(images), -1, -1), patches], dim=1) + vit.pos_embed
    token: torch.Tensor = vit.norm(run_blocks(vit.blocks, tokens, slice(1))[:, 0])
    return token


def run_blocks(
    blocks: Sequence[Any], tokens: torch.Tensor, wanted: slice = slice(None)
) -> torch.Tensor:
    """The `wanted` ones of tokens (n, count, width). The last block works out no others."""
    for block in blocks:
        kept = wanted if block is blocks[-1] else slice(None)
        tokens = tokens[:, kept] + _attention(block.attn, block.norm1(tokens), kept)
        tokens = tokens + block.mlp(block.norm2(tokens))
    return tokens


def _attention(layer: Any, tokens: torch.Tensor, asking: slice) -> torch.Tensor:
    heads = layer.qkv(tokens).unflatten(2, (3, layer.num_heads, -1)).permute(2, 0, 3, 1, 4)
    queries, keys, values = heads.unbind()  # each (n, heads, count, width of a head)
    queries = queries[:, :, asking]
    if tokens.is_cuda or not torch.is_grad_enabled():
        mixed = nn.functional.scaled_dot_product_attention(queries, keys, values)
    else:  # on a processor the fused kernel's backward pass is slow, most of all in bfloat16
        mixed = ((queries * layer.scale) @ keys.mT).softmax(dim=3) @ values
    result: torch.Tensor = layer.proj(mixed.transpose(1, 2).flatten(2))
    return result
