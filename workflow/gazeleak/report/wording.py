"""How results are selected and put into words, alike in figures, tables and the report."""

from typing import Any

import pandas as pd

from gazeleak.config.attackers import ATTACKERS, DERIVED, HIGHEST, PROBES, attacker_info
from gazeleak.config.protocols import ROTATED
from gazeleak.config.surfaces import surface_info

SYNTHETIC = "Synthetic data: these figures describe the built-in generator, not real people."
RECORDINGS = "Recordings, not people, were identified, and training and gallery may share people."
NO_ATTACKS = "the data support none of the chosen protocols"
NO_ACTIONS = "no action could be learnt and tested on these data"
PAPERS = ["supcon", "mlp", "linear"]  # the papers' own attackers
# A surface's headline attacker is the first of these that attacked it.
FEATURED = list(dict.fromkeys([HIGHEST, *PAPERS, *ATTACKERS]))
METRICS = {"top1": "top-1", "top5": "top-5", "balanced": "balanced", "map_at_r": "mAP@R"}


def title(surface: Any) -> str:
    """What a surface is called. A name that the catalogue lacks stands for itself."""
    return surface_info(str(surface)).title


def attacker_label(name: Any) -> str:
    """`name` may say what the attacker read, as the column `chosen` does: `cosine on heatmap`."""
    attacker, _, reads = str(name).partition(" on ")
    if attacker.startswith(DERIVED) and ":" not in attacker:
        return f"highest attack on {attacker.removeprefix(DERIVED)}"
    return attacker_info(attacker).label + (f" on {reads}" if reads else "")


def people_or_recordings(rows: pd.DataFrame) -> str:
    return "recordings" if "recording" in set(rows.get("identity", [])) else "people"


def main_rows(leakage: pd.DataFrame, metric: str = "top1") -> pd.DataFrame:
    """The main run's single-sample rows of one metric."""
    wanted = {"metric": metric, "variant": "main", "enrolled_on": "same", "window": 1}
    return leakage[(leakage[list(wanted)] == pd.Series(wanted)).all(axis=1)]


def headline(rows: pd.DataFrame) -> pd.DataFrame:
    """Each surface's rows of its headline attacker."""
    rank = rows["attacker"].map({name: i for i, name in enumerate(FEATURED)})
    return rows[rank == rank.groupby(rows["surface"]).transform("min")]


def judged(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows that verdicts rest on: those of rotated protocols, if the results have any."""
    is_rotated = rows["protocol"].astype(str).str.endswith(ROTATED)
    return rows[is_rotated] if is_rotated.any() else rows


def is_single_probe(rows: pd.DataFrame) -> pd.Series:
    """Which rows are of a probe, or of the SupCon encoder, under a single split."""
    is_rotated = rows["protocol"].astype(str).str.endswith(ROTATED)
    return rows["attacker"].isin(["supcon", *PROBES]) & ~is_rotated


def papers_rows(rows: pd.DataFrame) -> pd.DataFrame:
    """For each surface, the rows of its paper's attacker under the single splits."""
    probes = rows[is_single_probe(rows)]
    # A probe that only the panel ran has one seed, and gives way to those that the config names.
    return headline(
        probes[probes["n_seeds"] == probes.groupby("surface")["n_seeds"].transform("max")]
    )


def strongest(rows: pd.DataFrame) -> pd.DataFrame:
    """The row with the highest rate for each protocol and surface: `highest`, if it is there."""
    rows = headline(rows) if HIGHEST in set(rows["attacker"]) else rows
    return rows.loc[sorted(rows.groupby(["protocol", "surface"])["value"].idxmax())]


def protocol_title(rows: pd.DataFrame) -> str:
    """A panel's title: the protocol, its people, and what its two sides share."""
    people = "-".join(str(n) for n in sorted({rows["n_people"].min(), rows["n_people"].max()}))
    first, *others = sharing(rows).split(", ")
    counted = f"{people} {people_or_recordings(rows)}, {first}"
    return "\n".join([str(rows["protocol"].iloc[0]), counted, *others])


def sharing(rows: pd.DataFrame) -> str:
    """What enrolment and evaluation have in common, at worst, in the given rows."""
    recording, session = set(rows["shared_recording"]), set(rows["shared_session"])
    if "yes" in recording:
        return "same recording"
    if session == {"no"}:
        return "another session"
    if recording == {"no"}:
        return "another recording, " + ("same session" if "yes" in session else "session unknown")
    return "same session" if "yes" in session else "recording unknown"


def number(value: Any, digits: int = 2) -> str:
    return "" if pd.isna(value) else f"{value:.{digits}f}"


def percent(value: Any) -> str:
    return "" if pd.isna(value) else f"{100 * value:.1f}"


def interval(low: Any, high: Any, scale: float = 100, digits: int = 1) -> str:
    return "" if pd.isna(low) else f"[{scale * low:.{digits}f}, {scale * high:.{digits}f}]"


def p_value(value: Any) -> str:
    if pd.isna(value):
        return ""
    return "<0.001" if value < 0.001 else f"{value:.3f}"
