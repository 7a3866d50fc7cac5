"""A table for \\input. It needs the package booktabs, and longtable if it is long."""

from collections.abc import Sequence

from gazeleak.io.atomic import write_text
from gazeleak.io.jobs import Job
from gazeleak.io.results import write_csv
from gazeleak.report.catalogue import SECTIONS
from gazeleak.report.displays import Display, ladder_table
from gazeleak.report.sections import display
from gazeleak.report.sources import Sources

ROWS_PER_PAGE = 45
ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",  # or a row that starts with one is read as an argument of the row before
    }
)


def to_latex(display: Display, label: str, notices: Sequence[str]) -> str:
    width = len(display.header)
    columns = "l" * display.text_columns + "r" * (width - display.text_columns)
    text = " ".join([display.caption, *notices])
    caption = rf"\caption{{{text.translate(ESCAPES)}}}\label{{tab:{label}}}"
    body = []
    for title, rows in display.groups or [("Not available for these data", [])]:
        body.append(r"\midrule")
        if title:
            body.append(rf"\multicolumn{{{width}}}{{l}}{{\emph{{{title.translate(ESCAPES)}}}}} \\")
        body += [_row(row) for row in rows]
    head = [r"\toprule", _row(display.header)]
    if len(body) > ROWS_PER_PAGE:
        start = [r"{\footnotesize\setlength{\tabcolsep}{4pt}", rf"\begin{{longtable}}{{{columns}}}"]
        start += [rf"{caption}\\", *head, r"\endfirsthead", *head, r"\midrule", r"\endhead"]
        end = [r"\end{longtable}}"]
    else:
        start = [r"\begin{table*}", r"\centering\footnotesize\setlength{\tabcolsep}{4pt}", caption]
        start += [rf"\begin{{tabular}}{{{columns}}}", *head]
        end = [r"\end{tabular}", r"\end{table*}"]
    return "\n".join([*start, *body, r"\bottomrule", *end, ""])


def _row(cells: Sequence[str]) -> str:
    return " & ".join(cell.translate(ESCAPES) for cell in cells) + r" \\"


def typeset_tables(job: Job, section: str) -> None:
    """Write a section's LaTeX tables, and ladder.csv."""
    sources = Sources(job.all_inputs("tables"))
    if "ladder" in job.outputs:
        write_csv(job.output("ladder"), ladder_table(sources.table("leakage")))
    notices = sources.notices
    for path in job.all_outputs("latex"):
        label = f"{SECTIONS[section].study}-{path.stem}"
        write_text(path, to_latex(display(section, path.stem, sources), label, notices))
