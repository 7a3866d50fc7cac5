"""What `gazeleak convert` does and prints."""

from pathlib import Path

from gazeleak.config.schema.root import Config
from gazeleak.io.exits import print_paragraph
from gazeleak.streams.cleaning.clocks import rate_of
from gazeleak.streams.converting import convert_file
from gazeleak.streams.ranges import ranges_text


def convert(path: Path, out: Path, config: Config, head: Path | None) -> None:
    table, stream = convert_file(path, out, config.streams, head)
    degrees = {f"gaze {name}": table[name].to_numpy() for name in ("yaw", "pitch")}
    for line in [
        f"Wrote {out}: {len(table):,} rows at {rate_of(table['time'].to_numpy()) or 0:.0f} Hz, "
        f"{table['yaw'].isna().sum():,} of them without gaze, "
        f"{'with' if 'head_qw' in table else 'without'} head pose.",
        f"{ranges_text(degrees).capitalize()}.",
        *(f"Note: {doubt}." for doubt in stream.doubts),
    ]:
        print_paragraph(line)
