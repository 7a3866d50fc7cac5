"""Time what users wait for beside an earlier release, on all of this machine's cores.

python benchmarks/release.py [--release COMMIT] [--keep FOLDER] [name ...]

Both sides run in turn, with the packages that are installed now. It needs the git history.
Today's side is profiled as it runs. Its ratio without the panel leaves that share of its time out,
and so stands for the attackers and folds that the release had too.
"""

import argparse
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from gazeleak.config.home import HOME
from processes import Usage, run_module
from profiles import PANEL, recorder, shares
from scale_audit import embeddings, sessions

Row = Callable[[Path], list[str]]  # writes its input into a folder, and gives the command


def tokens(folder: Path) -> list[str]:
    """48 people with 1,000 rows each, who favour different ones of six tokens."""
    rng = np.random.default_rng(0)
    drawn = [rng.choice(list("abcdef"), 1000, p=rng.dirichlet([2] * 6)) for _ in range(48)]
    table = pd.DataFrame({"person": np.arange(48).repeat(1000), "token": np.concatenate(drawn)})
    return [*_audit(table, folder), "--categorical", "token"]


def small(folder: Path) -> list[str]:
    return _audit(embeddings(40, 50, 32), folder)


def large(people: int, folder: Path) -> list[str]:
    return _audit(sessions(embeddings(people, 100, 192)), folder)


def _audit(table: pd.DataFrame, folder: Path) -> list[str]:
    table.to_parquet(folder / "table.parquet")
    return ["audit", str(folder / "table.parquet"), "--out", "audit"]


# name: (the work, the ratio to reach)
ROWS: dict[str, tuple[Row, float]] = {
    "small": (small, 2),
    "tokens": (tokens, 8),
    "hundred": (partial(large, 100), 3),
    "thousand": (partial(large, 1000), 3),
    "default": (lambda _: ["run"], 1.6),
    "defences": (lambda _: ["run", "defences"], 2),
}
AFTER = {"defences": "default"}  # a row that starts from the results of another


def unpack(commit: str, folder: Path) -> Path:
    folder.mkdir(exist_ok=True)
    files = subprocess.check_output(["git", "-C", str(HOME), "archive", commit])
    subprocess.run(["tar", "-x", "-C", str(folder)], input=files, check=True)
    return folder


def run(home: Path, command: list[str], folder: Path, profiler: Sequence[str] = ()) -> Usage:
    folder.mkdir(exist_ok=True)
    environment = {"PYTHONPATH": str(home / "workflow")}
    return run_module(
        "gazeleak", *command, folder=folder, environment=environment, profiler=profiler
    )


def described(usage: Usage) -> str:
    return f"{usage.waited:.1f} s by the clock; processor {usage}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", help=f"of {', '.join(ROWS)}; default: all")
    parser.add_argument("--release", default="72265eb")
    parser.add_argument("--keep", type=Path, help="a new folder in which both sides' results stay")
    asked = parser.parse_args()
    if unknown := set(asked.names) - set(ROWS):
        parser.error(f"there is no benchmark {', '.join(sorted(unknown))}")
    with tempfile.TemporaryDirectory() as scratch:
        release = unpack(asked.release, Path(scratch, "release"))
        kept = (asked.keep or Path(scratch)).resolve()
        for name in dict.fromkeys(n for a in asked.names or ROWS for n in (AFTER.get(a, a), a)):
            folder, stacks = kept / AFTER.get(name, name), kept / f"{name}-stacks.txt"
            folder.mkdir(parents=True, exist_ok=name in AFTER)
            work, target = ROWS[name]
            command = work(folder)
            before = run(release, command, folder / "before")
            print(f"{name}:\n  {asked.release}: {described(before)}", flush=True)
            now = run(HOME, command, folder / "now", recorder(stacks))
            ratio, parts = before.waited / now.waited, shares(stacks)
            print(f"  now: {described(now)}")
            print(f"  {ratio:.2f}x, {'reaching' if ratio >= target else 'SHORT of'} {target}x")
            print(f"  {ratio / (1 - parts.get(PANEL, 0)):.2f}x without the panel")
            print(f"  {', '.join(f'{part} {own:.0%}' for part, own in parts.items())}", flush=True)


if __name__ == "__main__":
    main()
