"""What a reader of the results must be told: what was skipped or left out, and why."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from gazeleak.audit.checks import FOUND

COLUMNS = ["kind", "surfaces", "protocols", "text"]
UNEQUAL = 2
UNEQUAL_PEOPLE = (
    f"Some people have over {UNEQUAL} times the samples of others. Chance is therefore the largest "
    "person's share, and the metric balanced weighs all alike."
)


def notes_table(about_data: Iterable[str], attacks: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """A row per distinct message, from notes on the data and the metadata of stored attacks."""
    found: dict[tuple[str, str], list[Mapping[str, Any]]] = {}
    for attack in attacks:
        for message in _messages(attack):
            found.setdefault(message, []).append(attack)

    def listed(key: str, affected: Iterable[Mapping[str, Any]]) -> str:
        return " ".join(dict.fromkeys(_name(key, attack) for attack in affected))

    rows = [["note", "", "", text] for text in about_data]
    for (kind, text), affected in found.items():
        rows.append([kind, listed("surface", affected), listed("protocol", affected), text])
    return pd.DataFrame(rows, columns=COLUMNS)


def _name(key: str, attack: Mapping[str, Any]) -> str:
    window = attack.get("window", 1)
    return f"{attack[key]}(T={window})" if key == "protocol" and window > 1 else str(attack[key])


def _messages(attack: Mapping[str, Any]) -> list[tuple[str, str]]:
    if reason := attack.get("reason"):
        return [("skipped", f"{reason[0].upper()}{reason[1:]}.")]
    texts = [*filter(None, [attack.get("note")]), *attack.get("notes", [])]
    messages = [("note", text) for text in texts]
    for window in attack.get("windows", []):
        messages += [("note", text) for text in window.get("window_notes", [])]
        if reason := window.get("reason"):
            messages.append(("skipped", f"The window of {window['asked']} is left out: {reason}."))
    if absent := attack["n_gallery"] - len(attack["classes"]):
        text = f"{absent} of {attack['n_gallery']} gallery people lack the samples to take part."
        messages.append(("note", text))
    shares = attack.get("prior", [1])
    if max(shares) > UNEQUAL * min(shares):
        messages.append(("note", UNEQUAL_PEOPLE))
    if copies := attack.get("copies"):
        messages.append(
            ("note", f"{copies} evaluation samples equal an enrolled one, which raises rates.")
        )
    # The probes may miss a signal that the panel finds, and verdicts rest on the panel.
    if attack.get("found", 1) < FOUND:
        messages.append(
            ("note", "No attacker found a planted signal, so a low rate shows nothing.")
        )
    return messages
