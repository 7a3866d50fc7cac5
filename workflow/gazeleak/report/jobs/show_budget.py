"""Print the verdicts in the given tables, and exit as `gazeleak audit` does for the worst.

After `--no-fail` it exits with 0, and the workflow sets the status once Snakemake has finished.
"""

import sys
from pathlib import Path

from gazeleak.io.errors import BUDGET_EXITS, BUDGET_MARK
from gazeleak.io.exits import escape_unprintable
from gazeleak.io.results import read_csv
from gazeleak.report.verdicts import verdict_text
from gazeleak.report.wording import SYNTHETIC

if __name__ == "__main__":
    escape_unprintable()
    paths = [word for word in sys.argv[1:] if word.endswith("budget.csv")]
    rows = [row for path in paths for row in read_csv(Path(path)).to_dict("records")]
    for row in rows:
        notes = [row["note"], SYNTHETIC if row["synthetic"] == "yes" else None]
        notice = "".join(f" {note}" for note in notes if isinstance(note, str))
        print(f"{BUDGET_MARK}{row['surface']}: {verdict_text(row)}{notice}")
    outcomes = {row["outcome"] for row in rows if "--no-fail" not in sys.argv}
    sys.exit(next((code for outcome, code in BUDGET_EXITS.items() if outcome in outcomes), 0))
