"""What all figures share: their size, their stamp and their files."""

import io
import textwrap
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import matplotlib.style
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gazeleak.config.home import HOME
from gazeleak.io.atomic import atomic_path
from gazeleak.io.jobs import Job
from gazeleak.report.sources import Sources

STYLE = HOME / "resources" / "style.mplstyle"
WIDTH = 7.0  # inches
MARKERS = "osD^vPX"
UNDATED = {".pdf": {"CreationDate": None}, ".png": {}}  # so that equal figures are equal files


def new_figure(height: float) -> Figure:
    return Figure(figsize=(WIDTH, height))


def side_by_side(
    rows: pd.DataFrame, by: str | list[str], height: float, **shared: Any
) -> tuple[Figure, list[tuple[Axes, Any, pd.DataFrame]]]:
    """A figure, and (panel, key, rows) for each group. `shared` takes `sharex` and `sharey`."""
    figure, groups = new_figure(height), rows.groupby(by, sort=False)
    panels = figure.subplots(1, groups.ngroups, squeeze=False, **shared)[0]
    return figure, [(panel, *group) for panel, group in zip(panels, groups, strict=True)]


def not_available(reason: str) -> Figure:
    """What stands in for a figure that the data cannot support."""
    figure = new_figure(0.9)
    figure.text(0.5, 0.4, textwrap.fill(f"Not available: {reason}.", 100), ha="center", va="center")
    return figure


def draw_cross(
    panel: Axes,
    x: Sequence[float],
    y: Sequence[float],
    number: int,
    label: str,
    hollow: bool = False,
) -> None:
    """A point with its intervals; `x` and `y` are each (value, low, high)."""
    colour = f"C{number}"
    panel.plot(x[1:], [y[0]] * 2, colour, lw=0.7)
    panel.plot([x[0]] * 2, y[1:], colour, lw=0.7)
    face = "white" if hollow else colour
    panel.plot(x[0], y[0], MARKERS[number], color=colour, mfc=face, ms=4.5, label=label, zorder=3)


def render(draw: Callable[[Sources], Figure], sources: Sources, paths: Sequence[Path]) -> None:
    """Draw a figure, put the notices of its data on it, and save it in each format."""
    with matplotlib.style.context(["default", STYLE]):
        figure = draw(sources)
        if notices := sources.notices:
            figure.suptitle("\n".join(notices), x=0.995, ha="right", fontsize=7, color="#9a3412")
        for path in paths:
            drawn = io.BytesIO()  # matplotlib hides a full disk behind another error
            figure.savefig(drawn, format=path.suffix[1:], metadata=UNDATED[path.suffix])
            with atomic_path(path) as partial:
                partial.write_bytes(drawn.getvalue())


def draw_figure(job: Job, figure: str) -> None:
    """Draw one figure."""
    # Imported by name, so that an edit to one figure leaves the others' code hashes alone.
    draw = import_module(f"gazeleak.report.figures.{figure}").draw
    sources = Sources(job.all_inputs("sources"))
    render(draw, sources, job.all_outputs("figure"))
