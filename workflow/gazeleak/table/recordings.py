"""Audit gaze recordings as they were logged, as the streams study attacks its surface `logged`."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import ClassVar

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from gazeleak.audit.attack_plan import AttackPlan
from gazeleak.audit.layout import Layout, Request
from gazeleak.audit.panel import Panel
from gazeleak.audit.scores import Scores
from gazeleak.audit.target import Target, stream_target
from gazeleak.audit.verdict import MOST_UNCOVERED, check_budget, check_judgeable
from gazeleak.config.protocols import fixed
from gazeleak.config.schema.root import Config
from gazeleak.config.schema.streams import Labels
from gazeleak.config.surfaces import LOGGED
from gazeleak.io.errors import InputError, bad_input
from gazeleak.io.folders import files_in
from gazeleak.io.surface_files import Surface
from gazeleak.io.tables import SHORT_ROWS, read_table
from gazeleak.io.text import ZIP, first_bytes
from gazeleak.io.workers import workers
from gazeleak.streams.cleaning.index import Index, build_index
from gazeleak.streams.readers import manifest
from gazeleak.streams.readers.corpus import Corpus
from gazeleak.streams.readers.exports import squeezed
from gazeleak.streams.readers.folders import read_folders
from gazeleak.streams.readers.named_files import read_gazebase
from gazeleak.streams.representations import engineered, heatmap, logged, raw
from gazeleak.streams.representations.motion import Motion
from gazeleak.table.auditing import Audit, Findings, Options, check_options
from gazeleak.table.background import outsiders
from gazeleak.training.device import borrowed_cpu

DERIVED = {"raw": raw, "engineered": engineered, "heatmap": heatmap}
WORTH_PROCESSES = 500  # segments; with fewer, starting them takes longer than it saves
EVERY_ACTION = Labels(min_events=1, min_recordings=1)  # a rare action identifies like any other
ONLY_MOVEMENT = (
    "Only the timing, one direction of gaze and the head's pose are attacked. Other columns of the "
    "files, such as the pupil's size or the second eye, may identify people too."
)


@dataclass(frozen=True)
class RecordingOptions(Options):
    usual: ClassVar[list[str]] = ["segments", "cross_recording", "cross_session"]


def recording_options(options: Options, seconds: float | None) -> RecordingOptions:
    if seconds is not None and options.window != 1:
        raise bad_input("--seconds", "--window says how much is seen too", "Give only one of them")
    window = options.window if seconds is None else f"{seconds:g}s"
    chosen = RecordingOptions(**{**vars(options), "window": window})
    check_options(chosen)
    return chosen


def further_columns(path: Path) -> list[str] | None:
    """The columns that a recording manifest would not have. None if the table is no manifest."""
    with suppress(InputError):
        if "path" not in squeezed(first_bytes(path)) and not first_bytes(path).startswith(ZIP):
            return None  # which spares a large table from being read twice
        table = read_table(path, manifest.REQUIRED, manifest.OPTIONAL)
        return [n for n in table.columns if n not in (*manifest.REQUIRED, *manifest.OPTIONAL)]
    return None


def read_corpus(path: Path, config: Config) -> Corpus:
    """From a manifest or a folder."""
    if not path.is_dir():
        return manifest.read_manifest(path, config.streams.format)
    is_gazebase = bool(files_in(path, "gazebase"))
    return read_gazebase(path) if is_gazebase else read_folders(path, config.streams.format)


def index_corpus(corpus: Corpus, config: Config, seconds: float | None, place: str) -> Index:
    """Segments are no longer than the `seconds` that are judged."""
    cleaning = config.streams.cleaning
    if seconds is not None and not cleaning.min_seconds <= seconds < np.inf:
        cause = f"{seconds:g} is not a time of {cleaning.min_seconds:g} s or more"
        raise bad_input("--seconds", cause, "Correct it")
    cleaning = cleaning.model_copy(update={"window": min(cleaning.window, seconds or np.inf)})
    return build_index(corpus, cleaning, EVERY_ACTION, place)


def read_recordings(path: Path, config: Config, seconds: float | None) -> Index:
    return index_corpus(read_corpus(path, config), config, seconds, str(path))


def with_others(index: Index, others: Index | None = None) -> Index:
    """With `others` as background people. Those who are in the gallery too are dropped."""
    if others is None:
        return index
    if index.has_head and not others.has_head:
        cure = "Give other people's recordings from the same kind of device"
        raise bad_input("--background", "it has no head pose, and the gallery has", cure)
    is_new, notes = outsiders(others.samples["person"], index.samples["person"])
    theirs = others.among(is_new)
    return replace(
        index,
        samples=pd.concat(
            [index.samples, theirs.samples.assign(role="background")], ignore_index=True
        ),
        segments=[*index.segments, *theirs.segments],
        logged=[*index.logged, *theirs.logged],
        notes=[*index.notes, *notes],
    )


def gallery_of(index: Index) -> pd.DataFrame:
    return index.samples[index.samples["role"] == "gallery"]


def workers_for(index: Index) -> Parallel:
    return workers(len(index.samples) >= WORTH_PROCESSES)


def audit_index(index: Index, config: Config, options: Options, place: str) -> Audit:
    """What can be worked out from the log is attacked too, and counts against it."""
    lost = lost_protocols(index, config, options, place)
    request = Request(options.attacked, [options.window], observed=True)
    attack = partial(attack_form, index, config, options, request)
    names = [LOGGED, *DERIVED]
    attacked = zip(names, workers_for(index)(delayed(attack)(n) for n in names), strict=True)
    return conclude(index, dict(attacked), options, config, lost)


def conclude(
    index: Index,
    attacked: Mapping[str, Mapping[str, Scores]],
    options: Options,
    config: Config,
    lost: Sequence[str],
    chosen_from: int = 1,
) -> Audit:
    """`attacked` holds the panel's results by what it read, and then by protocol."""
    found = Findings(LOGGED, options, config.statistics)
    for protocol, counted in attacked[LOGGED].items():
        derived = {name: own[protocol] for name, own in attacked.items() if name != LOGGED}
        found.add(protocol, counted, derived=derived)
    verdict = found.verdict(chosen_from)
    if verdict.outcome == "under" and (doubt := doubt_about(index, lost)):
        verdict = replace(verdict, outcome="undecided", doubt=doubt)
    return found.audit(verdict, gallery_of(index), [*index.notes, ONLY_MOVEMENT])


def stream_plan(config: Config, options: Options) -> AttackPlan:
    audit = config.streams.audit
    plan = AttackPlan([*audit.attackers, *options.attackers], audit.seeds, config.attackers)
    return replace(plan, split_seed=audit.split_seed, checked=True, precision=config.precision)


def attack_form(
    index: Index, config: Config, options: Options, request: Request, surface: str
) -> dict[str, Scores]:
    with borrowed_cpu(threads=1):
        target = target_of(index, config, surface)
        panel = Panel(target, index.samples, request, stream_plan(config, options))
        return dict(panel.attack(target))


def lay_out(samples: pd.DataFrame, config: Config, request: Request) -> Layout:
    """The layout that any surface of these samples would have."""
    blank = Surface(pd.Index(samples["sample_id"]), np.zeros((len(samples), 1)), {"kind": "vector"})
    return Layout(blank, samples, request, stream_plan(config, Options()))


def possible_protocols(index: Index, config: Config, options: Options) -> list[str]:
    """The judged protocols that the recordings allow at all."""
    layout = lay_out(gallery_of(index), config, Request(options.judged))
    return [name for name in options.judged if name not in layout.reasons]


def lost_protocols(index: Index, config: Config, options: Options, place: str) -> list[str]:
    """The protocols whose evaluation cannot hold the window. Another must, or it is refused."""
    if options.budget is not None:
        check_budget(options.budget, 1 / gallery_of(index)["person"].nunique(), "--budget")
    layout = lay_out(gallery_of(index), config, Request(options.judged, [options.window]))
    described = {name: layout.described(name) for name in options.judged}
    lost = {
        fixed(name)
        for name, about in described.items()
        if any("reason" in window for window in about.get("windows", []))
    }
    rest = {name: about for name, about in described.items() if fixed(name) not in lost}
    is_left = any("reason" not in about for about in rest.values())
    check_judgeable(rest if is_left else described, options.window, place)
    return sorted(lost)


def doubt_about(index: Index, too_short: Sequence[str]) -> str:
    """A pass must cover the files that it was given, and read them as they were meant."""
    if too_short:
        return (
            f"the recordings are too short for that window under {' and '.join(too_short)}; "
            "shorten --seconds, or choose another with --protocol"
        )
    if (unread := index.account["left_out"].notna()).mean() > MOST_UNCOVERED:
        return f"{unread.sum()} of the {len(unread)} files were left out; the notes say why"
    if any(SHORT_ROWS in note for note in index.notes):
        return "a header names columns that its rows lack; remove those names from it"
    return ""


def target_of(index: Index, config: Config, surface: str) -> Target:
    """In the precision in which the pipeline stores it."""
    has_head, rate = index.has_head, config.streams.cleaning.rate
    if surface == LOGGED:
        values = [logged.represent(segment, has_head) for segment in index.logged]
        about = {"layout": logged.describe(has_head), "rate": index.logged_rate}
    else:
        module, given = DERIVED[surface], dict(getattr(config.streams, surface, {}))
        values = [module.represent(Motion.of(s, has_head, rate), given) for s in index.segments]
        about = {"layout": module.describe(has_head, given), "rate": rate}
    sequences = zip(index.samples["sample_id"], (v.astype(np.float32) for v in values), strict=True)
    return stream_target(sequences, {"kind": "sequence", **about}, config.attackers)
