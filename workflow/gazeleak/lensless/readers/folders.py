"""Images in folders: person/[session/[recording/]]image."""

from collections import Counter
from pathlib import Path

from gazeleak.audit.samples import LEVELS, lookalikes
from gazeleak.io.errors import bad_input
from gazeleak.io.frame_folders import is_image, walk
from gazeleak.io.notes import named
from gazeleak.lensless.readers.listing import Listing, frame_table

LAYOUT = "Lay the images out as person/image or person/session/image"


def read(root: Path, _: None = None) -> Listing:
    """Frames follow the natural order of their names, and have no gaze."""
    found = list(walk(root, len(LEVELS)))
    images = [name for name in found if is_image(name)]
    if not images:
        raise bad_input(root, "it is not a folder with images in it", LAYOUT)
    usual = max(Counter(name.count("/") for name in images).most_common(1)[0][0], 1)
    if stray := next((name for name in images if name.count("/") != usual), None):
        cause = f"it is not in a folder {'/'.join(LEVELS[:usual])}, so whose it is is in doubt"
        raise bad_input(root / stray, cause, f"{LAYOUT}, all alike")
    frames = frame_table(
        {"where": "", "path": name, "frame": 0}
        | dict(zip(LEVELS, name.split("/")[:-1], strict=False))
        for name in images
    )
    frames["frame"] = frames.groupby(list(LEVELS), dropna=False).cumcount()
    notes = lookalikes(frames["person"])
    if usual > 1:
        notes.append("The folders within a person's are read as separate sessions.")
    if others := [name for name in found if not is_image(name)]:
        notes.append(f"Not read, being no PNG, JPEG, BMP or TIFF: {named(others)}.")
    return Listing(frames, notes)
