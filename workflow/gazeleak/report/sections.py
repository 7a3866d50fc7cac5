"""How each section of the catalogue sums up, shows its tables, and words its findings."""

from collections.abc import Callable, Iterable

from gazeleak.report import answers, displays, findings, protection, summaries
from gazeleak.report.control_displays import CONTROLS
from gazeleak.report.defence_displays import choice_findings, choices, defences
from gazeleak.report.sources import Sources
from gazeleak.report.verdicts import protocol_findings, verdict_of, verdict_text
from gazeleak.report.wording import Findings

Finder = Callable[[Sources], Iterable[tuple[str, str]]]

DISPLAYS = displays.SHARED | CONTROLS | {"defences": defences, "defences_choice": choices}
DISPLAYS |= {
    show.__name__: show for show in (answers.columns, answers.attributes, answers.comparison)
}
DISPLAYS |= {"costs": protection.costs, "frontier": protection.settings}
UTILITY = {"lensless": displays.gaze_error, "streams": displays.action_accuracy}  # by section
# The table that a display reads, if not the one of its own name.
READ = {"costs": "frontier", **dict.fromkeys(["ladder", "probes", "threat", "checks"], "leakage")}
DEFENCES = ["lensless_defences", "streams_defences"]

SUMMARIES: dict[str, Callable[[Sources], summaries.Summary]] = {
    **dict.fromkeys(["lensless", "streams"], summaries.of_study),
    **dict.fromkeys(DEFENCES, summaries.of_defences),
    **dict.fromkeys(["variants", "streams_variants"], summaries.of_variants),
    "controls": summaries.of_controls,
    "table": summaries.of_audit,
    "comparison": summaries.of_comparison,
    "protect": summaries.of_filter,
}
STUDY: dict[str, Finder] = {
    "ladder": lambda sources: findings.identification(sources.table("leakage")),
    "observed": lambda sources: findings.longer_look(sources.table("curves")),
}
# By section, and then by the figure or table that the findings stand beside.
FINDINGS: dict[str, dict[str, Finder]] = {
    "lensless": {
        **STUDY,
        "privacy_utility": lambda sources: findings.gaze_quality(sources.table("utility")),
        "recovery": lambda sources: findings.recovered(sources.table("recovery")),
    },
    "streams": {
        **STUDY,
        "utility": lambda sources: findings.action_quality(sources.table("utility")),
    },
    **{section: {"defences_choice": choice_findings} for section in DEFENCES},
    "table": {
        "verdict": lambda sources: [("Verdict", verdict_text(verdict_of(sources)))],
        "strongest": protocol_findings,
        "observed": answers.longer_findings,
        "curves": answers.verification_findings,
        "projection": answers.projection_findings,
        "columns": answers.column_findings,
        "attributes": answers.trait_findings,
    },
    "comparison": {
        "verdict": lambda s: [("Verdict", answers.comparison_text(s.table("comparison")))],
        "comparison": answers.comparison_findings,
    },
    "protect": {
        "verdict": protection.verdict_findings,
        "observed": protection.filter_findings,
        "costs": lambda sources: [("The cost", protection.cost_text(verdict_of(sources)))],
        "filters": protection.choice_findings,
    },
}


def source_of(name: str) -> str:
    return READ.get(name, name)


def display(section: str, name: str, sources: Sources) -> displays.Display:
    show = UTILITY[section] if name == "utility" else DISPLAYS[name]
    return show(sources.table(source_of(name)))


def findings_of(section: str, sources: Sources, beside: Iterable[str | None] = ()) -> Findings:
    """A section's findings: all of them, or only those `beside` some figures and tables."""
    finders, wanted = FINDINGS.get(section, {}), set(beside)
    named = (find for name, find in finders.items() if name in wanted or not wanted)
    return [finding for find in named for finding in find(sources)]
