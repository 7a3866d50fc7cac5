"""The nearest-neighbour probe: the closest enrolled samples vote."""

from collections.abc import Iterator

import torch
from torch import nn

from gazeleak.audit.attackers.enrolment import Enrolment
from gazeleak.config.schema.audit import KnnProbe

PRIOR_VOTES = 0.5  # shared out by the prior, so that none has a probability of zero
DISTANCES_AT_ONCE = 8_000_000
ROUGH_FROM = 64  # values; with fewer, the products are not what takes the time


class Neighbours(nn.Module):
    def __init__(self, enrolment: Enrolment, count: int) -> None:
        super().__init__()
        self.rough, self.labels = enrolment.features.float(), enrolment.labels
        self.enrolled = enrolment.features.double()
        self.squares = self.enrolled.square().sum(dim=1)
        counts = torch.bincount(self.labels, minlength=enrolment.n_classes)
        self.prior = counts.double() / len(self.labels)
        self.count = min(count, len(self.enrolled))

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        """float32 is twice as fast, and settles every row whose last place is not close."""
        votes = self.enrolled.new_zeros(len(features), len(self.prior))
        left = torch.arange(len(features), device=features.device)
        if (width := features.shape[1]) >= ROUGH_FROM:
            reach = features.norm(dim=1) + self.squares.max().sqrt()
            rounding = torch.finfo(torch.float32).eps * width**0.5 * reach.square()
            is_settled = torch.zeros_like(left, dtype=torch.bool)
            for rows, distances in self._distances(features, left, self.rough):
                votes[rows], last, beyond = self._nearest(distances)
                is_settled[rows] = (beyond - last > rounding[rows, None]).all(dim=1)
            left = left[~is_settled]
        for rows, distances in self._distances(features, left, self.enrolled):
            votes[rows] = self._votes(distances)
        return (votes + PRIOR_VOTES * self.prior).log().float()

    def _distances(
        self, features: torch.Tensor, rows: torch.Tensor, enrolled: torch.Tensor
    ) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
        """Batches of rows, with their squared distances less their own squared lengths."""
        size, squares = max(1, DISTANCES_AT_ONCE // len(enrolled)), self.squares.to(enrolled)
        # One buffer for all: the system would clear each new one, page by page.
        buffer = enrolled.new_empty(min(size, len(rows)), len(enrolled))
        for some in torch.split(rows, size):
            own, out = features[some].to(enrolled), buffer[: len(some)]
            yield some, torch.addmm(squares, own, enrolled.T, alpha=-2, out=out)

    def _nearest(self, distances: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """The votes, the last voter's distance, and that of the next sample if there is one."""
        nearest, which = distances.topk(min(self.count + 1, len(self.enrolled)), largest=False)
        voters = self.labels[which[:, : self.count]]
        votes = self.enrolled.new_zeros(len(distances), len(self.prior))
        votes.scatter_add_(1, voters, votes.new_ones(voters.shape))
        return votes, nearest[:, self.count - 1, None], nearest[:, self.count :]

    def _votes(self, distances: torch.Tensor) -> torch.Tensor:
        """Samples tied for the last place share its votes: tokens tie by the hundred."""
        votes, last, beyond = self._nearest(distances)
        has_tie = (beyond == last).any(dim=1)
        distances, last = distances[has_tie], last[has_tie]
        closer, tied = (distances < last).double(), (distances == last).double()
        left = self.count - closer.sum(dim=1, keepdim=True)
        # Counted first, in whole numbers, so that people with equal votes get equal scores.
        ahead, level = (
            votes.new_zeros(len(last), len(self.prior)).index_add_(1, self.labels, side)
            for side in (closer, tied)
        )
        votes[has_tie] = ahead + level * left / level.sum(dim=1, keepdim=True)
        return votes


def fit_knn(enrolment: Enrolment, settings: KnnProbe) -> nn.Module:
    return Neighbours(enrolment, settings.neighbours)
