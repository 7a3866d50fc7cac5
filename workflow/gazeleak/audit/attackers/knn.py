"""The nearest-neighbour probe: the closest enrolled samples vote."""

import torch
from torch import nn

from gazeleak.audit.attackers.enrolment import Enrolment
from gazeleak.config.schema.audit import KnnProbe

PRIOR_VOTES = 0.5  # shared out by the prior, so that none has a probability of zero
DISTANCES_AT_ONCE = 4_000_000


class Neighbours(nn.Module):
    def __init__(self, enrolment: Enrolment, count: int) -> None:
        super().__init__()
        self.enrolled, self.labels = enrolment.features.double(), enrolment.labels
        self.squares = self.enrolled.square().sum(dim=1)
        counts = torch.bincount(self.labels, minlength=enrolment.n_classes)
        self.prior = counts.double() / len(self.labels)
        self.count = min(count, len(self.enrolled))

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        batches = torch.split(features, max(1, DISTANCES_AT_ONCE // len(self.enrolled)))
        # One buffer for all: the system would clear each new one, page by page.
        buffer = self.enrolled.new_empty(len(batches[0]), len(self.enrolled))
        votes = torch.cat([self._votes(rows, buffer[: len(rows)]) for rows in batches])
        return (votes + PRIOR_VOTES * self.prior).log().float()

    def _votes(self, features: torch.Tensor, distances: torch.Tensor) -> torch.Tensor:
        """Samples tied for the last place share its votes: tokens tie by the hundred."""
        torch.addmm(self.squares, features.double(), self.enrolled.T, alpha=-2, out=distances)
        nearest, which = distances.topk(min(self.count + 1, len(self.enrolled)), largest=False)
        voters, last = self.labels[which[:, : self.count]], nearest[:, self.count - 1, None]
        votes = distances.new_zeros(len(features), len(self.prior))
        votes.scatter_add_(1, voters, votes.new_ones(voters.shape))
        has_tie = (nearest[:, self.count :] == last).any(dim=1)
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
