"""Generate or load the PSF, at the size at which it is used."""

from gazeleak.config.schema.lensless import Psf
from gazeleak.io.parquet import read_metadata
from gazeleak.io.tensors import write_bundle
from gazeleak.jobs.runner import Job, log, run
from gazeleak.lensless.psf import make_psf, sensor_size


def main(job: Job) -> None:
    settings = job.section("psf", Psf)
    sensor = sensor_size(read_metadata(job.input("frames"))["frame_size"], settings)
    notes: list[str] = []
    psf = make_psf(settings, sensor, notes)
    for note in notes:
        log.warning("note: %s", note)
    write_bundle(job.output("psf"), {"psf": psf}, {"sensor": sensor, "notes": notes})


if __name__ == "__main__":
    run(main)
