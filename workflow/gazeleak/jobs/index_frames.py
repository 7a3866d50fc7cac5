"""Check all of the lensless study's input, and write its table of frames."""

from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd

from gazeleak.config.schema.lensless import Psf, Split, SyntheticEyes
from gazeleak.config.schema.sources import MpiiGaze, OpenEds2019, OpenEds2020
from gazeleak.io.errors import InputError, Problems, bad_input, raise_all
from gazeleak.io.parquet import write_frame
from gazeleak.io.shards import shard_names, shard_rows
from gazeleak.jobs.runner import Job, log, run
from gazeleak.lensless import roles, synthetic
from gazeleak.lensless.index import check_images, to_samples
from gazeleak.lensless.psf import MIN_AUTO_SENSOR, make_psf, sensor_size
from gazeleak.lensless.samples import captures

SCHEMAS: dict[str, type[Any]] = {
    "openeds2020": OpenEds2020,
    "openeds2019": OpenEds2019,
    "mpiigaze": MpiiGaze,
}


def main(job: Job) -> None:
    source = job.settings["source"]
    psf, problems, size = job.section("psf", Psf), Problems(), (MIN_AUTO_SENSOR, MIN_AUTO_SENSOR)
    with problems.kept():
        frames, about = _built_in(job) if source == "synthetic" else _read(job, source)
        size = about["frame_size"]
        if job.settings["shards"] > len(frames):
            raise bad_input("config, key 'lensless.shards'", "there are fewer frames", "Lower it")
    with problems.kept():
        make_psf(psf, sensor_size(size, psf))
    raise_all(problems)

    for note in about["notes"]:
        log.warning("note: %s", note)
    write_frame(job.output("frames"), frames, {**about, "source": source})


def _built_in(job: Job) -> tuple[pd.DataFrame, dict[str, Any]]:
    """A person's role decides how many frames they have, so it is drawn here."""
    settings = job.section("synthetic", SyntheticEyes)
    place = "config, section 'lensless.synthetic'"
    drawn = roles.draw_roles(synthetic.people_of(settings), (), job.section("split", Split), place)
    frames = synthetic.list_frames(settings, drawn)
    roles.check_gallery(frames, place)
    samples = to_samples(frames)
    paths, pages = [], []
    for number, name in enumerate(shard_names(job.settings["shards"])):
        count = len(samples[shard_rows(len(samples), number, job.settings["shards"])])
        paths += [f"frames/{name}.tiff"] * count
        pages += list(range(count))
    about = {"identity": "person", "synthetic": "yes", "frame_size": settings.size, "notes": []}
    return samples.assign(path=paths, page=pages), about


def _read(job: Job, source: str) -> tuple[pd.DataFrame, dict[str, Any]]:
    path = Path(job.settings["path"])
    settings = job.section("reader", SCHEMAS[source]) if source in SCHEMAS else None
    # Imported by name, so that an edit to one reader reruns nothing that another has read.
    reader = import_module(f"gazeleak.lensless.readers.{source}")
    root, bits = path.parent if source == "manifest" else path, job.settings["bit_depth"]
    problems = Problems()
    try:
        listing = reader.read(path, settings)
    except InputError as problem:
        problems.append(problem)
        if source == "manifest":  # the images that it names can still be checked
            with problems.kept():
                check_images(reader.images_named(path), root, [], bits)
        raise_all(problems)

    frames = listing.frames
    with problems.kept():
        roles.assign_roles(frames, job.section("split", Split), str(path), notes=[])
    with problems.kept():
        images = check_images(frames, root, listing.notes, bits)
        frames["bits"] = images.bits
    if "capture" in frames:  # the sensor is then the real one
        with problems.kept():
            images = check_images(captures(frames), root, listing.notes, bits)
            frames["capture_bits"] = images.bits
    raise_all(problems)
    about = {"identity": listing.identity, "synthetic": "no", "frame_size": images.size}
    return to_samples(frames), {**about, "notes": listing.notes}


if __name__ == "__main__":
    run(main)
