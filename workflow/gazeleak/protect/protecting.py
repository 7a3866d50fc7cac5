"""From recordings to the filter that is shipped, with its verdict."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from gazeleak.audit.verdict import Verdict
from gazeleak.config.filters import LEARNED, NONE, Chain, learned_error, parse_chain
from gazeleak.config.home import PACKAGE
from gazeleak.config.protocols import fixed
from gazeleak.config.schema.root import Config
from gazeleak.io.checksums import digest, sha256
from gazeleak.io.errors import UnsupportedError, bad_input
from gazeleak.protect.attacking import Attackers
from gazeleak.protect.choosing import Choice, Setting, choose, most_hiding, worst
from gazeleak.protect.costs import COSTS
from gazeleak.protect.families import FAMILIES, Family
from gazeleak.protect.learning import learn, learned_family
from gazeleak.protect.logs import Logs
from gazeleak.protect.search import Candidate, Search
from gazeleak.protect.workspace import Finished
from gazeleak.table.auditing import ABOUT, Audit, Options
from gazeleak.table.recordings import conclude, lost_protocols, possible_protocols, with_others

USUAL_ERRORS = (0.5, 1.0, 2.0)  # degrees at which each family is tried, if no limit is given
FRONTIER = [
    *["filter", "family", "shipped", "within_limits", "attackers", "protocol", "window"],
    *["value", "low", "high", "chance", "single", "screened", "screened_single", *COSTS],
]


@dataclass(frozen=True)
class Wishes:
    """Without `filters`, the search tries its own. The limits are in degrees and in seconds."""

    filters: Sequence[str] = ()
    max_error: float | None = None
    max_delay: float | None = None
    whole_panel: bool = False

    def check(self, budget: float | None) -> None:
        for text in self.filters:
            if learned_error(text) is None:
                parse_chain(text)
        if budget is None and len(self.filters) != 1:
            cure = "Give --budget and --seconds to have one chosen, or one --filter to apply"
            raise bad_input("protect", "nothing says which filter to ship", cure)
        if self.max_error is not None and not 0 < self.max_error <= 90:
            raise bad_input("--max-error", "it is not an angle above 0", "Give degrees, such as 1")
        if self.max_delay is not None and not 0 <= self.max_delay <= 5:
            raise bad_input("--max-delay", "it is not from 0 to 5 seconds", "Write 70 ms as 0.07")

    def allow(self, setting: Setting) -> bool:
        limits = {"mean_error": self.max_error, "delay": self.max_delay}
        return all(most is None or setting.costs[cost] <= most for cost, most in limits.items())


@dataclass(frozen=True)
class Protection:
    """The shipped `filter`, as --filter takes it, its `costs`, and the audits around it.

    `frontier` has a row for each setting that was tried. The upper end of the verdict's interval
    allows for the filter being the luckiest of `chosen_from` settings.
    """

    filter: str
    costs: Mapping[str, float]
    before: Audit
    after: Audit
    frontier: pd.DataFrame
    chosen_from: int

    @property
    def verdict(self) -> Verdict:
        return self.after.verdict


def protect_logs(
    logs: Logs,
    background: Logs | None,
    config: Config,
    options: Options,
    wishes: Wishes,
    key: bytes,
    private: Path,
    say: Callable[[str], None],
) -> Protection:
    index = with_others(logs.index, background.index if background else None)
    lost = lost_protocols(index, config, options, "protect")
    usable = [
        name for name in possible_protocols(index, config, options) if fixed(name) not in lost
    ]
    attackers = Attackers(config, options, usable)
    if background:
        others = index.samples.loc[index.samples["role"] != "gallery", "person"]
        background = background.of_people(set(others)) if len(others) else None
    finished = Finished(private, _fingerprint(logs, background, attackers, key))
    search = Search(logs, background, attackers, key, wishes.max_delay, finished, say)

    candidates, notes = _candidates(search, wishes)
    say(f"Trying {len(candidates)} settings with one fast attacker ...")
    settings = list(search.screen(candidates))
    offered = settings[1:] if wishes.filters and not _names_none(wishes) else settings
    if not (allowed := list(filter(wishes.allow, offered))):
        cure = "Weaken it, or raise --max-error or --max-delay"
        raise bad_input("--filter", "no filter that is named stays within the limits", cure)
    index.notes.extend(notes)
    audits: dict[Setting, Audit] = {}

    def judged(choice: Choice) -> Audit:
        attacked = search.attack(choice.setting.chain)
        audits[choice.setting] = conclude(
            index, attacked, options, config, lost, choice.chosen_from
        )
        return audits[choice.setting]

    before = judged(Choice(settings[0], 1))
    for setting in settings[1:] if wishes.whole_panel else []:
        judged(Choice(setting, 1))
    choice = choose(allowed, options.budget, config.statistics)
    after, stronger = judged(choice), most_hiding(allowed, config.statistics)
    if after.verdict.outcome != "under" and stronger is not choice.setting:
        # The panel found more than the screen did. Whichever is shipped has now been chosen twice.
        second = judged(Choice(stronger, len(allowed))).verdict
        is_better = second.outcome == "under" or second.value < after.verdict.value
        choice = Choice(stronger if is_better else choice.setting, len(allowed))
        after = judged(choice)

    rows = [
        _row(each, audits.get(each), config)
        | {"shipped": _word(each is choice.setting), "within_limits": _word(wishes.allow(each))}
        for each in settings
    ]
    frontier = pd.DataFrame(rows, columns=FRONTIER).assign(**ABOUT)
    shipped = choice.setting
    return Protection(
        str(shipped.chain), shipped.costs, before, after, frontier, choice.chosen_from
    )


def _names_none(wishes: Wishes) -> bool:
    return any(
        learned_error(text) is None and not parse_chain(text).stages for text in wishes.filters
    )


def _candidates(search: Search, wishes: Wishes) -> tuple[list[Candidate], list[str]]:
    """No filter at all comes first. The notes say what was left out."""
    candidates, notes = [Candidate(NONE, Chain())], []
    for text in wishes.filters:
        if (error := learned_error(text)) is None:
            chain = parse_chain(text)
            candidates.append(Candidate("+".join(name for name, _ in chain.stages), chain))
            continue
        try:
            candidates.append(Candidate(LEARNED, _learned(search, error), error))
        except UnsupportedError as reason:
            cure = "Give other people's recordings with --background"
            raise bad_input(
                "--filter", f"'{LEARNED}' cannot be learned, since {reason}", cure
            ) from None
    if not wishes.filters:
        families, most = list(FAMILIES), wishes.max_error
        try:
            families.append(_learned(search, most or 1.0))
        except UnsupportedError as reason:
            notes.append(f"The learned filter is skipped, since {reason}.")
        errors = (most / 2, most) if most else USUAL_ERRORS
        candidates += [Candidate(each.name, each, error) for error in errors for each in families]
    return candidates, notes


def _learned(search: Search, error: float) -> Family:
    if search.background is None:
        raise UnsupportedError("there are no --background people outside the gallery")
    name = LEARNED, error, search.max_delay
    if done := search.finished.load(*name):
        return learned_family(done[0]["proportions"])
    search.say("Learning a filter against the fast attacker, on the background's people ...")
    proportions = learn(search.background, search.attackers, error, search.max_delay, search.say)
    search.finished.save({"proportions": proportions}, {}, *name)
    return learned_family(proportions)


def _fingerprint(logs: Logs, background: Logs | None, attackers: Attackers, key: bytes) -> str:
    """All that decides a setting's results. The budget and the limits only decide the choice."""
    data = [
        [side.index.samples.to_json(), [[f.session, f.recording] for f in side.files.values()]]
        for side in filter(None, [logs, background])
    ]
    settings = (
        attackers.config.model_dump(mode="json"),
        asdict(attackers.options) | {"budget": None},
    )
    return digest(
        [data, settings, key.hex(), [sha256(path) for path in sorted(PACKAGE.rglob("*.py"))]]
    )


def _row(setting: Setting, audit: Audit | None, config: Config) -> dict[str, Any]:
    """The figures are the panel's if it attacked this setting, and else the screen's."""
    top, single = (worst(rates, config.statistics) for rates in (setting.rates, setting.singles))
    row = {
        **{name: top.best.about[name] for name in ("protocol", "window", "chance")},
        **{"filter": str(setting.chain), "family": setting.family, "attackers": "screen"},
        **{"value": top.best.value, "low": top.low, "high": top.high, "single": single.best.value},
        **{"screened": top.best.value, "screened_single": single.best.value, **setting.costs},
    }
    if audit is None:
        return row
    one = audit.curves.query("curve == 'observed' and x == 1")["value"].max()
    return row | asdict(audit.verdict) | {"attackers": "panel", "single": one}


def _word(holds: bool) -> str:
    return "yes" if holds else "no"
