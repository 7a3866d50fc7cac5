"""The jobs that check the lensless study's input, before anything is made from it."""

from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import pandas as pd

from gazeleak.config.schema.base import Auto
from gazeleak.config.schema.lensless import Psf, Split, SyntheticEyes
from gazeleak.io.errors import InputError, Problems, bad_input, raise_all
from gazeleak.io.jobs import Job, Settings, call_reader, log
from gazeleak.io.parquet import read_frame, read_metadata, write_frame
from gazeleak.io.results import caveats, write_csv
from gazeleak.io.shards import shard_names, shard_rows
from gazeleak.io.tensors import write_bundle
from gazeleak.lensless import roles
from gazeleak.lensless.optics.psf import MIN_AUTO_SENSOR, make_psf, sensor_size
from gazeleak.lensless.readers.index import check_images, to_samples
from gazeleak.lensless.samples import captures
from gazeleak.lensless.synthetic import dataset


class Frames(Settings):
    source: str
    path: Path | None
    shards: int
    split: Split
    bit_depth: Auto | int


def index_frames(job: Job, settings: Frames, psf: Psf, reader: str | None, options: Any) -> None:
    """Check all of the lensless study's input, and write its table of frames.

    `reader` is the address of the source's function, and `options` its section of the config.
    """
    problems, size = Problems(), (MIN_AUTO_SENSOR, MIN_AUTO_SENSOR)
    with problems.kept():
        frames, about = _read(settings, reader, options) if reader else _built_in(settings, options)
        size = about["frame_size"]
        if settings.shards > len(frames):
            raise bad_input("config, key 'lensless.shards'", "there are fewer frames", "Lower it")
    with problems.kept():
        make_psf(psf, sensor_size(size, psf))
    raise_all(problems)

    for note in about["notes"]:
        log.warning("note: %s", note)
    write_frame(job.output("frames"), frames, {**about, "source": settings.source})


def _built_in(settings: Frames, options: Any) -> tuple[pd.DataFrame, dict[str, Any]]:
    """A person's role decides how many frames they have, so it is drawn here."""
    eyes = SyntheticEyes.model_validate(options)
    place = "config, section 'lensless.synthetic'"
    drawn = roles.draw_roles(dataset.people_of(eyes), (), settings.split, place)
    frames = dataset.list_frames(eyes, drawn)
    roles.check_gallery(frames, place)
    samples = to_samples(frames)
    paths, pages = [], []
    for number, name in enumerate(shard_names(settings.shards)):
        count = len(samples[shard_rows(len(samples), number, settings.shards)])
        paths += [f"frames/{name}.tiff"] * count
        pages += list(range(count))
    about = {"identity": "person", "synthetic": "yes", "frame_size": eyes.size, "notes": []}
    return samples.assign(path=paths, page=pages), about


def _read(settings: Frames, reader: str, options: Any) -> tuple[pd.DataFrame, dict[str, Any]]:
    path, source, problems = Path(str(settings.path)), settings.source, Problems()
    root, bits = path.parent if source == "manifest" else path, settings.bit_depth
    try:
        listing = call_reader(reader, path, options)
    except InputError as problem:
        problems.append(problem)
        if source == "manifest":  # the images that it names can still be checked
            with problems.kept():
                check_images(
                    resolve_name(reader.replace(":read", ":images_named"))(path), root, [], bits
                )
        raise_all(problems)

    frames = listing.frames
    with problems.kept():
        roles.assign_roles(frames, settings.split, str(path), notes=[])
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


def assign_roles(job: Job, split: Split, psf: Psf, path: str | None) -> None:
    """Give each person a role, and write the lensless study's table of samples."""
    samples, about = read_frame(job.input("frames"))
    notes: list[str] = []
    if about["source"] != "synthetic":
        named = samples if samples["role"].notna().any() else samples.drop(columns="role")
        samples["role"] = samples["person"].map(roles.assign_roles(named, split, str(path), notes))
    # A bad PSF must stop the run here too, before any earlier result is replaced.
    make_psf(psf, sensor_size(about["frame_size"], psf))
    for note in notes:
        log.warning("note: %s", note)
    write_frame(job.output("samples"), samples, {**about, "notes": about["notes"] + notes})
    if "clips" in job.outputs:
        clips = samples.groupby(["recording", "person", "role"], sort=False).size()
        table = clips.reset_index(name="frames").rename(columns={"recording": "clip"})
        write_csv(job.output("clips"), table.assign(**caveats(about)))


def prepare_psf(job: Job, psf: Psf) -> None:
    """Generate or load the PSF, at the size at which it is used."""
    sensor = sensor_size(read_metadata(job.input("frames"))["frame_size"], psf)
    notes: list[str] = []
    made = make_psf(psf, sensor, notes)
    for note in notes:
        log.warning("note: %s", note)
    write_bundle(job.output("psf"), {"psf": made}, {"sensor": sensor, "notes": notes})
