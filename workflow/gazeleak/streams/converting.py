"""One export as a standard stream file."""

from pathlib import Path

import numpy as np
import pandas as pd

from gazeleak import angles
from gazeleak.config.schema.streams import Streams
from gazeleak.io.atomic import write_text
from gazeleak.io.errors import bad_input
from gazeleak.streams.cleaning.resampling import EYE, HEAD, with_head
from gazeleak.streams.cleaning.tidying import trusted_head
from gazeleak.streams.geometry import present
from gazeleak.streams.readers.corpus import Stream
from gazeleak.streams.readers.stream_files import read_stream

HEAD_COLUMNS = ["head_qx", "head_qy", "head_qz", "head_qw"]


def convert_file(
    path: Path, out: Path | None, settings: Streams, head: Path | None = None
) -> tuple[pd.DataFrame, Stream]:
    """The table keeps the file's rows, in their order. A head file is sampled at their times."""
    if out and out.resolve() in [each.resolve() for each in (path, head) if each]:
        raise bad_input(
            out, "converting would overwrite the export", "Name another file with --out"
        )
    stream = read_stream(path, head, settings.format)
    is_timed = ~np.isnan(stream.gaze.time)
    time, gaze = stream.gaze.time[is_timed], stream.gaze.values[is_timed]
    posed = Stream(stream.gaze, stream.gaze_frame, trusted_head(stream.head))
    absolute = settings.cleaning.model_copy(update={"head_pose": "absolute"})
    start = float(time.min()) if len(time) else 0.0
    values = with_head(gaze, posed, start, np.inf, time - start, absolute).astype(np.float64)
    if not present(values[:, EYE]).any():
        cause = "; ".join(["no row holds gaze that looks forward", *stream.doubts])
        raise bad_input(path, cause, "Name its device with --device, or map it in streams.format")
    yaw, pitch = angles.to_angles(values[:, EYE])
    table = pd.DataFrame({"time": time.round(7), "yaw": yaw.round(5), "pitch": pitch.round(5)})
    if posed.head:
        table[HEAD_COLUMNS] = values[:, HEAD].round(7)
    if out:
        try:
            write_text(out, table.to_csv(index=False, lineterminator="\n"))
        except OSError as error:
            raise bad_input(
                out, f"it cannot be written ({error.strerror})", "Name another"
            ) from None
    return table, stream
