"""gazeleak's public Python: its calls, their results, and their error."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd
from numpy.typing import ArrayLike

from gazeleak.audit.verdict import Verdict
from gazeleak.config.exports import export_config
from gazeleak.io.errors import InputError, bad_input
from gazeleak.streams.converting import convert_file
from gazeleak.table.auditing import Audit, Options, audit_data
from gazeleak.table.data import from_arrays
from gazeleak.table.outputs import check_folder, write_audit
from gazeleak.table.recordings import audit_index, read_recordings, recording_options

__all__ = ["Audit", "InputError", "Verdict", "audit", "audit_recordings", "convert"]


def audit(
    values: ArrayLike,
    person: ArrayLike,
    *,
    session: ArrayLike | None = None,
    recording: ArrayLike | None = None,
    frame: ArrayLike | None = None,
    categorical: bool = False,
    budget: float | None = None,
    protocol: str | None = None,
    window: int = 1,
    seeds: int = 1,
    false_alarms: float = 0.01,
    background: ArrayLike | None = None,
    background_person: ArrayLike | None = None,
    background_session: ArrayLike | None = None,
    attackers: Sequence[str] = (),
    name: str = "values",
    out: str | Path | None = None,
) -> Audit:
    """Measure how well `values` (samples, ...) tell whose they are, as `gazeleak audit` does.

    `person`, `session`, `recording` and `frame` have one entry per sample; without `frame`, rows
    are in time order. With `categorical`, the values are tokens. `background` holds other
    people's values, and `background_person` says whose. `attackers` names your own, each as
    module:function. The other options are the command's, and files are written only if `out` names
    a folder. Bad input raises `InputError`.
    """
    labels = {"person": person, "session": session, "recording": recording, "frame": frame}
    data = from_arrays(values, labels, categorical)
    own = [attackers] if isinstance(attackers, str) else attackers
    options, others = Options(budget, protocol, window, seeds, false_alarms, own), None
    if (background is None) != (background_person is None):
        raise bad_input(
            "background", "it needs both values and people", "Give background_person too"
        )
    if background is not None:
        theirs = dict.fromkeys(labels) | {
            "person": background_person,
            "session": background_session,
        }
        try:
            others = from_arrays(background, theirs, categorical)
        except InputError as error:
            raise error.within("background") from None
    if out is not None:
        check_folder(Path(out))
    result = audit_data(data, name, options, name, others)
    if out is not None:
        write_audit(Path(out), result, options, {"data": f"arrays of shape {data.values.shape}"})
    return result


def audit_recordings(
    path: str | Path,
    *,
    seconds: float | None = None,
    budget: float | None = None,
    protocol: str | None = None,
    device: str | None = None,
    screen: str | None = None,
    configfile: str | Path | None = None,
    attackers: Sequence[str] = (),
    out: str | Path | None = None,
) -> Audit:
    """Audit a manifest or a folder of gaze recordings, with the options of `gazeleak audit`."""
    config = export_config(Path(configfile) if configfile else None, device, screen)
    own = [attackers] if isinstance(attackers, str) else attackers
    options = recording_options(Options(budget, protocol, attackers=own), seconds)
    if out is not None:
        check_folder(Path(out), Path(path))
    result = audit_index(read_recordings(Path(path), config, seconds), config, options, str(path))
    if out is not None:
        write_audit(Path(out), result, options, {"recordings": Path(path).name})
    return result


def convert(
    file: str | Path,
    *,
    device: str | None = None,
    screen: str | None = None,
    head: str | Path | None = None,
    rows: Mapping[str, str] | None = None,
    configfile: str | Path | None = None,
    out: str | Path | None = None,
) -> pd.DataFrame:
    """A tracker's export as a standard stream table, with the options of `gazeleak convert`.

    Its `attrs["notes"]` lists any doubts about how the export was read.
    """
    config = export_config(Path(configfile) if configfile else None, device, screen, rows)
    written, pose = (Path(path) if path else None for path in (out, head))
    table, stream = convert_file(Path(file), written, config.streams, pose)
    table.attrs["notes"] = list(stream.doubts)
    return table
