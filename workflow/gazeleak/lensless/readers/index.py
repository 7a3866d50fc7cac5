"""From a reader's frames to the study's table of samples, with every image checked."""

import hashlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pandas as pd

from gazeleak import angles
from gazeleak.arrays import Array
from gazeleak.audit.samples import in_time_order, sample_ids
from gazeleak.io.errors import InputError, bad_input, raise_all
from gazeleak.io.images import open_image
from gazeleak.io.notes import named
from gazeleak.io.progress import progress
from gazeleak.lensless.samples import COLUMNS, GAZE

SENSOR_BITS = 12


def to_samples(frames: pd.DataFrame) -> pd.DataFrame:
    """The frames in time order, with their ids and their gaze as angles too."""
    yaw, pitch = angles.to_angles(frames[GAZE].to_numpy())
    ids = sample_ids(frames)
    return in_time_order(
        frames.assign(sample_id=ids, yaw=yaw, pitch=pitch).reindex(columns=COLUMNS)
    )


@dataclass(frozen=True)
class Images:
    size: tuple[int, int]  # the commonest (width, height)
    bits: int  # that those with 16 really use


def check_images(
    frames: pd.DataFrame, root: Path, notes: list[str], bits: int | Literal["auto"] = "auto"
) -> Images:
    """Decode every frame, and report all that fail."""
    problems: list[InputError] = []
    seen = []
    files = frames.groupby("path", sort=False)
    for name, rows in progress(files, "checking image files", files.ngroups):
        where, path = rows["where"].iloc[0], root / str(name)
        try:
            with open_image(path) as read:
                for where, page, person in rows[["where", "page", "person"]].to_numpy():  # noqa: B007
                    pixels = read(None if pd.isna(page) else int(page))
                    _check_range(path, pixels, bits)
                    digest = hashlib.blake2b(pixels.tobytes(), digest_size=16).digest()
                    size = pixels.shape[1], pixels.shape[0]
                    seen.append((person, size, pixels.dtype.name, float(pixels.max()), digest))
        except InputError as problem:
            problems.append(problem.within(where) if where else problem)
    raise_all(problems)

    found = pd.DataFrame(seen, columns=["person", "size", "type", "peak", "digest"])
    sizes = Counter(found["size"])
    size = max(sizes, key=lambda size: (sizes[size], size))
    if len(sizes) > 1:
        notes.append(
            f"Frames have {len(sizes)} sizes; the commonest is {size[0]}x{size[1]}. If size "
            "follows the person, resizing leaves traces that identify."
        )
    if len(types := sorted(set(found["type"]))) > 1:
        notes.append(f"Frames mix pixel types ({', '.join(types)}); each is scaled by its own.")
    if copies := found["digest"].duplicated().sum():
        notes.append(
            f"{copies} frames repeat another frame's pixels exactly. Copies on both sides of a "
            "protocol raise its identification rates."
        )
    wide = found[found["type"] == "uint16"]
    return Images(size, _bits_in_use(wide, notes) if bits == "auto" else bits)


def _bits_in_use(wide: pd.DataFrame, notes: list[str]) -> int:
    """One answer for all frames: scaling some and not others would itself identify."""
    is_dim = wide.groupby("person")["peak"].max() < 2**SENSOR_BITS
    if len(is_dim) and is_dim.all():
        notes.append(
            f"No 16-bit pixel is over {2**SENSOR_BITS - 1}, so they are read as {SENSOR_BITS}-bit "
            "data; lensless.bit_depth overrides that."
        )
        return SENSOR_BITS
    if is_dim.any():
        notes.append(
            f"The 16-bit frames of {named(is_dim.index[is_dim])} use only {SENSOR_BITS} bits, and "
            "others' more. If so they are 16 times too dark, which identifies."
        )
    return 16


def _check_range(path: Path, pixels: Array, bits: int | Literal["auto"]) -> None:
    if bits != "auto" and pixels.dtype.name == "uint16" and int(pixels.max()) >= 2**bits:
        cause = f"a pixel is {pixels.max()}, which takes more than {bits} bits"
        raise bad_input(path, cause, "Raise lensless.bit_depth")
    if pixels.dtype.kind == "f" and not 0 <= pixels.min() <= pixels.max() <= 1:
        raise bad_input(
            path,
            "its floating-point pixels lie outside 0 to 1, so white is unknown",
            "Scale all frames alike to 0 to 1, or save them with 8 or 16 bits",
        )
