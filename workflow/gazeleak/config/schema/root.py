"""The whole config."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from gazeleak.config.schema.audit import Attackers, Statistics
from gazeleak.config.schema.base import Count, Fraction, Number, Positive, Section, Window
from gazeleak.config.schema.controls import FixedProtocol
from gazeleak.config.schema.defences import Defences
from gazeleak.config.schema.lensless import Lensless
from gazeleak.config.schema.streams import Streams


def _folder(path: str) -> str:
    # Snakemake reads braces in a path as a wildcard.
    if not path.strip() or not path.isprintable() or set(path) & set("{}"):
        raise ValueError("a folder's path is needed, without braces")
    return path


def _folder_name(name: str) -> str:
    if name.startswith(".") or set(name) & set("/\\"):
        raise ValueError("the name becomes a folder, so it cannot hold a slash or start with a dot")
    return _folder(name)


class Cluster(Section):
    account: str | None
    partition: str | None
    gpu_partition: str | None
    min_cpus: Count
    max_cpus: Count
    max_memory_gb: Positive
    max_hours: Positive


class Budget(Section):
    surfaces: dict[str, Fraction]
    protocol: Literal[FixedProtocol, "random", "leave_block_out", "segments"] | None
    window: Window


class Archive(Section):
    example_figures: bool
    title: str | None
    creators: list[str]
    license: str | None


class OwnFigure(Section):
    path: str
    caption: str = ""


class Look(Section):
    font: str
    font_size: Annotated[Number, Field(ge=5, le=20)]
    width: Annotated[Number, Field(ge=3, le=20)]


class Report(Look):
    figures: dict[str, OwnFigure]  # by title


class Config(Section):
    name: Annotated[str, AfterValidator(_folder_name)]
    results_dir: Annotated[str, AfterValidator(_folder)]
    device: Literal["auto", "cpu", "cuda"]
    precision: Literal["auto", "float32", "bfloat16"]
    cluster: Cluster
    lensless: Lensless
    streams: Streams
    attackers: Attackers
    statistics: Statistics
    budget: Budget
    defences: Defences
    report: Report
    archive: Archive
