"""Write the run's threat model, and its table of surfaces."""

import pandas as pd

from gazeleak.config.surfaces import LENSLESS
from gazeleak.io.jobs import Job
from gazeleak.io.results import caveats, write_csv
from gazeleak.report.sources import Sources
from gazeleak.report.wording import attacker_label, headline, judged, main_rows, percent, sharing

RATE = ["attacker", "protocol", "window", "value", "low", "high", "chance"]


def describe_threat(job: Job, psf: str, attackers: list[str], seeds: list[int]) -> None:
    sources = Sources(job.all_inputs("tables"))
    write_csv(job.output("threat"), threat_table(sources, psf, attackers, seeds))
    write_csv(job.output("surfaces"), surfaces_table(sources))


def threat_table(
    sources: Sources, psf: str, attackers: list[str], seeds: list[int]
) -> pd.DataFrame:
    people = sources.table("people").set_index("role")
    about = caveats(dict(people.iloc[0]))
    who, gallery = {"person": "people"}.get(about["identity"], "recordings"), people.loc["gallery"]
    rows = [("Gallery", f"{gallery['people']} {who}, all known and enrolled")]
    for protocol, attacks in main_rows(sources.table("leakage")).groupby("protocol", sort=False):
        first = attacks.iloc[0]
        counts = f"{first['n_enrolled']:,} samples enrolled and {first['n_evaluated']:,} evaluated"
        rows.append(
            (
                f"Protocol {protocol}",
                f"{counts}; {sharing(attacks)}; chance {percent(first['chance'])}%",
            )
        )
    trainees = people["people"].get("train", 0)
    apart = (
        "none of them in the gallery" if who == "people" else "whose people the gallery may share"
    )
    probes = ", ".join(map(attacker_label, attackers))
    rows += [
        ("Encoders", f"may learn from {trainees} {who}, {apart}"),
        ("Architecture, weights", "the attacker knows the first and lacks the second"),
        ("PSF", f"{psf}; the same for every capture, and taken to be known"),
        ("Representation", "its definition is known; the attacker sees one surface at a time"),
        ("Attacker", f"{probes}; {len(seeds)} seeds"),
        ("Goal", f"closed-set identification among {gallery['people']} {who}"),
    ]
    return pd.DataFrame(rows, columns=["parameter", "assumption"]).assign(**about)


def surfaces_table(sources: Sources) -> pd.DataFrame:
    """The numbered surfaces, each with its headline rate under the run's first protocol."""
    ladder = headline(judged(main_rows(sources.table("leakage"))))
    ladder = ladder[ladder["protocol"].isin(ladder["protocol"][:1])].set_index("surface")
    rows = []
    for name, info in LENSLESS.items():
        if info.level:
            row = dict(ladder.loc[name, ["dimension", *RATE]]) if name in ladder.index else {}
            size = f"{row.get('dimension', '')}{'-way' if row and info.kind == 'token' else ''}"
            names = {"level": info.level, "surface": name, "label": info.label}
            rows.append({**names, "size": size, "boundary": info.boundary, **row})
    controls = sources.table("controls")
    tiles = controls[(controls["protocol"] == "tiles") & (controls["metric"] == "top1")]
    longest = tiles[tiles["window"] == tiles["window"].max()].sort_values("value")
    names = {"level": "L7", "surface": "tiles", "label": "Temporal summaries"}
    highest = dict(longest.iloc[-1][["surface", *RATE]]) if len(longest) else {}
    rows.append({**names, "size": "varies", "boundary": "repeated output", **highest})
    table = pd.DataFrame(rows, columns=[*names, "size", "boundary", *RATE])
    return table.assign(**caveats(dict(sources.table("people").iloc[0])))
