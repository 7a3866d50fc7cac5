"""Settings of the audit core."""

from typing import Annotated

from pydantic import Field

from gazeleak.config.schema.base import (
    Count,
    Distinct,
    Fraction,
    Natural,
    NonNegative,
    Number,
    Positive,
    Schedule,
    Section,
    Whole,
    Window,
)


class LinearProbe(Section):
    c: Positive
    max_iterations: Count


class MlpProbe(Section):
    hidden: Count
    learning_rate: Positive
    l2: NonNegative
    batch_size: Count
    max_epochs: Count
    patience: Count


class KnnProbe(Section):
    neighbours: Count


class WhitenedProbe(Section):
    shrinkages: Distinct[Annotated[Positive, Field(le=1)]]


class ForestProbe(Section):
    trees: Count
    max_dimensions: Count


class TemplateMatcher(Section):
    shrinkage: Annotated[Positive, Field(le=1)]


class DynamicsSettings(Section):
    kernels: Annotated[Whole, Field(ge=16, le=2048)]


class DenseNetSettings(Section):
    layers: Count
    growth: Count
    embedding: Annotated[Whole, Field(ge=2)]
    crop: Annotated[Whole, Field(ge=8)]
    train: Schedule


class Attackers(Section):
    validation_fraction: Annotated[Number, Field(gt=0, le=0.4)]
    linear: LinearProbe
    mlp: MlpProbe
    knn: KnnProbe
    whitened: WhitenedProbe
    forest: ForestProbe
    template: TemplateMatcher
    dynamics: DynamicsSettings
    densenet: DenseNetSettings


class Statistics(Section):
    draws: Annotated[Whole, Field(ge=1000)]
    seed: Natural
    margin: Fraction
    windows: Distinct[Window]
    false_alarms: Fraction
    # Archives without secret pseudonyms made their draws in the order of people's codes.
    by_code: bool = Field(default=False, exclude=True)
