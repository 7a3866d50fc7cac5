"""The `gazeleak` command."""

import filecmp
import os
import re
import sys
from itertools import takewhile
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from gazeleak.archive import checksums
from gazeleak.config.files import check_config_file
from gazeleak.config.home import HOME
from gazeleak.io.errors import BAD_INPUT_EXIT, ERROR_MARK, some_of
from gazeleak.io.exits import escape_unprintable, or_exit

MOST_ERRORS = 1000

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)

Device = Annotated[str | None, typer.Option(help="the tracker, if its header is not recognised")]
Screen = Annotated[
    str | None, typer.Option(help="its pixels, size and distance, as in 1920x1080,53x30,60")
]
Configfile = Annotated[Path | None, typer.Option(help="a config that maps the recordings")]


@app.callback()
def main() -> None:
    """Measure how much identity leaks at each boundary of an eye-tracking system."""
    escape_unprintable()


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def run(context: typer.Context) -> None:
    """Run the pipeline in this folder. All arguments go to Snakemake; put targets first."""
    # Snakemake reads config files before the Snakefile, and explains their faults poorly.
    for path in _config_files(context.args):
        or_exit(check_config_file, path)
    defaults = ["--snakefile", str(HOME / "Snakefile"), "--cores", "all"]
    arguments = _with_our_profile(context.args)
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *defaults, *arguments])


@app.command()
def init(path: Annotated[Path, typer.Argument()] = Path("config.yaml")) -> None:
    """Write a config that lists every key with its default, for you to edit."""
    defaults = (HOME / "config" / "config.yaml").read_text(encoding="utf-8")
    lines = [line for line in defaults.splitlines(keepends=True) if not line.startswith("name:")]
    try:
        with path.open("x", encoding="utf-8") as file:
            file.writelines(lines)
    except OSError as error:
        typer.echo(f"{ERROR_MARK}{path}: {error.strerror}. Name another file.", err=True)
        raise typer.Exit(BAD_INPUT_EXIT) from None
    typer.echo(f"Wrote {path}. Edit it, then: gazeleak run --configfile {path}")


@app.command()
def check(
    configs: Annotated[list[Path] | None, typer.Argument(help="default: the built-in data")] = None,
    plot: Annotated[Path | None, typer.Option(help="a PNG file for a few seconds of gaze")] = None,
) -> None:
    """Read a config's input without training: what it holds, every error, and the work ahead."""
    from gazeleak.commands.check import check as check_input  # too slow to import for every command

    or_exit(check_input, configs or [], plot, most=MOST_ERRORS)


class _AuditCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """`--categorical` may stand alone, and then means every column."""
        words = []
        for word, following in zip(args, [*args[1:], "-"], strict=False):
            is_alone = following.startswith("-") or Path(following).is_file()
            words += [word, "*"] if word == "--categorical" and is_alone else [word]
        return super().parse_args(ctx, words)


def _column(role: str) -> Any:
    return typer.Option(
        metavar="COLUMN", help=f"the column that gives the {role}", show_default=False
    )


def _columns(text: str) -> Any:
    return typer.Option(metavar="COLUMNS", help=text, show_default=False)


@app.command(cls=_AuditCommand)
def audit(
    table: Annotated[
        Path, typer.Argument(help="a table or array, or a manifest or folder of recordings")
    ],
    out: Annotated[Path, typer.Option(help="the folder for leakage.csv and report.html")],
    person: Annotated[str | None, _column("person")] = None,
    session: Annotated[str | None, _column("session")] = None,
    recording: Annotated[str | None, _column("recording")] = None,
    frame: Annotated[str | None, _column("order in time")] = None,
    time: Annotated[str | None, _column("time, if no frame does")] = None,
    columns: Annotated[list[str] | None, _columns("the surface, as a,b or 'emb_*'")] = None,
    include: Annotated[list[str] | None, _columns("to keep, though they look like ids")] = None,
    exclude: Annotated[list[str] | None, _columns("to leave out")] = None,
    categorical: Annotated[list[str] | None, _columns("tokens; alone, it means all")] = None,
    budget: Annotated[float | None, typer.Option(help="the highest top-1 allowed")] = None,
    protocol: Annotated[str | None, typer.Option(help="for the verdict; else the worst")] = None,
    window: Annotated[int, typer.Option(help="samples that the attacker sees at once")] = 1,
    seeds: Annotated[int, typer.Option(help="trainings of the papers' probes")] = 1,
    false_alarms: Annotated[float, typer.Option(help="of open-set identification")] = 0.01,
    background: Annotated[
        Path | None, typer.Option(metavar="TABLE", help="other people, for attackers to study")
    ] = None,
    attacker: Annotated[
        list[str] | None, typer.Option(metavar="MODULE:FUNCTION", help="one of your own")
    ] = None,
    labels: Annotated[
        Path | None, typer.Option(metavar="TABLE", help="whose each row of an array is")
    ] = None,
    seconds: Annotated[float | None, typer.Option(help="of a recording, seen at once")] = None,
    device: Device = None,
    screen: Screen = None,
    configfile: Configfile = None,
) -> None:
    """Audit embeddings, outputs or tokens, or recordings of gaze as they were logged.

    With a budget it exits with 0 if the rate is under it, 3 if over, and 4 if it cannot tell.
    """
    from gazeleak.commands.audit import Reading, audit_file  # too slow for every command
    from gazeleak.table import auditing
    from gazeleak.table.columns import Choice

    roles = {
        "person": person,
        "session": session,
        "recording": recording,
        "frame": frame,
        "time": time,
    }
    renamed = {role: column for role, column in roles.items() if column}
    choice = Choice(renamed, columns or (), include or (), exclude or (), categorical or (), labels)
    options = auditing.Options(budget, protocol, window, seeds, false_alarms, attacker or ())
    reading = Reading(seconds, device, screen, configfile)
    raise typer.Exit(or_exit(audit_file, table, out, choice, options, background, reading))


@app.command()
def convert(
    file: Annotated[Path, typer.Argument(help="one export of an eye tracker")],
    out: Annotated[Path, typer.Option(help="the CSV file to write")],
    device: Device = None,
    screen: Screen = None,
    head: Annotated[Path | None, typer.Option(help="a file with the head's pose")] = None,
    rows: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN=VALUE", help="read only such rows")
    ] = None,
    configfile: Configfile = None,
) -> None:
    """Write a tracker's export as a standard stream file: time, yaw, pitch and the head's pose."""
    from gazeleak.commands.convert import convert as write  # too slow to import for every command
    from gazeleak.config.exports import export_config

    wanted = {column: value for column, _, value in (each.partition("=") for each in rows or [])}
    or_exit(write, file, out, or_exit(export_config, configfile, device, screen, wanted), head)


@app.command()
def verify(archive: Annotated[Path, typer.Argument(help="archive.zip, or its folder")]) -> None:
    """Check an archive against its list of checksums. Exits with 1 if any file differs."""
    count, faults = or_exit(checksums.verify, archive)
    if faults:
        typer.echo("\n".join(faults))
        raise typer.Exit(1)
    typer.echo(f"All {count} files match the archive's list of checksums.")


@app.command()
def redraw(
    folder: Annotated[Path, typer.Argument(help="an unpacked archive")],
    out: Annotated[Path | None, typer.Option(help="default: FOLDER/redrawn")] = None,
) -> None:
    """Make every table and figure of an archive again, from its predictions."""
    from gazeleak.archive import recipe  # too slow to import for every command

    out = out or folder / "redrawn"
    made = or_exit(recipe.redraw, folder, out)
    archived = [name for name in made if (folder / name).is_file()]
    differing = [n for n in archived if not filecmp.cmp(folder / n, out / n, shallow=False)]
    typer.echo(f"Wrote {len(made)} files to {out}.")
    if differing:
        typer.echo(f"These are not byte for byte the archived ones: {some_of(differing, 10)}")


def _with_our_profile(arguments: list[str]) -> list[str]:
    """`--profile slurm` means gazeleak's in any folder, unless that folder has one of its own."""
    if Path("slurm", "config.yaml").exists():
        return arguments
    words = [part for word in arguments for part in re.split("(?<=^--profile)=", word)]
    return [
        str(HOME / "slurm") if (before, word) == ("--profile", "slurm") else word
        for before, word in zip(["", *words], words, strict=False)
    ]


def _config_files(arguments: list[str]) -> list[Path]:
    files = []
    for position, argument in enumerate(arguments):
        option, _, value = argument.partition("=")
        if option in ("--configfile", "--configfiles"):
            following = takewhile(lambda word: not word.startswith("-"), arguments[position + 1 :])
            files += [Path(name) for name in ([value] if value else following)]
    return files
