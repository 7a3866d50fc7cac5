"""What every audit shows beside its rates: its threat model, checks and provenance."""

import pandas as pd

from gazeleak.config.attackers import DERIVED, HIGHEST, STRONGEST, attacker_info
from gazeleak.report.displays import Display, Shown, leakage
from gazeleak.report.wording import attacker_label, judged, main_rows, percent, sharing


def threat(table: pd.DataFrame) -> Display:
    rows = [["Attacker", "holds labelled samples of everyone, and sees one surface at a time"]]
    for protocol, attacks in judged(main_rows(table)).groupby("protocol", sort=False):
        first = attacks.iloc[0]
        counts = (
            f"{first['n_enrolled']:,.0f} enrolled at a time and {first['n_evaluated']:,} evaluated"
        )
        rows.append([str(protocol), f"{first['n_people']} people; {counts}; {sharing(attacks)}"])
    names = table["attacker"].unique()
    tried = [n for n in names if n not in (STRONGEST, HIGHEST) and not n.startswith(DERIVED)]
    rows.append(["Tried", ", ".join(map(attacker_label, tried))])
    if adaptive := [attacker_label(name) for name in tried if attacker_info(name).adaptive]:
        rows.append(["Unlabelled samples", f"studied together by the {' and the '.join(adaptive)}"])
    return Display("Who attacks, and with what.", ["Parameter", "Assumption"], [("", rows)], 2)


def checks(table: pd.DataFrame) -> Display:
    checked = judged(main_rows(table)).dropna(subset="copies")
    found = checked.groupby(["protocol", "surface"], sort=False)[["copies", "planted"]].max()
    rows = [
        [str(protocol), f"{worst['copies'].max():,.0f}", percent(worst["planted"].min())]
        for protocol, worst in found.groupby("protocol", sort=False)
    ]
    return Display(
        "Both are for the worst surface. Copies are evaluation samples that equal an enrolled one, "
        "which raises a rate. The "
        "planted signal sets every person plainly apart; attackers that miss it prove nothing.",
        ["Protocol", "Copies", "Planted signal found (%)"],
        [("", rows)],
    )


def provenance(table: pd.DataFrame) -> Display:
    rows = table[["item", "text"]].to_numpy().tolist()
    return Display("What made this page.", ["Item", "Value"], [("", rows)], 2)


TABLE: Shown = {
    "leakage": ("leakage", leakage),
    "threat": ("leakage", threat),
    "checks": ("leakage", checks),
    "provenance": ("provenance", provenance),
}
