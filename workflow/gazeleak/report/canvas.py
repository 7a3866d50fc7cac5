"""What all figures share: their size, their stamp and their files."""

import io
import re
import textwrap
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import matplotlib.style
import pandas as pd
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gazeleak.config.home import HOME
from gazeleak.config.schema.root import Look
from gazeleak.io.atomic import atomic_path
from gazeleak.io.errors import bad_input, nearest
from gazeleak.io.jobs import Job
from gazeleak.report.sources import Sources
from gazeleak.report.wording import distinct_protocols

STYLE = HOME / "resources" / "style.mplstyle"
BASE_SIZE = 8.0  # points: the font for which all sizes and heights are written
USUAL = Look(font="DejaVu Sans", font_size=BASE_SIZE, width=7)
NARROWEST, LEGEND = 1.65, 0.5  # inches that a panel needs across, and a legend down
MARKERS = "osD^vPX"
UNDATED = {".pdf": {"CreationDate": None}, ".png": {}}  # so that equal figures are equal files


def scaled(size: float) -> float:
    """A size that was chosen for the base font, at the configured one."""
    return float(size * matplotlib.rcParams["font.size"] / BASE_SIZE)


def room() -> float:
    """The configured width, in inches of the base font."""
    return float(matplotlib.rcParams["figure.figsize"][0] / scaled(1))


def new_figure(height: float, least: float = 0) -> Figure:
    """A figure that cannot be stacked gives the `least` width at which it can be read."""
    return Figure(figsize=(scaled(max(room(), least)), scaled(height)))


def panel_grid(
    count: int, height: float, labels: float = 0, most: int = 4, **shared: Any
) -> tuple[Figure, list[Axes]]:
    """Panels in as few even rows as fit. `labels` is the width of the text on their left."""
    down = -(-count // min(most, max(1, int((room() - labels) / NARROWEST))))
    figure = new_figure(LEGEND + down * (height - LEGEND), least=labels + NARROWEST)
    panels = figure.subplots(down, -(-count // down), squeeze=False, **shared).ravel()
    for spare in panels[count:]:
        spare.remove()
    return figure, list(panels[:count])


def side_by_side(
    rows: pd.DataFrame, by: str | list[str], height: float, labels: float = 0, **shared: Any
) -> tuple[Figure, list[tuple[Axes, Any, pd.DataFrame]]]:
    """A figure, and (panel, key, rows) for each group. `shared` takes `sharex` and `sharey`."""
    groups = (distinct_protocols(rows) if by == "protocol" else rows).groupby(by, sort=False)
    figure, panels = panel_grid(groups.ngroups, height, labels, **shared)
    return figure, [(panel, *group) for panel, group in zip(panels, groups, strict=True)]


def wrapped(text: str) -> str:
    return textwrap.fill(text, round(14 * room()))


def not_available(reason: str) -> Figure:
    """What stands in for a figure that the data cannot support."""
    figure = new_figure(0.9)
    figure.text(0.5, 0.4, wrapped(f"Not available: {reason}."), ha="center", va="center")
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


def _letter(figure: Figure) -> None:
    """Letter the panels, if there are several. A picture counts only if it has a title."""
    panels = [
        panel
        for panel in figure.axes
        if panel.get_title() or (panel.axison and not panel.images and panel.get_xlabel())
    ]
    for letter, panel in zip(ascii_lowercase, panels if len(panels) > 1 else [], strict=False):
        panel.title.set_text(f"({letter}) {panel.get_title()}".strip())


def _style(look: Look) -> dict[str, Any]:
    style = dict(matplotlib.rc_params_from_file(STYLE, use_default_template=False))
    sizes = [key for key in style if re.search(r"(font\.|title|label|font)size$", key)]
    if look.font not in font_manager.get_font_names():
        cure = (
            "Install it, or name another, such as "
            f"'{nearest(look.font, font_manager.get_font_names())}'"
        )
        raise bad_input("config, key 'report.font'", f"matplotlib has no font '{look.font}'", cure)
    style |= {key: style[key] * look.font_size / BASE_SIZE for key in sizes}
    return style | {"font.family": look.font, "figure.figsize": (look.width, 1)}


def render(
    draw: Callable[[Sources], Figure], sources: Sources, paths: Sequence[Path], look: Look = USUAL
) -> None:
    """Draw a figure, put the notices of its data on it, and save it in each format."""
    with matplotlib.style.context(["default", _style(look)]):
        figure = draw(sources)
        _letter(figure)
        if notices := "\n".join(map(wrapped, sources.notices)):
            figure.suptitle(notices, x=0.995, ha="right", fontsize=scaled(7), color="#9a3412")
        for path in paths:
            drawn = io.BytesIO()  # matplotlib hides a full disk behind another error
            figure.savefig(drawn, format=path.suffix[1:], metadata=UNDATED[path.suffix])
            with atomic_path(path) as partial:
                partial.write_bytes(drawn.getvalue())


def draw_figure(job: Job, figure: str, look: Look = USUAL) -> None:
    """Draw one figure."""
    # Imported by name, so that an edit to one figure leaves the others' code hashes alone.
    draw = import_module(f"gazeleak.report.figures.{figure}").draw
    sources = Sources(job.all_inputs("sources"))
    render(draw, sources, job.all_outputs("figure"), look)
