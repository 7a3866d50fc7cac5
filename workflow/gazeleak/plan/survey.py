"""A first look at the input, before any job runs: its files, and roughly how much they hold.

Input that cannot be read gives an empty survey. The index rule then says what is wrong.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from gazeleak.config.schema.lensless import Lensless
from gazeleak.config.schema.streams import Streams
from gazeleak.io import frame_folders as layouts
from gazeleak.io.checksums import digest, fingerprint
from gazeleak.io.errors import InputError
from gazeleak.io.folders import files_in, sidecar_of
from gazeleak.io.tables import Table, read_table

USUAL_FRAME = (640, 400)
MPIIGAZE_FRAME, MPIIGAZE_DAY = (60, 36), 400
STREAM_BYTES_PER_SECOND = 10_000  # of text, at 30 Hz


@dataclass(frozen=True)
class Files:
    """Input files. `names` are those that carry meaning themselves, as a person's folder does."""

    paths: Sequence[Path] = ()
    names: Sequence[str] = ()

    @cached_property
    def fingerprint(self) -> str:
        return digest([self.names, fingerprint(self.paths)])


@dataclass(frozen=True)
class FrameSurvey:
    files: Files = field(default_factory=Files)
    people: int = 0
    frames: int = 0
    size: tuple[int, int] = USUAL_FRAME
    gallery_frames: int | None = None  # if the data decide it
    has_captures: bool = False  # beside the crops


def survey_frames(settings: Lensless) -> FrameSurvey:
    try:
        return SURVEYS.get(settings.frames.source, _any_folder)(
            Path(settings.frames.path or ""), settings
        )
    except InputError:
        return FrameSurvey()


def gallery_size(survey: FrameSurvey, settings: Lensless) -> tuple[int, int]:
    """About how many people, and frames, the gallery will have."""
    wanted = settings.split.gallery
    people = min(36, math.ceil(survey.people / 2)) if wanted == "auto" else wanted
    return people, survey.gallery_frames or survey.frames * people // max(survey.people, people, 1)


def survey_recordings(settings: Streams) -> tuple[Files, float]:
    """The files, and about how many seconds they hold."""
    source, path = settings.recordings.source, Path(settings.recordings.path or "")
    if source == "synthetic":
        made = settings.synthetic
        count = made.people * made.sessions * made.recordings * made.segments
        return Files(), count * sum(made.seconds) / 2
    if source == "manifest":
        files = Files([path])
        with suppress(InputError):
            files = _listed(_any_manifest(path), ("path", "head_path"))
    else:
        annotations = settings.holoassist.annotations if source == "holoassist" else None
        files = _inside(path, files_in(path, source), annotations)
    files = Files([*files.paths, *filter(None, map(sidecar_of, files.paths))], files.names)
    stored = sum(
        file.stat().st_size * (4 if file.suffix == ".gz" else 1)
        for file in files.paths
        if file.is_file()
    )
    return files, stored / STREAM_BYTES_PER_SECOND


def _built_in(_: Path, settings: Lensless) -> FrameSurvey:
    made = settings.synthetic
    people, _frames = gallery_size(FrameSurvey(people=made.people), settings)
    gallery = people * made.sessions * made.frames
    others = max(made.people - people, 0) * made.sessions * made.training_frames
    return FrameSurvey(Files(), made.people, gallery + others, made.size, gallery)


def _manifest(path: Path, _: Lensless) -> FrameSurvey:
    table = _any_manifest(path)
    files = _listed(table, ("path", "capture"))
    roles = Counter(role.casefold() for role in table.columns.get("role", ()))
    people = len(set(table.columns["person"]))
    return FrameSurvey(
        files, people, len(table), _size(files.paths[1:]), roles["gallery"], "capture" in table
    )


def _any_folder(root: Path, settings: Lensless) -> FrameSurvey:
    """The files that a reader's entry in the catalogue names, or else every image."""
    images = (name for name in layouts.walk(root, 3) if layouts.is_image(name))
    names = files_in(root, settings.frames.source) or list(images)
    files = _inside(root, names)
    people = len({name.partition("/")[0] for name in names})
    return FrameSurvey(files, people, len(names), _size(files.paths))


def _openeds2020(root: Path, settings: Lensless) -> FrameSurvey:
    clips = layouts.choose_clips(root, settings.openeds2020)
    images = [name for clip in clips for name in layouts.clip_images(root, clip)]
    files = _inside(root, [*images, *map(layouts.clip_labels, clips)], settings.openeds2020.people)
    table = layouts.clip_table(settings.openeds2020)
    people = len(set(table.columns["person"] if table else clips))
    return FrameSurvey(files, people, len(images), _size(files.paths))


def _openeds2019(root: Path, settings: Lensless) -> FrameSurvey:
    people = layouts.images_2019(root, settings.openeds2019)
    images = [name for *_, names in people for name in names[: settings.openeds2019.frames]]
    files = _inside(root, [*images, *files_in(root, "openeds2019")])
    return FrameSurvey(files, len(people), len(images), _size(files.paths))


def _mpiigaze(root: Path, settings: Lensless) -> FrameSurvey:
    names = files_in(root, "mpiigaze")
    eyes = 2 if settings.mpiigaze.eyes == "both" else 1
    frames = len(names) * eyes * (settings.mpiigaze.frames_per_day or MPIIGAZE_DAY)
    people = len({name.rpartition("/")[0] for name in names})
    return FrameSurvey(_inside(root, names), people, frames, MPIIGAZE_FRAME)


SURVEYS: dict[str, Callable[[Path, Lensless], FrameSurvey]] = {
    "synthetic": _built_in,
    "manifest": _manifest,
    "openeds2020": _openeds2020,
    "openeds2019": _openeds2019,
    "mpiigaze": _mpiigaze,
}


def _any_manifest(path: Path) -> Table:
    return read_table(path, ("path", "person"), optional=("head_path", "capture", "role"))


def _listed(manifest: Table, columns: Sequence[str]) -> Files:
    names = {name for column in columns for name in manifest.optional_paths(column) if name}
    return Files([manifest.path, *(manifest.path.parent / name for name in sorted(names))])


def _inside(root: Path, names: Sequence[str], other: str | None = None) -> Files:
    return Files([*(root / name for name in names), *([Path(other)] if other else [])], names)


def _size(images: Sequence[Path]) -> tuple[int, int]:
    """From the first one's header."""
    from PIL import Image

    with suppress(Exception), Image.open(images[0], formats=("PNG", "JPEG", "BMP", "TIFF")) as head:
        return head.size
    return USUAL_FRAME
