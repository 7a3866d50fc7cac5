"""Where a command's time goes, from py-spy's samples of all its processes."""

import re
import sys
from collections import Counter
from pathlib import Path

PANEL = "the panel"
RATE = 20  # samples a second
# A sample counts for the first part that has a file or function anywhere in its stack.
PARTS = {
    "imports": r"_find_and_load",
    PANEL: r"gazeleak/audit/(panel|target)\.py",
    "the probes on single splits": r"gazeleak/audit/attack\.py",
    "statistics": r"gazeleak/audit/statistics/|gazeleak/defences/(frontier|choice)\.py",
    "training and running encoders": r"gazeleak/(training|lensless/models|streams/models)/",
    "optics": r"gazeleak/lensless/optics/",
    "figures and pages": r"gazeleak/report/",
    "Snakemake": r"/snakemake/",
    "the rest": "",
}


def recorder(stacks: Path) -> list[str]:
    """What to put before a command. It never pauses the processes that it samples."""
    options = f"record --rate {RATE} --nonblocking --subprocesses --full-filenames --format raw"
    return [str(Path(sys.executable).with_name("py-spy")), *options.split(), f"-o{stacks}", "--"]


def shares(stacks: Path) -> dict[str, float]:
    """Each part's share of the samples, the largest first."""
    counts: Counter[str] = Counter()
    for line in stacks.read_text().splitlines():
        stack, _, count = line.rpartition(" ")
        if ".py:" in stack or "_find_and_load" in stack:  # else a process is only waiting
            counts[next(part for part in PARTS if re.search(PARTS[part], stack))] += int(count)
    return {part: count / counts.total() for part, count in counts.most_common()}
