"""The options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer


def _column(role: str) -> Any:
    return typer.Option(
        metavar="COLUMN", help=f"the column that gives the {role}", show_default=False
    )


def _columns(text: str) -> Any:
    return typer.Option(metavar="COLUMNS", help=text, show_default=False)


Person = Annotated[str | None, _column("person")]
Session = Annotated[str | None, _column("session")]
Recording = Annotated[str | None, _column("recording")]
Frame = Annotated[str | None, _column("order in time")]
Time = Annotated[str | None, _column("time, if no frame does")]
Columns = Annotated[list[str] | None, _columns("the surface, as a,b or 'emb_*'")]
Include = Annotated[list[str] | None, _columns("to keep, though they look like ids")]
Exclude = Annotated[list[str] | None, _columns("to leave out")]
Categorical = Annotated[list[str] | None, _columns("tokens; alone, it means all")]
Window = Annotated[int, typer.Option(help="samples that the attacker sees at once")]
Labels = Annotated[Path | None, typer.Option(metavar="TABLE", help="whose each row of an array is")]
Device = Annotated[str | None, typer.Option(help="the tracker, if its header is not recognised")]
Screen = Annotated[
    str | None, typer.Option(help="its pixels, size and distance, as in 1920x1080,53x30,60")
]
Budget = Annotated[float | None, typer.Option(help="the highest top-1 allowed")]
Protocol = Annotated[str | None, typer.Option(help="for the verdict; else the worst")]
Background = Annotated[
    Path | None, typer.Option(metavar="FILE", help="other people, for attackers to study")
]
OwnAttackers = Annotated[
    list[str] | None, typer.Option(metavar="MODULE:FUNCTION", help="one of your own")
]
Seconds = Annotated[float | None, typer.Option(help="of a recording, seen at once")]
Configfile = Annotated[Path | None, typer.Option(help="a config that maps the recordings")]
