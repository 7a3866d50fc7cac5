"""The verdict on a budget: the highest top-1 that a surface may allow any attacker."""

from base64 import b64decode
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from gazeleak.audit.checks import FOUND
from gazeleak.audit.statistics.highest import Highest, Rate, highest
from gazeleak.config.protocols import fixed, is_rotated
from gazeleak.config.schema.audit import Statistics
from gazeleak.config.windows import Window
from gazeleak.io.errors import bad_input

MOST_PEOPLE = 2048
MOST_UNCOVERED = 0.25  # of the people, or of the samples
WORST_LAST = ["under", "undecided", "over"]


@dataclass(frozen=True)
class Verdict:
    """The highest top-1 under the protocol that leaks most, and its 95% interval.

    `attacker` is the one that reached it. `outcome` is `under`, `over` or `undecided`, or None
    without a budget.
    """

    protocol: str
    window: int
    attacker: str
    n_people: int
    chance: float
    value: float
    low: float
    high: float
    budget: float | None = None
    outcome: str | None = None
    people_needed: int | None = None  # to decide, if they were like these; None if out of reach
    doubt: str = ""  # why the interval does not settle it


def compare(low: float, high: float, budget: float) -> str:
    return "under" if high < budget else "over" if low > budget else "undecided"


def check_budget(budget: float, chance: float, place: str) -> None:
    if not chance + 1e-12 < budget < 1:
        cause = f"a budget of {budget:g} is not between chance, which is {chance:.4g}, and 1"
        raise bad_input(place, cause, "Give a fraction that a blind guess does not already reach")


def check_judgeable(panels: Mapping[str, Mapping[str, Any]], window: Window, place: str) -> None:
    """`panels` is the panel's metadata by protocol. A verdict may not pass over a lost window."""
    reasons: dict[str, str] = {}
    lost, is_judged = {}, False
    for protocol, about in panels.items():
        asked = [each for each in about.get("windows", []) if each["asked"] == window]
        if reason := about.get("reason") or asked[0].get("reason"):
            reasons.setdefault(fixed(protocol), reason)
            if asked and not is_rotated(protocol):
                lost[protocol] = reason
        else:
            is_judged |= is_rotated(protocol)
    if lost or not is_judged:
        listed = "; ".join(f"under {name}, {why}" for name, why in (lost or reasons).items())
        cure = "Add people or samples" if window == 1 else "Shorten the window, or name a protocol"
        raise bad_input(place, f"it cannot be judged: {listed}", cure)


def judge(
    rates: Sequence[Rate],
    budget: float | None,
    settings: Statistics,
    options: str = "budget.",
    chosen_from: int = 1,
) -> Verdict:
    """From every attack on one surface at one window, under each protocol that is judged.

    The rotated protocols decide. A fixed one can only withhold a pass. In a doubt, `options` goes
    before the words `protocol` and `window`, to name what the user can change. `chosen_from`
    counts the settings among which this one was chosen on these same people.
    """
    by_protocol: dict[str, list[Rate]] = {}
    for rate in rates:
        if is_rotated(rate.about["protocol"]):
            by_protocol.setdefault(rate.about["protocol"], []).append(rate)
    tops = [highest(own, settings, chosen_from) for own in by_protocol.values()]
    verdict, top = max(
        ((_verdict(top, budget), top) for top in tops),
        key=lambda pair: (WORST_LAST.index(pair[0].outcome or "under"), round(pair[0].value, 7)),
    )
    if budget is None or verdict.outcome == "over" or verdict.doubt:
        return verdict
    lacking = next(uncovered([each.best.about for each in tops], options), "")
    if verdict.outcome == "undecided":
        needed = None if lacking else people_needed(top, budget, settings)
        return replace(verdict, people_needed=needed, doubt=lacking)
    doubt = lacking or next(_doubts(rates, budget, settings), "")
    return replace(verdict, outcome="undecided", doubt=doubt) if doubt else verdict


def people_needed(top: Highest, budget: float, settings: Statistics) -> int | None:
    """The fewest people, spread as these are, whose interval would leave the budget outside."""
    people, quick = (
        top.best.people.sort_values("value"),
        settings.model_copy(update={"draws": 2000}),
    )
    shares = people["weight"].cumsum() / people["weight"].sum()

    def decides(count: int) -> bool:
        like = people["value"].to_numpy()[np.searchsorted(shares, (np.arange(count) + 0.5) / count)]
        more = pd.DataFrame({"value": like + (top.best.value - like.mean()), "weight": 1.0})
        return (
            compare(*Rate({}, more).interval(quick, top.tried, top.chosen_from), budget)
            != "undecided"
        )

    too_few, enough = len(people), max(MOST_PEOPLE, 2 * len(people))
    if not decides(enough):
        return None
    while enough - too_few > 1:
        middle = min(2 * too_few, (too_few + enough) // 2)
        too_few, enough = (too_few, middle) if decides(middle) else (middle, enough)
    return enough


def _verdict(top: Highest, budget: float | None) -> Verdict:
    best, about = top.best, top.best.about
    key = about["protocol"], about["window"], best.name, len(best.people), about["chance"]
    verdict = Verdict(*key, best.value, top.low, top.high, budget)
    if budget is None:
        return verdict
    if budget <= about["chance"] + 1e-12:
        doubt = "so few people take part that chance reaches the budget"
        return replace(verdict, outcome="undecided", doubt=doubt)
    return replace(verdict, outcome=compare(top.low, top.high, budget))


def uncovered(protocols: Sequence[Mapping[str, Any]], options: str) -> Iterator[str]:
    """A pass must cover the data that it was given."""
    flags = [np.frombuffer(b64decode(about["covered_samples"]), np.uint8) for about in protocols]
    samples = int(np.bitwise_count(np.bitwise_or.reduce(flags)).sum())
    people = len({code for about in protocols for code in about["covered_people"]})
    about = protocols[0]
    cures = [f"shorten {options}window"] * (about["window"] > 1)
    cures += [f"judge under more protocols (see {options}protocol)", "give everyone more samples"]
    for what, count, total in (
        ("people", people, about["n_present"]),
        ("samples", samples, about["n_samples"]),
    ):
        if total - count > MOST_UNCOVERED * total:
            yield (
                f"{total - count:,} of the {total:,} {what} are evaluated under no judged "
                f"protocol; to cover them, {', or '.join(cures)}"
            )


def _doubts(rates: Sequence[Rate], budget: float, settings: Statistics) -> Iterator[str]:
    """Reasons not to pass, although every interval of the rotated protocols is under the budget."""
    rotated = [rate for rate in rates if is_rotated(rate.about["protocol"])]
    for rate in rotated:
        if rate.about.get("found", 1) < FOUND:
            yield "no attacker found the planted signal; give everyone more samples"
        yield from filter(None, [rate.about.get("doubt")])
    for rate in sorted(rotated, key=lambda rate: -rate.people["value"].mean())[:1]:
        if (balanced := rate.people["value"].mean()) >= budget:
            yield (
                f"the attacker {rate.name} reaches {balanced:.1%} if every person counts alike, "
                "however many samples they have; give everyone about as many"
            )
    for rate in sorted(rates, key=lambda rate: -rate.value):
        split = f"under the single split of {rate.about['protocol']}"
        if rate.value >= budget > rate.about["chance"]:
            yield f"the attacker {rate.name} reached {rate.value:.1%} {split}"
        elif rate.about["attacker"] == "supcon" and rate.interval(settings)[1] >= budget:
            yield f"the interval of {rate.name} reaches the budget {split}"
