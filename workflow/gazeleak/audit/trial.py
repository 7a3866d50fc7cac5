"""One protocol on one gallery: its folds, and the bookkeeping that every attack on them shares."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from gazeleak.arrays import FloatArray
from gazeleak.audit.attack_plan import AttackPlan
from gazeleak.audit.protocols import Fold, describe_folds, make_folds
from gazeleak.audit.samples import among, person_codes, recording_numbers
from gazeleak.audit.scores import Scores, score_rows
from gazeleak.config.protocols import fixed
from gazeleak.io.errors import UnsupportedError
from gazeleak.io.surface_files import Surface


class Trial:
    """`samples` are those of the gallery that a surface holds, or the tiles that stand for them."""

    def __init__(
        self, protocol: str, gallery: pd.DataFrame, samples: pd.DataFrame, plan: AttackPlan
    ):
        self.folds = make_folds(
            protocol, samples, plan.split_seeds, plan.settings.validation_fraction
        )
        self.attacks = [
            (seed, number, fold)
            for seed, seed_folds in zip(plan.seeds, self.folds, strict=True)
            for number, fold in enumerate(seed_folds)
        ]
        self.about: dict[str, Any] = describe_folds(gallery, self.folds[0])
        self._people = gallery.set_index("sample_id")["person"].map(person_codes(gallery))
        self._recordings = recording_numbers(gallery)
        numbers = {code: i for i, code in enumerate(self.about["classes"])}
        self.classes = self._people.map(numbers).dropna().astype(int)  # by sample id, from 0

    def rows(self, ids: Sequence[str], *key: Any) -> pd.DataFrame:
        """The rows of these samples' scores. `key` is the attacker, seed, fold and part."""
        rows = score_rows(self._people.loc[list(ids)], *key)
        return rows.assign(recording=self._recordings.loc[list(ids)].to_numpy())

    def scores(
        self, values: FloatArray, attacker: str, attack: tuple[int, int, Fold], **columns: Any
    ) -> Scores:
        """The scores of a fold's evaluation samples, with further columns."""
        seed, number, fold = attack
        rows = self.rows(fold.evaluation, attacker, seed, number, "evaluation")
        return Scores(rows.assign(**columns), values, {})


def samples_in(surface: Surface, gallery: pd.DataFrame, protocol: str) -> pd.DataFrame:
    """The gallery's samples that a surface holds, if it can be attacked under this protocol."""
    if surface.reason:
        raise UnsupportedError(surface.reason)
    if surface.metadata.get("valid_under", fixed(protocol)) != fixed(protocol):
        raise UnsupportedError("its encoder was trained on another protocol's split")
    return gallery[among(gallery["sample_id"], surface.ids)]
