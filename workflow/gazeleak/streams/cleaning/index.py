"""From a reader's corpus to the study's clean segments, with an account of all that was dropped."""

import hashlib
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress

import numpy as np
import pandas as pd

from gazeleak.arrays import BoolArray, FloatArray
from gazeleak.audit.samples import LEVELS, in_time_order, sample_ids
from gazeleak.config.schema.streams import Cleaning, Labels
from gazeleak.io.errors import bad_input, raise_all
from gazeleak.io.notes import named
from gazeleak.streams.cleaning import selection
from gazeleak.streams.cleaning.resampling import EYE, HEAD
from gazeleak.streams.cleaning.segments import CLEANED, Cleaned, CleanFile, clean_file
from gazeleak.streams.readers.corpus import Corpus, load_files, problems_among

COLUMNS = ["sample_id", *LEVELS, "frame", "role", "action", "path", "start", "end"]
UNRULY = 0.02  # the share of samples lost to one cause that is worth a note
LOSSES = {
    "out_of_order": "the clock steps back, and what it covers twice is dropped",
    "repeated": "stamps repeat, and one sample of each is kept (see streams.format.eye)",
    "no_time": "many rows have no time, and are dropped",
    "frozen": "many samples hold a frozen, held or default gaze, and count as lost",
}
OTHER_RATE = 1.5
SAMPLE_CAUSES = ["no_time", "repeated", "out_of_order", "invalid", "frozen"]


@dataclass(frozen=True)
class Index:
    samples: pd.DataFrame
    segments: list[FloatArray]  # one per sample
    logged: list[FloatArray]  # the same segments, at their files' own rates
    logged_rate: float  # of the typical file, in Hz
    has_head: bool
    account: pd.DataFrame  # a row per file
    notes: list[str]

    def among(self, is_kept: BoolArray) -> "Index":
        segments, logged = (list(compress(each, is_kept)) for each in (self.segments, self.logged))
        samples = self.samples[is_kept].reset_index(drop=True)
        return replace(self, samples=samples, segments=segments, logged=logged)


def clean_files(corpus: Corpus, cleaning: Cleaning, shard: slice = slice(None)) -> Cleaned:
    return load_files(corpus, partial(clean_file, settings=cleaning), shard)


def build_index(
    corpus: Corpus, cleaning: Cleaning, labels: Labels, source: str, cleaned: Cleaned | None = None
) -> Index:
    """`cleaned` is what other jobs have read. Unless it holds every file, all are read here."""
    if not cleaned or set(cleaned) != set(corpus.segments["path"]):
        cleaned = clean_files(corpus, cleaning)
    raise_all(problems_among(corpus, cleaned))
    files = {path: file for path, file in cleaned.items() if isinstance(file, CleanFile)}
    notes = list(corpus.notes)
    has_head = _settle_head_pose(files, notes)
    rows = [row for file in files.values() for row in file.segments]
    types = {**corpus.segments.dtypes, **dict.fromkeys(CLEANED, object), "overlaps": bool}
    segments = pd.DataFrame(rows, columns=list(types)).astype(types)
    segments["frame"] = segments.groupby(list(LEVELS), dropna=False).cumcount()
    left_out = {path: file.left_out for path, file in files.items() if file.left_out}
    segments.loc[segments["path"].isin(list(left_out)), "dropped"] = "recording"
    if has_head:
        selection.drop(segments, ~segments["has_head"].astype(bool), "little_head")
    selection.drop(segments, _copies(segments), "duplicate")
    rare = selection.rare_actions(segments[segments["dropped"].isna()], labels)
    selection.drop(segments, rare.reindex(segments.index, fill_value=False), "rare_action")
    selection.drop(segments, selection.rare_people(segments), "rare_person")
    notes += _drop_notes(left_out, segments)
    notes += _file_notes(files)

    kept = segments[segments["dropped"].isna()]
    if kept["person"].nunique() < 2:
        raise bad_input(
            source,
            " ".join(["fewer than two people are left.", *notes]).rstrip("."),
            "Add data, or check streams.format, streams.labels and streams.cleaning",
        )
    kept = in_time_order(kept.assign(sample_id=sample_ids(kept), role="gallery"))
    if not has_head:
        for values in kept["values"]:
            values[:, HEAD] = np.nan
    account = _account(corpus.segments, files, segments)
    rate = float(np.median([files[path].rate or cleaning.rate for path in kept["path"]]))
    sequences = kept["values"].tolist(), kept["logged"].tolist()
    return Index(kept[COLUMNS], *sequences, rate, has_head, account, notes)


def _settle_head_pose(files: dict[str, CleanFile], notes: list[str]) -> bool:
    """Use it for all files or for none, or having it would itself tell people apart."""
    usable = [path for path, file in files.items() if not file.left_out]
    without = [path for path in usable if not files[path].has_head]
    if 2 * len(without) >= len(usable):
        if usable:
            notes.append(
                f"{len(without)} of {len(usable)} files have no head pose that moves; none is used."
            )
        return False
    for path in without:
        files[path] = replace(
            files[path], left_out="its head pose is missing or frozen, unlike most"
        )
    return True


def _copies(segments: pd.DataFrame) -> pd.Series:
    kept = segments.loc[segments["dropped"].isna(), "values"]
    digests = kept.map(lambda values: hashlib.blake2b(values[:, EYE].tobytes()).hexdigest())
    return digests.duplicated().reindex(segments.index, fill_value=False)


def _file_notes(files: dict[str, CleanFile]) -> list[str]:
    doubts: dict[str, dict[str, None]] = {}
    for path, file in files.items():
        unruly = [
            text for cause, text in LOSSES.items() if file.lost[cause] > UNRULY * file.samples
        ]
        for doubt in [*file.doubts, *unruly]:
            doubts.setdefault(doubt, {})[path] = None
    notes = [f"In {named(paths)}, {doubt}." for doubt, paths in doubts.items()]
    rates = [file.rate for file in files.values() if file.rate and not file.left_out]
    if rates and max(rates) > OTHER_RATE * min(rates):
        notes.append(
            f"The files' rates run from {min(rates):.0f} to {max(rates):.0f} Hz. If rate follows "
            "the person, resampling leaves traces that identify."
        )
    return notes


def _drop_notes(left_out: dict[str, str], segments: pd.DataFrame) -> list[str]:
    notes = [
        f"Left out because {why}: {named(path for path in left_out if left_out[path] == why)}."
        for why in dict.fromkeys(left_out.values())
    ]
    counts = Counter(segments["dropped"].dropna())
    notes += [
        f"{counts[cause]} of {len(segments)} segments were dropped because {meaning}."
        for cause, meaning in selection.CAUSES.items()
        if counts[cause]
    ]
    if trimmed := int((segments["overlaps"] & segments["dropped"].isna()).sum()):
        notes.append(f"{trimmed} segments were trimmed where they overlapped earlier ones.")
    return notes


def _account(
    listed: pd.DataFrame, files: dict[str, CleanFile], segments: pd.DataFrame
) -> pd.DataFrame:
    names = listed.drop_duplicates("path").set_index("path")[list(LEVELS)].to_dict("index")
    fates = Counter(zip(segments["path"], segments["dropped"].fillna("kept"), strict=True))
    return pd.DataFrame(
        {
            "path": path,
            **names[path],
            "left_out": file.left_out,
            "rate": file.rate,
            "samples": file.samples,
            **{f"samples_{cause}": file.lost[cause] for cause in SAMPLE_CAUSES},
            "segments": len(file.segments),
            **{f"segments_{fate}": fates[path, fate] for fate in ["kept", *selection.CAUSES]},
        }
        for path, file in files.items()
    )
