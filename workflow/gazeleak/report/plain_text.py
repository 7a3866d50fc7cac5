"""A page's first screen as the terminal shows it at the end of a run."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd

from gazeleak.report.catalogue import SECTIONS
from gazeleak.report.sections import SUMMARIES
from gazeleak.report.sources import Sources
from gazeleak.report.summaries import Summary
from gazeleak.report.wording import percent


def summary_lines(sections: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """A page's first screen as plain text, from each section's tables."""
    for name in (name for name in sections if name in SUMMARIES):
        summary = SUMMARIES[name](sources := Sources(map(Path, sections[name])))
        opening = [f"{SECTIONS[name].title}: {summary.answer}", *sources.notices, summary.evidence]
        yield "\n" + textwrap.fill(" ".join(opening), 100)
        if summary.lines:
            yield from rate_lines(summary)
        yield textwrap.fill(summary.limits, 100)


def rate_lines(summary: Summary) -> list[str]:
    """A label can hold a verdict, so a long one runs on. Its rates stand beside its last line."""
    labels, cells = [], []
    for label, rates in summary.lines.items():
        labels += (lines := textwrap.wrap(label, 60, subsequent_indent="  "))
        cells += [[""] * len(rates)] * (len(lines) - 1)
        cells.append([f"{percent(rate['value'])}%" if rate else "none" for rate in rates])
    table = pd.DataFrame(cells, labels, list(summary.columns))
    return [f"  {line}".rstrip() for line in table.to_string().splitlines()]
