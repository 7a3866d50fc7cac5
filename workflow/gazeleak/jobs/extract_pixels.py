"""Store flattened tensors as a surface."""

import numpy as np

from gazeleak.io.parquet import read_column
from gazeleak.io.surfaces import BATCH_ROWS, write_surface
from gazeleak.io.tensors import Shards
from gazeleak.jobs.runner import Job, run


def main(job: Job) -> None:
    ids = read_column(job.input("samples"), "sample_id")
    tensors = Shards(job.all_inputs("tensors"))
    batches = (
        (ids.iloc[rows].tolist(), tensors[rows].reshape(len(rows), -1))
        for rows in np.array_split(np.arange(len(ids)), -(-len(ids) // BATCH_ROWS))
    )
    write_surface(job.output("surface"), batches, job.settings["surface"])


if __name__ == "__main__":
    run(main)
