"""Rows that occur many times, as tokens do, so that the work on each can be done once."""

import torch

FEW = 0.5  # of the rows; with more distinct ones, too little is saved
SAMPLED = 2048  # rows, which mostly show at once that a surface does not repeat


def distinct_rows(features: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor] | None:
    """Where each distinct row first occurs, and which one each row is. None unless they are few."""
    generator = torch.Generator().manual_seed(0)
    weights = torch.randn(features.shape[1], generator=generator).to(features)
    sample = features[:: 1 + len(features) // SAMPLED]
    if not len(sample) or len(torch.unique((sample * weights).sum(dim=1))) > FEW * len(sample):
        return None
    keys, which = torch.unique((features * weights).sum(dim=1), return_inverse=True)
    places = torch.arange(len(which), device=which.device)
    firsts = which.new_full(keys.shape, len(which)).scatter_reduce_(0, which, places, "amin")
    # Rows that differ may share a key.
    return (firsts, which) if torch.equal(features[firsts[which]], features) else None
