"""One export as a standard stream file."""

from pathlib import Path

import numpy as np
import pandas as pd

from gazeleak import angles
from gazeleak.config.schema.streams import Cleaning, Streams
from gazeleak.io.atomic import write_text
from gazeleak.io.errors import bad_input, writing
from gazeleak.streams.cleaning.resampling import EYE, HEAD, with_head
from gazeleak.streams.cleaning.tidying import trusted_head
from gazeleak.streams.readers.corpus import Stream
from gazeleak.streams.readers.stream_files import read_stream

HEAD_COLUMNS = ["head_qx", "head_qy", "head_qz", "head_qw"]
DIGITS = {"time": 7, "yaw": 5, "pitch": 5, **dict.fromkeys(HEAD_COLUMNS, 7)}


def convert_file(
    path: Path, out: Path | None, settings: Streams, head: Path | None = None
) -> tuple[pd.DataFrame, Stream]:
    """The table keeps the file's rows, in their order. A head file is sampled at their times."""
    if out and out.resolve() in [each.resolve() for each in (path, head) if each]:
        raise bad_input(
            out, "converting would overwrite the export", "Name another file with --out"
        )
    stream = read_stream(path, head, settings.format)
    table = standard_table(stream, settings.cleaning)
    if table["yaw"].isna().all():
        cause = "; ".join(["no row holds gaze that looks forward", *stream.doubts])
        raise bad_input(path, cause, "Name its device with --device, or map it in streams.format")
    if out:
        with writing(out):
            write_text(out, table.to_csv(index=False, lineterminator="\n"))
    return table, stream


def standard_table(stream: Stream, cleaning: Cleaning) -> pd.DataFrame:
    """A row for each of the stream's that has a time."""
    is_timed = ~np.isnan(stream.gaze.time)
    time, gaze = stream.gaze.time[is_timed], stream.gaze.values[is_timed]
    posed = Stream(stream.gaze, stream.gaze_frame, trusted_head(stream.head))
    absolute = cleaning.model_copy(update={"head_pose": "absolute"})
    start = float(time.min()) if len(time) else 0.0
    values = with_head(gaze, posed, start, np.inf, time - start, absolute).astype(np.float64)
    yaw, pitch = angles.to_angles(values[:, EYE])
    table = pd.DataFrame({"time": time, "yaw": yaw, "pitch": pitch})
    if posed.head:
        table[HEAD_COLUMNS] = values[:, HEAD]
    return table.round(DIGITS)
