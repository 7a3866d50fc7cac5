"""How results are selected and put into words, alike in figures, tables and the report."""

from typing import Any

import pandas as pd

from gazeleak.config.attackers import ATTACKERS, DERIVED, HIGHEST, PROBES, attacker_info
from gazeleak.config.protocols import ROTATED, fixed
from gazeleak.config.surfaces import LENSLESS, STREAMS, surface_info

Findings = list[tuple[str, str]]  # each a subject, and what was found about it

SYNTHETIC = "Synthetic data: these figures describe the built-in generator, not real people."
RECORDINGS = "Recordings, not people, were identified, and training and gallery may share people."
NO_ATTACKS = "the data support none of the chosen protocols"
NO_ACTIONS = "no action could be learnt and tested on these data"
PAPERS = ["supcon", "mlp", "linear"]  # the papers' own attackers
# A surface's headline attacker is the first of these that attacked it.
FEATURED = list(dict.fromkeys([HIGHEST, *PAPERS, *ATTACKERS]))
PROTOCOL_LABELS = {
    "blocks": "The same recording",
    "random": "Shuffled frames of one recording",
    "max_gap": "The far end of the same recording",
    "leave_block_out": "Each quarter of one recording",
    "segments": "The same recordings",
    "tiles": "Runs of frames in one recording",
    "cross_recording": "Another recording",
    "cross_session": "Another session",
}
# What an attacker of filtered recordings may read, beside the surfaces of the streams study.
READS = {
    "denoised": "the denoised stream",
    "clean_logged": "the log, enrolled on unfiltered data",
    "clean_raw": "raw, enrolled on unfiltered data",
    "clean_denoised": "the denoised stream, enrolled on unfiltered data",
}
MEANING = {
    "same recording": (
        "The attacker learns and is tested on the same recording, so it may tell recordings apart "
        "rather than people."
    ),
    "recording unknown": (
        "The data name no recordings, so the attacker may learn and be tested on the same one, and "
        "may tell recordings apart rather than people."
    ),
    "another recording, same session": (
        "The attacker learns and is tested within one wearing of the device, so how it sat may "
        "count as much as who wore it."
    ),
    "another session": "The attacker is tested on a session that it never saw.",
}
UNCERTAIN = (
    "The attacker may learn and be tested within one wearing of the device, so how it sat may "
    "count as much as who wore it."
)
REPEATS = {"encoders": "encoders trained again", "split": "people given other roles"}
METHODS = {
    "learned": "Learned inverse",
    "wiener": "Wiener filter",
    "iterative": "Iterative solver",
    "mean_eye": "The mean eye",
}
METRICS = {
    **{"top1": "top-1", "top5": "top-5", "balanced": "balanced", "map_at_r": "mAP@R"},
    **{"open_set": "open set", "eer": "equal-error rate"},
    **{f"tar_{rate}": f"accepted at {100 * rate:g}% false" for rate in (0.1, 0.01, 0.001, 0.0001)},
}
# Where the label that tables store is too terse for a reader.
SPELT_OUT = {
    "embedding": "L2 Masked autoencoder's embedding",
    "reconstruction": "Eye recovered from L1",
    "gspl": "L3 GSPL network's bottleneck",
    "bottleneck": "Bottleneck of the autoencoder",
    "logged": "The tracker's log",
}


def title(surface: Any) -> str:
    """What a surface is called. A name that the catalogue lacks stands for itself."""
    return SPELT_OUT.get(surface) or surface_info(str(surface)).title


def sample_text(rows: pd.DataFrame) -> str:
    """What one sample of these rows' surfaces is."""
    surfaces = set(rows["surface"])
    if surfaces & set(LENSLESS):
        return "one frame"
    if "seconds" in rows and pd.notna(seconds := rows["seconds"].min()):
        return f"{seconds:.3g} s of gaze"
    return "one segment" if surfaces & set(STREAMS) else "one sample"


def attacker_label(name: Any) -> str:
    """`name` may say what the attacker read, as the column `chosen` does: `cosine on heatmap`."""
    attacker, _, reads = str(name).partition(" on ")
    if attacker.startswith(DERIVED) and ":" not in attacker:
        attacker, reads = HIGHEST, attacker.removeprefix(DERIVED)
    return attacker_info(attacker).label + (f" on {READS.get(reads, reads)}" if reads else "")


def attacker_of(row: Any) -> str:
    """The attacker behind a row, which for `highest` is the one that reached it."""
    chosen = row.get("chosen")
    return str(chosen if isinstance(chosen, str) else row["attacker"])


def people_or_recordings(rows: pd.DataFrame) -> str:
    return "recordings" if "recording" in set(rows.get("identity", [])) else "people"


def main_rows(leakage: pd.DataFrame, metric: str = "top1") -> pd.DataFrame:
    """The main run's single-sample rows of one metric."""
    wanted = {"metric": metric, "variant": "main", "enrolled_on": "same", "window": 1}
    return leakage[(leakage[list(wanted)] == pd.Series(wanted)).all(axis=1)]


def repeated_rates(leakage: pd.DataFrame) -> dict[tuple[str, str], dict[str, list[float]]]:
    """By protocol and surface, and then by kind of repeat: the main run's rate and the others."""
    rows = leakage.query("attacker == @HIGHEST and metric == 'top1' and window == 1")
    found = {}
    for (protocol, surface), own in rows.groupby(["protocol", "surface"], sort=False):
        kinds = own["variant"].str.partition("_")[0]
        if present := [kind for kind in REPEATS if kind in set(kinds)]:
            rates = {kind: own["value"][kinds.isin(["main", kind])].tolist() for kind in present}
            found[str(protocol), str(surface)] = rates
    return found


def only_highest(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows of the attacker `highest`, or all rows if it has none."""
    return rows[rows["attacker"] == HIGHEST] if HIGHEST in set(rows["attacker"]) else rows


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


def protocol_label(name: Any) -> str:
    return PROTOCOL_LABELS.get(fixed(str(name)), str(name))


def tested_on(rows: pd.DataFrame) -> str:
    """What the attacker is tested on, in plain words, for the rows of one protocol."""
    name = fixed(str(rows["protocol"].iloc[0]))
    if name == "cross_recording" and sharing(rows) == "another session":
        name = "cross_session"
    return protocol_label(name)


def meaning(rows: pd.DataFrame) -> str:
    return MEANING.get(sharing(rows), UNCERTAIN)


def distinct_protocols(rows: pd.DataFrame) -> pd.DataFrame:
    """Without `cross_recording` where each session is one recording, so that it is a repeat."""
    for form in ("", ROTATED) if {"value", "shared_session"} <= set(rows) else ():
        twins = [rows[rows["protocol"] == f"cross_{n}{form}"] for n in ("recording", "session")]
        first, second = (twin["value"].round(6).tolist() for twin in twins)
        if first and first == second and sharing(twins[0]) == "another session":
            rows = rows[rows["protocol"] != f"cross_recording{form}"]
    return rows


def protocol_title(rows: pd.DataFrame) -> str:
    """A panel's title: what the attacker is tested on, and among how many."""
    people = "-".join(f"{n:.0f}" for n in sorted({rows["n_people"].min(), rows["n_people"].max()}))
    doubts = [
        part for part in sharing(rows).split(", ") if "unknown" in part or part == "same session"
    ]
    about = ", ".join([f"{people} {people_or_recordings(rows)}", *doubts])
    return f"{tested_on(rows)}\n{about}"


def window_text(window: int) -> str:
    return "one sample" if window == 1 else f"{window} samples"


def rate_text(row: Any) -> str:
    return f"{percent(row['value'])}% ({percent(row['low'])} to {percent(row['high'])}%)"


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
