"""Attacks on filtered recordings: one fast attacker to screen, and the whole panel to judge."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from joblib import delayed
from scipy import ndimage

from gazeleak.arrays import FloatArray
from gazeleak.audit.counting import RANKS
from gazeleak.audit.layout import Request
from gazeleak.audit.panel import Panel
from gazeleak.audit.scores import Scores
from gazeleak.config.protocols import is_rotated
from gazeleak.config.schema.root import Config
from gazeleak.config.surfaces import LOGGED
from gazeleak.protect.logs import Log, Logs
from gazeleak.streams.cleaning.index import Index
from gazeleak.streams.geometry import without_flips
from gazeleak.table.auditing import Options
from gazeleak.table.recordings import DERIVED, stream_plan, target_of, workers_for
from gazeleak.training.device import borrowed_cpu

SCREENER, SCREENING_KERNELS = "dynamics", 128
DENOISED, ON_CLEAN = "denoised", "clean_"  # the second goes before what the attacker reads
BLURS = (0.02, 0.04, 0.08, 0.16, 0.32)  # seconds: the deviations of Gaussian kernels
TRIED_FILES = 8

Attacked = dict[str, dict[str, Scores]]  # by what was read, and then by protocol


def denoised(filtered: Logs, clean: Logs) -> Index:
    """The filtered recordings, blurred in time as much as brings them nearest the true gaze.

    An attacker who has the filter can find that blur on any gaze, and needs no name for it.
    """
    paths = list(clean.index.samples["path"].unique())
    tried = paths[:: -(-len(paths) // TRIED_FILES)]

    def error(seconds: float) -> float:
        gaps = (_blurred(filtered.files[p], seconds).rows - clean.files[p].rows for p in tried)
        return float(np.nanmean(np.concatenate([np.hypot(*gap[:, 1:3].T) for gap in gaps])))

    best = min(BLURS, key=error)
    files = {path: _blurred(log, best) for path, log in filtered.files.items()}
    return filtered.with_files(files, as_logged=False).index


def _blurred(log: Log, seconds: float) -> Log:
    def blur(values: FloatArray) -> FloatArray:
        is_known = ~np.isnan(values)
        total, weight = (
            ndimage.gaussian_filter1d(each, seconds * log.rate, axis=0, truncate=3)
            for each in (np.nan_to_num(values), is_known.astype(float))
        )
        return np.asarray(np.where(is_known, total, np.nan) / weight.clip(min=1e-9))

    rows = log.rows.copy()
    if rows.shape[1] > 3 and (has_pose := ~np.isnan(rows[:, 3])).any():
        rows[has_pose, 3:] = without_flips(rows[has_pose, 3:])
    rows[:, 1:] = blur(rows[:, 1:])
    return replace(log, rows=rows)


@dataclass(frozen=True)
class Attackers:
    """`protocols` are those that are judged and can hold the window."""

    config: Config
    options: Options
    protocols: Sequence[str]

    def screen(self, filtered: Index, smoothed: Index) -> Attacked:
        """The dynamics attacker, with fewer kernels, on the log and on its denoised form."""
        kernels = min(SCREENING_KERNELS, self.config.attackers.dynamics.kernels)
        few = self.config.attackers.dynamics.model_copy(update={"kernels": kernels})
        config = self.config.model_copy(
            update={"attackers": self.config.attackers.model_copy(update={"dynamics": few})}
        )
        rotated = list(filter(is_rotated, self.protocols))
        request = Request(rotated, [self.options.window], parts=["top1", RANKS], only=[SCREENER])
        plan, attacked = replace(stream_plan(config, self.options), checked=False), {}
        with borrowed_cpu(threads=1):
            for name, index, form in ((LOGGED, filtered, LOGGED), (DENOISED, smoothed, "raw")):
                target = target_of(index, config, form)
                attacked[name] = dict(Panel(target, index.samples, request, plan).attack(target))
        return attacked

    def with_panel(self, clean: Index, others: Mapping[str, Index]) -> Iterator[Attacked]:
        """Every attacker on each form of the `others`, which are the log and its denoised form.

        Each enrols on that form itself. On the two streams, each also enrols on the clean data.
        Without any `others`, the clean data are attacked.
        """
        log = others.get(LOGGED, clean)
        tasks = [(form, log, {form: log}) for form in (LOGGED, *DERIVED)]
        if others:
            met = {f"{ON_CLEAN}raw": log, ON_CLEAN + DENOISED: others[DENOISED]}
            tasks[1:1] = [(LOGGED, clean, {ON_CLEAN + LOGGED: log}), ("raw", clean, met)]
            tasks.insert(3, ("raw", others[DENOISED], {DENOISED: others[DENOISED]}))
        yield from workers_for(clean)(delayed(self._attack)(*task) for task in tasks)

    def _attack(self, form: str, enrolling: Index, met: Mapping[str, Index]) -> Attacked:
        request = Request(self.protocols, [self.options.window], observed=True)
        with borrowed_cpu(threads=1):
            target = target_of(enrolling, self.config, form)
            panel = Panel(
                target, enrolling.samples, request, stream_plan(self.config, self.options)
            )
            if any(index is enrolling for index in met.values()):
                return {name: dict(panel.attack(target)) for name in met}
            enrolled = panel.enrol(target)
            return {
                name: dict(panel.attack(target_of(index, self.config, form), enrolled, False))
                for name, index in met.items()
            }
