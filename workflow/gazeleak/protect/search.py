"""Try filters on recordings: screen each one, and set the whole panel on those that matter."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from joblib import delayed

from gazeleak.audit.statistics.highest import Rate
from gazeleak.config.filters import Chain, parse_chain
from gazeleak.config.surfaces import LOGGED
from gazeleak.config.windows import Window
from gazeleak.protect.attacking import DENOISED, Attacked, Attackers, denoised
from gazeleak.protect.choosing import Setting
from gazeleak.protect.costs import costs_of
from gazeleak.protect.families import MARGIN, Family, fitted
from gazeleak.protect.logs import Logs
from gazeleak.protect.workspace import Finished
from gazeleak.questions.subjects import rates_of
from gazeleak.table.recordings import with_others, workers_for

RESCALINGS = 3  # a setting that costs more on all the samples than on a few is weakened so often


@dataclass(frozen=True)
class Candidate:
    """A filter as the user gave it, or a family and the mean error at which to try it."""

    name: str
    given: Chain | Family
    error: float = 0.0


@dataclass(frozen=True)
class Search:
    logs: Logs
    background: Logs | None
    attackers: Attackers
    key: bytes
    max_delay: float | None
    finished: Finished
    say: Callable[[str], None]

    def screen(self, candidates: Sequence[Candidate]) -> Iterator[Setting]:
        """A family that has no setting at its error is left out, and so is a setting's twin."""
        names = [(repr(each), self.max_delay) for each in candidates]
        stored = [self.finished.load(*name) for name in names]
        waiting = [each for each, done in zip(candidates, stored, strict=True) if not done]
        tasks = (
            delayed(_screen)(c, self.logs, self.attackers, self.key, self.max_delay)
            for c in waiting
        )
        fresh, seen = iter(workers_for(self.logs.index)(tasks)), set()
        for number, (each, name, done) in enumerate(zip(candidates, names, stored, strict=True), 1):
            about, attacked = done or next(fresh)
            if not done:
                self.finished.save(about, attacked, *name)
            start = f"  {number} of {len(candidates)}{' (done before)' if done else ''}"
            if not about or about["filter"] in seen:
                self.say(f"{start}: {each.name} has no further setting at {each.error:g} degrees")
                continue
            seen.add(about["filter"])
            rates = (_rates(attacked, window) for window in (self.attackers.options.window, 1))
            setting = Setting(each.name, parse_chain(about["filter"]), about["costs"], *rates)
            rate, error = max(r.value for r in setting.rates), setting.costs["mean_error"]
            self.say(f"{start}: {rate:.0%} named at {error:.2f} degrees by {setting.chain}")
            yield setting
        next(fresh, None)

    def attack(self, chain: Chain) -> Attacked:
        """With the whole panel. The code of a user's own attackers may have changed since."""
        name = "panel", str(chain)
        if not self.attackers.options.attackers and (done := self.finished.load(*name)):
            return done[1]
        self.say(f"Setting every attacker on the recordings, with the filter {chain} ...")
        sides = [self.logs, *filter(None, [self.background])]
        clean, others = with_others(*(side.index for side in sides)), {}
        attacked: Attacked = {}
        if chain.stages:
            filtered = [side.filtered(chain, self.key) for side in sides]
            others[LOGGED] = with_others(*(side.index for side in filtered))
            others[DENOISED] = with_others(*map(denoised, filtered, sides))
        for part in self.attackers.with_panel(clean, others):
            self.say(f"  done: {', '.join(part)}")
            attacked |= part
        self.finished.save({}, attacked, *name)
        return attacked


def _screen(
    candidate: Candidate, logs: Logs, attackers: Attackers, key: bytes, max_delay: float | None
) -> tuple[dict[str, Any], Attacked]:
    given, aim = candidate.given, candidate.error
    for _ in range(RESCALINGS):
        chain = given if isinstance(given, Chain) else fitted(given, logs, aim, max_delay, key)
        if chain is None:
            break
        filtered = logs.filtered(chain, key)
        costs = costs_of(logs, filtered, attackers.config) | {"delay": chain.delay(logs.rate)}
        if chain is given or costs["mean_error"] <= candidate.error:
            attacked = attackers.screen(filtered.index, denoised(filtered, logs))
            return {"filter": str(chain), "costs": costs}, attacked
        aim *= MARGIN * candidate.error / costs["mean_error"]
    return {}, {}


def _rates(attacked: Attacked, window: Window) -> list[Rate]:
    return [rate for name in attacked[LOGGED] for rate in rates_of(attacked, name, window)]
