"""How the audit of a table uses the cores: a process for each fold, or threads within each."""

from collections.abc import Iterator
from contextlib import AbstractContextManager

from joblib import delayed

from gazeleak.audit.panel import Panel, Tried
from gazeleak.audit.protocols import Fold
from gazeleak.audit.scores import Scores
from gazeleak.audit.target import Target
from gazeleak.config.attackers import OWN
from gazeleak.io.workers import workers
from gazeleak.training.device import borrowed_cpu

FEWEST_ROWS = 4000  # with fewer, starting processes takes longer than it saves
MOST_VALUES = 5_000_000  # of the table, or of an attacker's scores: each process needs them all
VALUES_PER_THREAD = 2_000_000  # with fewer, threads spend longer waiting than working


def suits_processes(panel: Panel, target: Target) -> bool:
    """A user's own attacker may exist in this process alone, as a notebook's functions do."""
    rows, values = len(panel.layout.samples), target.surface.values.size
    is_small = max(values, rows * panel.layout.gallery["person"].nunique()) <= MOST_VALUES
    return rows >= FEWEST_ROWS and is_small and not any(map(OWN.fullmatch, panel.plan.attackers))


def threads_for(panel: Panel, target: Target) -> AbstractContextManager[None]:
    further = target.surface.values.size // VALUES_PER_THREAD
    return borrowed_cpu(threads=1 if suits_processes(panel, target) else 1 + further)


def start_attack(
    panel: Panel, target: Target, checked: bool = True
) -> Iterator[tuple[str, Scores]]:
    """`Panel.attack`. Where it `suits_processes`, they work while the caller does."""
    if not suits_processes(panel, target):
        return panel.attack(target, checked=checked)
    tasks = [delayed(_try_fold)(panel, target, fold, checked) for fold in panel.layout.folds]
    return panel.gather(target, workers()(tasks))


def _try_fold(panel: Panel, target: Target, fold: Fold, checked: bool) -> Tried:
    with borrowed_cpu(threads=1):
        return panel.try_fold(target, fold, checked=checked)
