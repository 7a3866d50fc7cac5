"""The `gazeleak` command."""

import filecmp
import os
import re
import sys
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from gazeleak.archive import checksums
from gazeleak.commands import options as option
from gazeleak.config.files import check_config_file
from gazeleak.config.home import HOME
from gazeleak.io.errors import BAD_INPUT_EXIT, ERROR_MARK, some_of
from gazeleak.io.exits import BRIEF, escape_unprintable, or_exit
from gazeleak.io.progress import printed_progress

MOST_ERRORS = 1000

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


@app.callback()
def main(context: typer.Context) -> None:
    """Measure how much identity leaks at each boundary of an eye-tracking system."""
    escape_unprintable()
    context.with_resource(printed_progress())


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def run(context: typer.Context) -> None:
    """Run the pipeline in this folder. All arguments go to Snakemake; put targets first.

    The word quick, before all others, makes both studies very small, for a first look.
    With --verbose it shows Snakemake's own output, and with --verbose twice its debugging too.
    """
    if context.args[:1] == ["quick"]:
        context.args = _with_quick_config(context.args[1:])
    # Snakemake reads config files before the Snakefile, and explains their faults poorly.
    for path in _config_files(context.args):
        or_exit(check_config_file, path)
    defaults = ["--snakefile", str(HOME / "Snakefile"), "--cores", "all"]
    arguments = _with_our_profile(context.args)
    if "--verbose" in arguments:
        arguments.remove("--verbose")
    elif not {"--touch", "-t"} & set(arguments):
        os.environ[BRIEF] = "yes"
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


@app.command(cls=_AuditCommand)
def audit(
    table: Annotated[
        Path, typer.Argument(help="a table or array, or a manifest or folder of recordings")
    ],
    out: Annotated[Path, typer.Option(help="the folder for leakage.csv and report.html")],
    person: option.Person = None,
    session: option.Session = None,
    recording: option.Recording = None,
    frame: option.Frame = None,
    time: option.Time = None,
    columns: option.Columns = None,
    include: option.Include = None,
    exclude: option.Exclude = None,
    categorical: option.Categorical = None,
    budget: option.Budget = None,
    protocol: option.Protocol = None,
    window: option.Window = 1,
    seeds: Annotated[int, typer.Option(help="trainings of the papers' probes")] = 1,
    false_alarms: Annotated[float, typer.Option(help="of open-set identification")] = 0.01,
    background: option.Background = None,
    attacker: option.OwnAttackers = None,
    labels: option.Labels = None,
    seconds: option.Seconds = None,
    device: option.Device = None,
    screen: option.Screen = None,
    configfile: option.Configfile = None,
    explain: Annotated[bool, typer.Option("--explain", help="rank what leaks")] = False,
    group: Annotated[
        list[str] | None, typer.Option(metavar="NAME=COLUMNS", help="to explain as one")
    ] = None,
    attribute: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="a trait to infer for unseen people")
    ] = None,
    population: Annotated[
        int | None, typer.Option(help="project the rate to so many people")
    ] = None,
) -> None:
    """Audit embeddings, outputs or tokens, or recordings of gaze as they were logged.

    With a budget it exits with 0 if the rate is under it, 3 if over, and 4 if it cannot tell.
    """
    from gazeleak.commands.audit import audit_file  # too slow to import for every command
    from gazeleak.questions.reading import Reading
    from gazeleak.table.auditing import Options
    from gazeleak.table.columns import Choice

    renamed = _renamed(person, session, recording, frame, time)
    patterns = columns or (), include or (), exclude or (), categorical or ()
    choice = Choice(renamed, *patterns, labels, attribute or ())
    options = Options(budget, protocol, window, seeds, false_alarms, attacker or (), population)
    asked = background, Reading(seconds, device, screen, configfile), explain, group or ()
    raise typer.Exit(or_exit(audit_file, table, out, choice, options, *asked))


@app.command(cls=_AuditCommand)
def compare(
    old: Annotated[Path, typer.Argument(help="the earlier release's data, as audit takes them")],
    new: Annotated[Path, typer.Argument(help="the later release's, of the same people")],
    margin: Annotated[float, typer.Option(help="the rise in top-1 that is allowed, as in 0.02")],
    out: Annotated[Path, typer.Option(help="the folder for comparison.csv and report.html")] = Path(
        "comparison"
    ),
    person: option.Person = None,
    session: option.Session = None,
    recording: option.Recording = None,
    frame: option.Frame = None,
    time: option.Time = None,
    columns: option.Columns = None,
    include: option.Include = None,
    exclude: option.Exclude = None,
    categorical: option.Categorical = None,
    protocol: option.Protocol = None,
    window: option.Window = 1,
    background: option.Background = None,
    attacker: option.OwnAttackers = None,
    labels: option.Labels = None,
    new_labels: Annotated[
        Path | None, typer.Option(metavar="TABLE", help="if NEW's rows are not OLD's")
    ] = None,
    seconds: option.Seconds = None,
    device: option.Device = None,
    screen: option.Screen = None,
    configfile: option.Configfile = None,
) -> None:
    """Say whether a new release leaks more than the old one.

    It exits with 0 if the new one is no worse, 3 if it is worse, and 4 if it cannot tell.
    """
    from gazeleak.commands import audit as command  # too slow to import for every command
    from gazeleak.questions.reading import Reading
    from gazeleak.table.auditing import Options
    from gazeleak.table.columns import Choice

    renamed = _renamed(person, session, recording, frame, time)
    patterns = columns or (), include or (), exclude or (), categorical or ()
    choices = [Choice(renamed, *patterns, each) for each in (labels, new_labels or labels)]
    options = Options(None, protocol, window, attackers=attacker or ())
    asked = choices, options, background, Reading(seconds, device, screen, configfile)
    raise typer.Exit(or_exit(command.compare, [old, new], margin, out, *asked))


@app.command()
def plan(
    budget: Annotated[float, typer.Option(help="the highest top-1 allowed")],
    expected: Annotated[float, typer.Option(help="the top-1 that you expect of the best attack")],
    windows: Annotated[int, typer.Option(help="evaluated samples or windows of each person")] = 20,
    correlation: Annotated[float, typer.Option(help="between two windows of one person")] = 0.2,
) -> None:
    """Say how many people to record, before there are any data."""
    from gazeleak.commands.plan import plan as print_plan  # too slow to import for every command

    or_exit(print_plan, budget, expected, windows, correlation)


def _renamed(*columns: str | None) -> dict[str, str]:
    roles = ["person", "session", "recording", "frame", "time"]
    return {role: column for role, column in zip(roles, columns, strict=True) if column}


@app.command()
def protect(
    recordings: Annotated[
        Path, typer.Argument(help="a manifest, or a folder of person/session/file")
    ],
    out: Annotated[
        Path, typer.Option(help="the folder for the filtered recordings and the filter")
    ],
    filter: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME:STRENGTH", help="as in dead_zone:1.5+clock:20; else one is chosen"
        ),
    ] = None,
    budget: option.Budget = None,
    seconds: option.Seconds = None,
    max_error: Annotated[float | None, typer.Option(help="mean gaze error, in degrees")] = None,
    max_delay: Annotated[float | None, typer.Option(help="in seconds")] = None,
    protocol: option.Protocol = None,
    background: option.Background = None,
    key: Annotated[Path | None, typer.Option(help="its file; default: OUT.private/key")] = None,
    whole_panel: Annotated[
        bool, typer.Option("--whole-panel", help="set every attacker on every setting; slow")
    ] = False,
    attacker: option.OwnAttackers = None,
    device: option.Device = None,
    screen: option.Screen = None,
    configfile: option.Configfile = None,
) -> None:
    """Filter gaze recordings, attack the result, and export the filter as Python and as C.

    With a budget it exits with 0 if the rate is under it, 3 if over, and 4 if it cannot tell.
    """
    from gazeleak import api  # too slow to import for every command
    from gazeleak.commands.protect import protect as run_and_print

    work = partial(
        api.protect,
        recordings,
        out,
        filter=filter or (),
        budget=budget,
        seconds=seconds,
        max_error=max_error,
        max_delay=max_delay,
        protocol=protocol,
        key=key,
        background=background,
        whole_panel=whole_panel,
        attackers=attacker or (),
        device=device,
        screen=screen,
        configfile=configfile,
    )
    raise typer.Exit(or_exit(run_and_print, work, out, key))


@app.command()
def convert(
    file: Annotated[Path, typer.Argument(help="one export of an eye tracker")],
    out: Annotated[Path, typer.Option(help="the CSV file to write")],
    device: option.Device = None,
    screen: option.Screen = None,
    head: Annotated[Path | None, typer.Option(help="a file with the head's pose")] = None,
    rows: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN=VALUE", help="read only such rows")
    ] = None,
    configfile: option.Configfile = None,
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


def _with_quick_config(arguments: list[str]) -> list[str]:
    """A user's own config files are laid over it. Snakemake heeds only its last `--configfile`."""
    files = [HOME / "config" / "quick.yaml", *_config_files(arguments)]
    return [*arguments, "--configfile", *map(str, files)]


def _config_files(arguments: list[str]) -> list[Path]:
    files = []
    for position, argument in enumerate(arguments):
        option, _, value = argument.partition("=")
        if option in ("--configfile", "--configfiles"):
            following = takewhile(lambda word: not word.startswith("-"), arguments[position + 1 :])
            files += [Path(name) for name in ([value] if value else following)]
    return files
