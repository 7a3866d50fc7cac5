"""What `gazeleak audit` and `gazeleak compare` do and print."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from gazeleak.commands.printing import print_findings
from gazeleak.io.errors import BUDGET_EXITS, bad_input
from gazeleak.io.headers import column_name
from gazeleak.questions.answering import Questions, answer
from gazeleak.questions.comparing import compare_files
from gazeleak.questions.reading import Reading, read_input
from gazeleak.table.auditing import Options
from gazeleak.table.columns import Choice
from gazeleak.table.outputs import check_folder, write_audit

COMPARISON_EXITS = {
    "no worse": 0,
    "worse": BUDGET_EXITS["over"],
    "undecided": BUDGET_EXITS["undecided"],
}

say = partial(print, flush=True)


def audit_file(
    path: Path,
    out: Path,
    choice: Choice,
    options: Options,
    background: Path | None,
    reading: Reading,
    explain: bool,
    groups: Sequence[str],
) -> int:
    """The exit status. Each of the `groups` is written NAME=COLUMNS."""
    named: dict[str, list[str]] = {}
    for name, _, columns in (group.partition("=") for group in groups):
        if not name.strip() or not columns.strip():
            raise bad_input("--group", "it needs a name and columns", "Write it as pupil='pupil_*'")
        named.setdefault(name.strip(), []).append(columns)
    categories = [column_name(name) for item in choice.categorical for name in item.split(",")]
    check_folder(out, *filter(None, [path, background, choice.labels]))
    read = read_input(path, choice, options, background, reading, say)
    say("Attacking ...")
    audit = answer(read.subject, read.options, Questions(explain, named, categories))
    write_audit(out, audit, read.options, read.about)
    print_findings(out, "table")
    return BUDGET_EXITS.get(audit.verdict.outcome or "", 0)


def compare(
    paths: Sequence[Path],
    margin: float,
    out: Path,
    choices: Sequence[Choice],
    options: Options,
    background: Path | None,
    reading: Reading,
) -> int:
    """The exit status."""
    result = compare_files(paths, margin, out, choices, options, background, reading, say)
    print_findings(out, "comparison")
    return COMPARISON_EXITS[result.outcome]
