"""Extremely randomised trees, for surfaces of few values, where people may form many islands."""

from typing import Any

import numpy as np
import torch
from torch import nn

from gazeleak import draws
from gazeleak.arrays import FloatArray
from gazeleak.audit.attackers.enrolment import Enrolment
from gazeleak.audit.attackers.repeats import distinct_rows
from gazeleak.config.schema.audit import ForestProbe

STORED_SHARES = 5e7  # each leaf holds one per person, which large galleries could not afford


class Forest(nn.Module):
    def __init__(self, trees: Any, prior: FloatArray) -> None:
        super().__init__()
        self.trees, self.prior = trees, prior

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        """Score as if one more tree knew only the prior, so that no probability is zero."""
        votes = self.trees.predict_proba(features.cpu().numpy()) * self.trees.n_estimators
        return torch.from_numpy(np.log(votes + self.prior)).float()


def fit_forest(enrolment: Enrolment, settings: ForestProbe) -> nn.Module | None:
    """None if the surface is too wide for it."""
    if enrolment.features.shape[1] > settings.max_dimensions:
        return None
    from sklearn.ensemble import ExtraTreesClassifier  # slow to import, and most attacks lack it

    leaves = max(2, int(STORED_SHARES / (2 * settings.trees * enrolment.n_classes)))
    trees = ExtraTreesClassifier(
        settings.trees,
        max_leaf_nodes=leaves if leaves < len(enrolment.features) else None,
        random_state=draws.integer_seed(enrolment.seed, "forest") % 2**32,
    )
    features, labels = enrolment.features.cpu().numpy(), enrolment.labels.cpu().numpy()
    if repeated := distinct_rows(enrolment.features):
        firsts, which = (each.cpu().numpy() for each in repeated)
        pairs, counts = np.unique(which * enrolment.n_classes + labels, return_counts=True)
        rows = features[firsts[pairs // enrolment.n_classes]]
        trees.fit(rows, pairs % enrolment.n_classes, counts)
    else:
        trees.fit(features, labels)
    return Forest(trees, np.bincount(labels) / len(labels))
