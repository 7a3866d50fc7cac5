"""Render one shard of the built-in frames."""

from gazeleak.config.schema.lensless import SyntheticEyes
from gazeleak.io.images import write_stack
from gazeleak.io.parquet import read_rows
from gazeleak.io.progress import progress
from gazeleak.jobs.runner import Job, run
from gazeleak.lensless.synthetic import render_frames


def main(job: Job) -> None:
    settings = job.section("synthetic", SyntheticEyes)
    shard = read_rows(job.input("samples"), job.shard_of)
    frames = progress(render_frames(shard, settings), "frames", len(shard))
    total_bytes = len(shard) * settings.size[0] * settings.size[1]
    write_stack(job.shard_output("frames"), frames, total_bytes, {"synthetic": "yes"})


if __name__ == "__main__":
    run(main)
