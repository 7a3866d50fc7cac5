"""A grey image stored as three channels gives the probes each value three times."""

import torch

CHANNELS = 3
ROUNDING = 1e-4  # deviations: each channel was normalised, and so rounded, in its own way


def count_repeats(features: torch.Tensor) -> int:
    """3 if standardised features (n, d) are one block three times over, and otherwise 1."""
    if features.shape[1] == 0 or features.shape[1] % CHANNELS:
        return 1
    for rows in torch.split(features, 64):
        blocks = rows.reshape(len(rows), CHANNELS, -1)
        if not (blocks[:, 1:] - blocks[:, :1]).abs().max() <= ROUNDING:
            return 1
    return CHANNELS
