"""Print what a command has found, in the words of its page."""

from pathlib import Path

from gazeleak.io.exits import print_paragraph
from gazeleak.report.sections import findings_of
from gazeleak.report.sources import Sources
from gazeleak.table.outputs import CONCLUSIONS, REWRITTEN


def print_findings(out: Path, section: str) -> None:
    sources = Sources(
        out / name for name in [*REWRITTEN, *CONCLUSIONS, "frontier.csv"] if (out / name).exists()
    )
    for note in sources.table("notes").astype(object).fillna("").itertuples():
        under = f" ({note.protocols!s})" if note.protocols else ""
        print_paragraph(f"{str(note.kind).capitalize()}{under}: {note.text!s}")
    print()
    for subject, text in findings_of(section, sources):
        print_paragraph(f"{subject}: {text}")
    print(f"\nThe evidence is in {out / 'report.html'}.")
