"""The matcher of verification: a sample's distance from a person's mean.

The distance is whitened, or where a person happens to look would drown out who they are.
"""

import torch
from torch import nn

from gazeleak.audit.attackers.enrolment import Enrolment
from gazeleak.audit.attackers.whitened import MAX_DIMENSIONS, Discriminant
from gazeleak.config.schema.audit import TemplateMatcher


class TemplateProbe(Discriminant):
    def forward(self, features: torch.Tensor) -> torch.Tensor:
        """Minus the distance. Unlike a probability, it is not shared out among people."""
        return -self.distances(features).float()


def fit_templates(enrolment: Enrolment, settings: TemplateMatcher) -> nn.Module | None:
    if enrolment.features.shape[1] > MAX_DIMENSIONS:
        return None
    templates = TemplateProbe(enrolment)
    templates.shrink(settings.shrinkage)
    return templates
