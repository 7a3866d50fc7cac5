"""gazeleak's public Python: one call, its result, and its error."""

from collections.abc import Sequence
from pathlib import Path

from numpy.typing import ArrayLike

from gazeleak.audit.verdict import Verdict
from gazeleak.io.errors import InputError, bad_input
from gazeleak.table.auditing import Audit, Options, audit_data
from gazeleak.table.data import from_arrays
from gazeleak.table.outputs import check_folder, write_audit

__all__ = ["Audit", "InputError", "Verdict", "audit"]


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
