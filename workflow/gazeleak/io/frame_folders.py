"""The files of image data sets that come as folders, found without opening any image.

The Snakefile lists them for its fingerprints, and the readers for their frames.
"""

import hashlib
import json
import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from gazeleak.config.schema.sources import OpenEds2019, OpenEds2020
from gazeleak.io.errors import bad_input, some_of
from gazeleak.io.folders import files_in
from gazeleak.io.ordering import natural_key
from gazeleak.io.tables import Table, read_table
from gazeleak.io.text import read_text

IMAGE_SUFFIXES = frozenset({".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff"})
CLUTTER = frozenset({"thumbs.db", "desktop.ini", "__macosx"})
SPLITS = ("train", "validation", "test")
# subset: its key in the mapping (the first is spelt so in the release), and its folder
SUBSETS_2019 = {
    "sequence": ("sequence_images", "Sequence_Dataset/{split}"),
    "segmentation": ("semantic_segmenation_images", "Semantic_Segmentation_Dataset/{split}/images"),
    "generative": ("generative_images", "Generative_Dataset/{split}"),
}


def names_in(folder: Path) -> list[str]:
    """What a folder holds, in natural order, without what operating systems leave behind."""
    try:
        names = os.listdir(folder)  # noqa: PTH208 (a Path per frame is slow)
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise bad_input(folder, f"it cannot be listed ({error.strerror})", "Check it") from None
    shown = (name for name in names if name[0] != "." and name.casefold() not in CLUTTER)
    return sorted(shown, key=natural_key)


def is_image(name: str) -> bool:
    return PurePosixPath(name).suffix.casefold() in IMAGE_SUFFIXES


def walk(root: Path, depth: int, inside: str = "") -> Iterator[str]:
    """Every file, relative to the root; a folder deeper than `depth` is refused."""
    for name in names_in(root / inside):
        if not (root / inside / name).is_dir():
            yield inside + name
        elif depth:
            yield from walk(root, depth - 1, f"{inside}{name}/")
        else:
            raise bad_input(
                root / inside / name,
                "folders are nested too deeply",
                "Lay them out as person/[session/[recording/]]image, or write a manifest",
            )


def clip_table(settings: OpenEds2020) -> Table | None:
    if not settings.people:
        return None
    return read_table(Path(settings.people), ("clip", "person"), optional=["session"])


def choose_clips(root: Path, settings: OpenEds2020) -> list[str]:
    """Clips as `split/number`: those in the table of people, in its order, or a seeded choice.

    The choice exhausts `train` first, since only its clips have the paper's 100 frames.
    """
    clips = [f"{split}/{name}" for split in SPLITS for name in names_in(root / split / "sequences")]
    clips = [clip for clip in clips if (root / clip_folder(clip)).is_dir()]
    if not clips:
        raise bad_input(
            root,
            "it holds no folders named like train/sequences/0001",
            "Name the folder that holds train, validation and test",
        )
    if (table := clip_table(settings)) is not None:
        return _listed_clips(table, clips)

    def draw(clip: str) -> tuple[bool, bytes]:
        digest = hashlib.blake2b(json.dumps([settings.seed, clip]).encode()).digest()
        return not clip.startswith("train/"), digest

    return sorted(sorted(clips, key=draw)[: settings.clips], key=natural_key)


def clip_folder(clip: str) -> str:
    return clip.replace("/", "/sequences/")


def clip_labels(clip: str) -> str:
    return clip.replace("/", "/labels/") + ".txt"


def clip_images(root: Path, clip: str) -> list[str]:
    folder = clip_folder(clip)
    return [f"{folder}/{name}" for name in names_in(root / folder) if is_image(name)]


def _listed_clips(table: Table, clips: list[str]) -> list[str]:
    """A clip may be named without its split, or its leading zeros, if that leaves no doubt."""
    by_number: dict[str, list[str]] = {}
    for clip in clips:
        by_number.setdefault(clip.partition("/")[2].lstrip("0"), []).append(clip)
    chosen: dict[str, int] = {}
    for row, name in enumerate(table.paths("clip")):
        split, _, number = name.strip("/").replace("/sequences/", "/").rpartition("/")
        found = [c for c in by_number.get(number.lstrip("0"), []) if c.startswith(split)]
        if len(found) != 1:
            cause = f"could be {some_of(found)}" if found else "is not a clip in the folder"
            raise bad_input(table.where(row, "clip"), f"'{name}' {cause}", "Write it as train/0001")
        if chosen.setdefault(found[0], row) != row:
            raise bad_input(table.where(row, "clip"), f"'{name}' is listed twice", "Remove one")
    return list(chosen)


def subset_2019(root: Path, settings: OpenEds2019) -> str:
    """The subset that is asked for, or the first whose images the folder holds."""
    wanted = list(SUBSETS_2019) if settings.subset == "auto" else [settings.subset]
    folders = {name: SUBSETS_2019[name][1].partition("/")[0] for name in wanted}
    present = [name for name, folder in folders.items() if (root / folder).is_dir()]
    if unpacked := [name for name in present if _holds_images(root / folders[name])]:
        return unpacked[0]
    if present:
        is_packed = any((root / folders[present[0]]).rglob("*.tar*"))
        cause = "it holds only packed parts" if is_packed else "it holds no images"
        cure = "Unpack its images there, or choose another lensless.openeds2019.subset"
        raise bad_input(root / folders[present[0]], cause, cure)
    raise bad_input(
        root, f"it holds no folder {' or '.join(folders.values())}", "Name the folder that does"
    )


def _holds_images(folder: Path) -> bool:
    return any(is_image(name) for *_, names in os.walk(folder) for name in names if name[0] != ".")


def images_2019(root: Path, settings: OpenEds2019) -> list[tuple[str, str, list[str]]]:
    """(mapping file, person, all of their images in natural order) for the chosen subset."""
    key, folder = SUBSETS_2019[subset_2019(root, settings)]
    mappings = files_in(root, "openeds2019")
    if not mappings:
        raise bad_input(
            root,
            "it holds no OpenEDS_<split>_userID_mapping_to_images.json, which names the people",
            "Put those files into it",
        )
    people = []
    for mapping in mappings:
        inside = folder.format(split=PurePosixPath(mapping).name.split("_")[1])
        for person, listed in _mapped(root / mapping, key):
            # The test split's generative set names masks of the eye's parts, and not images.
            if not (names := [name for name in listed if not name.casefold().endswith(".npy")]):
                continue
            images = [f"{inside}/{name if is_image(name) else name + '.png'}" for name in names]
            people.append((mapping, person, sorted(images, key=natural_key)))
    return people


def _mapped(path: Path, key: str) -> list[tuple[str, list[str]]]:
    try:
        entries: Any = json.loads(read_text(path))
        people = [(entry["id"], entry[key]) for entry in entries]
        if all(isinstance(who, str | int) and isinstance(names, list) for who, names in people):
            return [(str(who), [str(name) for name in names]) for who, names in people]
    except (ValueError, TypeError, KeyError):
        pass
    raise bad_input(
        path, f"it is not a JSON list of entries with 'id' and '{key}'", "Copy the file again"
    )
