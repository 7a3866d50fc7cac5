"""Who takes part under each protocol, in which folds and with which windows."""

from base64 import b64encode
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from gazeleak import draws
from gazeleak.arrays import IntArray
from gazeleak.audit.attack_plan import AttackPlan
from gazeleak.audit.background import copying_people, thin
from gazeleak.audit.counting import PARTS
from gazeleak.audit.protocols import Fold
from gazeleak.audit.samples import LEVELS, among, in_time_order, order_note
from gazeleak.audit.trial import Trial, samples_in
from gazeleak.audit.windowing import FEWEST_WITH_WHOLE, Windows, evaluation_windows
from gazeleak.audit.windows import short_note
from gazeleak.config.protocols import is_rotated
from gazeleak.config.windows import Window, samples_in_window
from gazeleak.io.errors import UnsupportedError
from gazeleak.io.notes import named
from gazeleak.io.surface_files import Surface

MOST_BACKGROUND = 30_000  # samples
MOST_DOUBLINGS = 8


@dataclass(frozen=True)
class Request:
    """What to measure. Under each fixed protocol, `stored_apart` names probes to leave out."""

    protocols: Sequence[str]
    windows: Sequence[Window] = (1,)
    stored_apart: Mapping[str, Collection[str]] = field(default_factory=dict)
    parts: Collection[str] = tuple(PARTS)
    shorten: bool = False  # whether a window that is too long becomes the longest that fits
    only: Sequence[str] = ()  # attackers that screen in the panel's place; no verdict rests on them
    observed: bool = False  # under rotated protocols: verify too, and count doubling windows


@dataclass(frozen=True, eq=False)
class LaidOut:
    """One protocol: its trial, what is said of it, and by size each fold's windows."""

    trial: Trial
    about: dict[str, Any]
    background: pd.DataFrame
    windows: dict[int, list[Windows]]
    longer: dict[int, list[Windows]] = field(default_factory=dict)  # for `Request.observed`


class Layout:
    """`samples` are the gallery's and the background's, as their `role` says."""

    def __init__(
        self, surface: Surface, samples: pd.DataFrame, request: Request, plan: AttackPlan
    ) -> None:
        self._request, plan = request, replace(plan, seeds=plan.seeds[:1])
        self.gallery = samples[samples["role"] == "gallery"]
        self.samples = _numbered(samples[among(samples["sample_id"], surface.ids)])
        self._ids = pd.Index(self.samples["sample_id"])
        self.reasons: dict[str, str] = {}
        self.folds: dict[Fold, dict[str, int]] = {}  # with its number in each protocol that has it
        self.protocols: dict[str, LaidOut] = {}
        self._backgrounds: dict[tuple[int, ...], tuple[pd.DataFrame, list[str]]] = {}
        for protocol in request.protocols:
            try:
                present = samples_in(surface, self.gallery, protocol)
                trial = Trial(protocol, self.gallery, present, plan)
            except UnsupportedError as reason:
                self.reasons[protocol] = str(reason)
            else:
                self.protocols[protocol] = self._lay_out(protocol, trial, surface)
                for _, number, fold in trial.attacks:
                    self.folds.setdefault(fold, {})[protocol] = number

    def described(self, protocol: str) -> Mapping[str, Any]:
        """Who takes part and with which windows, or the `reason` why nobody can."""
        if protocol in self.reasons:
            return {"reason": self.reasons[protocol]}
        return self.protocols[protocol].about

    def rows(self, ids: Sequence[str]) -> IntArray:
        """Where those samples stand in `samples`."""
        return np.asarray(self._ids.get_indexer(pd.Index(ids)))

    def side(self, trial: Trial, ids: Sequence[str]) -> pd.DataFrame:
        """Those samples in time order, each with its `class`."""
        side = self.samples.iloc[np.sort(self.rows(ids))]
        return side.assign(**{"class": trial.classes.loc[side["sample_id"]].to_numpy()})

    def _lay_out(self, protocol: str, trial: Trial, surface: Surface) -> LaidOut:
        if (key := tuple(trial.about["classes"])) not in self._backgrounds:
            self._backgrounds[key] = self._background(trial, surface)
        background, notes = self._backgrounds[key]
        level = {"cross_session": "session", "cross_recording": "recording"}.get(protocol)
        notes = [*notes, *order_note(self.gallery, level)] if level else notes
        usable = self.samples[self.samples["role"] == "gallery"]
        sides = [self.side(trial, fold.evaluation) for fold in trial.folds[0]]
        about = {**trial.about, "notes": notes, "windows": [], "n_samples": len(usable)}
        about |= {"n_present": usable["person"].nunique()}
        # Equal for two runs that evaluate the same samples, which can then be paired by person.
        about |= {
            "evaluated": draws.digest(*sorted(i for f in trial.folds[0] for i in f.evaluation))
        }
        about |= {"n_background": background["person"].nunique()}
        layout = LaidOut(trial, about, background, {})
        for asked in dict.fromkeys([1, *self._request.windows]):
            described: dict[str, Any] = {"asked": asked}
            try:
                described |= self._windows(layout, asked, sides, usable, is_rotated(protocol))
            except UnsupportedError as reason:
                described["reason"] = str(reason)
            about["windows"].append(described)
        if self._request.observed and is_rotated(protocol):
            about["seconds_each"] = _seconds_each(usable)
            for size in (2**power for power in range(1, MOST_DOUBLINGS + 1)):
                windows, lacking = evaluation_windows(sides, size, "run", covering=True)
                if 1 - lacking / len(about["classes"]) < FEWEST_WITH_WHOLE:
                    break
                if size not in layout.windows:
                    layout.longer[size] = windows
        return layout

    def _windows(
        self,
        layout: LaidOut,
        asked: Window,
        sides: Sequence[pd.DataFrame],
        usable: pd.DataFrame,
        covering: bool,
    ) -> dict[str, Any]:
        """Add a requested window to the layout, and describe it."""
        size, notes = samples_in_window(asked, _seconds_each(usable))
        n_people, pooled = len(layout.about["classes"]), False
        windows, lacking = evaluation_windows(sides, size, "run", covering)
        if 1 - lacking / n_people < FEWEST_WITH_WHOLE:
            reason = f"most people have fewer than {size} evaluation samples in one recording"
            counts = pd.concat(side.groupby("class").size() for side in sides)
            size, pooled = min(size, int(counts.quantile(0.5, interpolation="lower"))), True
            if not self._request.shorten or size == 1:
                raise UnsupportedError(reason)
            windows, lacking = evaluation_windows(sides, size, "class", covering)
            notes.append(f"Since {reason}, the window is {size}, from any of their recordings.")
        for earlier in layout.about["windows"]:
            if earlier.get("size") == size:
                return {**earlier, "asked": asked, "window_notes": notes}
        if lacking:
            notes.append(short_note(lacking, size))
        layout.windows[size] = windows
        covered = pd.concat(s.iloc[w.whole.ravel()] for s, w in zip(sides, windows, strict=True))
        flags = among(usable["sample_id"].sort_values(), covered["sample_id"])
        return {
            **{"size": size, "pooled": pooled, "window_notes": notes},
            "covered_samples": b64encode(np.packbits(flags).tobytes()).decode(),
            "covered_people": [layout.about["classes"][i] for i in covered["class"].unique()],
        }

    def _background(self, trial: Trial, surface: Surface) -> tuple[pd.DataFrame, list[str]]:
        """Everyone who is not in the trial, but for those who are in it under another name."""
        takes_part = among(self.samples["sample_id"], trial.classes.index)
        others, notes = self.samples[~takes_part], []
        if copying := copying_people(surface, self.samples[takes_part], others):
            others = others[~others["person"].isin(copying)]
            notes.append(
                f"The background loses {len(copying)} of its people, since they have copies of "
                f"the gallery's recordings: {named(copying)}."
            )
        others = thin(others[others.duplicated("person", keep=False)], MOST_BACKGROUND)
        return others.assign(**{"class": pd.factorize(others["person"])[0]}), notes


def _seconds_each(samples: pd.DataFrame) -> float | None:
    return float((samples["end"] - samples["start"]).median()) if "end" in samples else None


def _numbered(samples: pd.DataFrame) -> pd.DataFrame:
    """In time order, with a rising number for each `run` (a recording) and each `sitting`."""
    ordered = in_time_order(samples)
    runs, sessions = (
        ordered.groupby(list(LEVELS[:depth]), dropna=False, sort=False).ngroup() for depth in (3, 2)
    )
    firsts = runs.groupby(sessions).transform("min")
    return ordered.assign(run=runs, sitting=firsts.where(ordered["session"].notna(), runs))
