"""OpenEDS 2019. Its mapping files name the people; it has no gaze, sessions or recordings."""

from pathlib import Path

from gazeleak.config.schema.sources import OpenEds2019
from gazeleak.io.errors import bad_input
from gazeleak.io.frame_folders import images_2019, subset_2019
from gazeleak.lensless.readers.listing import Listing, frame_table


def read(root: Path, settings: OpenEds2019) -> Listing:
    subset, people = subset_2019(root, settings), images_2019(root, settings)
    frames = frame_table(
        {"where": str(root / mapping), "path": name, "person": person, "frame": 0}
        for mapping, person, images in people
        for name in images[: settings.frames]
    )
    if frames.empty:
        raise bad_input(root, f"its mappings list no {subset} images", "Choose another subset")
    if len(twice := frames[frames.duplicated("path")]):
        where, name = twice[["where", "path"]].iloc[0]
        raise bad_input(where, f"'{name}' is listed twice", "Copy the file again")
    frames["frame"] = frames.groupby("person").cumcount()
    listed = sum(len(images) for *_, images in people)
    return Listing(frames, [f"{len(frames):,} of the {listed:,} {subset} images are used."])
