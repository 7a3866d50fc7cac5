"""What a check's outputs say of the input, as lines of text."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from gazeleak.audit.protocols import describe_folds, make_folds
from gazeleak.audit.samples import units
from gazeleak.config.schema.root import Config
from gazeleak.io.errors import UnsupportedError
from gazeleak.io.parquet import read_frame, read_metadata
from gazeleak.io.results import read_csv
from gazeleak.io.sequences import read_sequences
from gazeleak.io.surface_files import read_surface
from gazeleak.io.tensors import read_bundle
from gazeleak.lensless.samples import labelled, training_rows
from gazeleak.plan.graph import Node
from gazeleak.report.wording import sharing
from gazeleak.streams.cleaning.index import SAMPLE_CAUSES
from gazeleak.streams.ranges import angles_of, ranges_text


def describe(nodes: Sequence[Node], config: Config) -> Iterator[str]:
    """A variant appears only where it has something of its own to say."""
    said: list[list[str]] = [[]]
    for node in (node for node in nodes if node.rule.name in DESCRIBED):
        heading, lines_of = DESCRIBED[node.rule.name]
        if (lines := list(lines_of(node, config))) not in said:
            said.append(lines)
            variant = node.wildcards.get("run", "").partition("/variants/")[2]
            yield f"{heading}, variant {variant}" if variant else heading
            yield from (f"  {line}" for line in lines)


def _path(node: Node, output: str) -> Path:
    return Path(node.outputs[output][0])


def _frames(node: Node, config: Config) -> Iterator[str]:
    samples, about = read_frame(_path(node, "samples"))
    width, height = about["frame_size"]
    yield f"from {about['source']}: {_counts(samples, 'frames')}"
    yield f"size {width}x{height}; {labelled(samples).mean():.0%} have gaze labels"
    for role, part in samples.groupby("role"):
        yield f"{role}: {_counts(part, 'frames')}"
    yield from _protocols(samples[samples["role"] == "gallery"], config.lensless.audit.protocols)
    for need_gaze, lost in [(False, "every encoder"), (True, "the gaze models")]:
        try:
            training_rows(samples, need_gaze)
        except UnsupportedError as reason:
            yield f"skipped: {lost}, since {reason}"
            break
    yield from _notes(about["notes"])


def _psf(node: Node, _: Config) -> Iterator[str]:
    return _notes(read_bundle(_path(node, "psf"), with_arrays=False)[1]["notes"])


def _own_table(node: Node, _: Config) -> Iterator[str]:
    about, count = read_metadata(path := _path(node, "surface")), len(read_surface(path).ids)
    yield f"{about['surface']}: a {about['kind']} for each of {count:,} frames"
    yield from _notes([about["note"]] if "note" in about else [])


def _segments(node: Node, config: Config) -> Iterator[str]:
    samples, about = read_frame(_path(node, "samples"))
    files = read_csv(_path(node, "account"))
    rates = "-".join(dict.fromkeys(f"{rate:.0f}" for rate in files["rate"].agg(["min", "max"])))
    has_head = read_metadata(_path(node, "clean"))["has_head"]
    yield f"from {about['source']}: {_counts(samples, 'segments')}"
    yield (
        f"{len(files):,} files at {rates} Hz, {'with' if has_head else 'without'} head pose; "
        f"{(samples['end'] - samples['start']).sum() / 60:,.1f} minutes are kept"
    )
    steps = np.concatenate([each for _, each in read_sequences(_path(node, "clean"))])
    yield ranges_text(angles_of(steps[:: 1 + len(steps) // 100_000]))
    lost = {cause.replace("_", " "): files[f"samples_{cause}"].sum() for cause in SAMPLE_CAUSES}
    dropped = ", ".join(f"{count:,} {cause}" for cause, count in lost.items() if count)
    yield f"dropped of {files['samples'].sum():,} rows: {dropped or 'none'}"
    if (actions := samples["action"].nunique()) > 1:
        yield f"{actions} actions"
    else:
        yield "skipped: action recognition, since there are fewer than two actions"
    yield from _protocols(samples, config.streams.audit.protocols)
    yield from _notes(about["notes"])


def _counts(samples: pd.DataFrame, what: str) -> str:
    sizes = samples["person"].value_counts()
    each = "-".join(f"{size:,}" for size in sorted({sizes.min(), sizes.max()}))
    known = {level: sum(1 for _ in units(samples, level)) for level in ("session", "recording")}
    levels = [
        f"{count:,} {level}s" if count else f"{level}s unknown" for level, count in known.items()
    ]
    people = "1 person" if len(sizes) == 1 else f"{len(sizes):,} people"
    return f"{people}, {', '.join(levels)}, {len(samples):,} {what} ({each} a person)"


def _protocols(gallery: pd.DataFrame, names: Sequence[str]) -> Iterator[str]:
    people = gallery.set_index("sample_id")["person"]
    for name in names:
        try:
            (folds,) = make_folds(name, gallery, [0], validation_fraction=0.1)
        except UnsupportedError as reason:
            yield f"skipped: {name}, since {reason}"
            continue
        evaluated = people[[sample for fold in folds for sample in fold.evaluation]]
        shares, about = evaluated.value_counts(normalize=True), describe_folds(gallery, folds)
        yield (
            f"{name}: {len(shares)} of {about['n_gallery']} people, {about['n_enrolled']:,} "
            f"enrolled, {len(evaluated):,} evaluated, chance {shares.max():.1%} "
            f"({sharing(pd.DataFrame([about]))})"
        )


def _notes(notes: Sequence[str]) -> Iterator[str]:
    return (f"note: {note}" for note in notes)


DESCRIBED = {
    "assign_roles": ("Frames", _frames),
    "prepare_psf": ("The PSF", _psf),
    "read_own_table": ("Your table", _own_table),
    "index_segments": ("Recordings", _segments),
}
