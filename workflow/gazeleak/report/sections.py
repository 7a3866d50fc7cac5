"""How each section of the catalogue shows its tables, and words its findings."""

from collections.abc import Callable

import pandas as pd

from gazeleak.report import displays, findings
from gazeleak.report.control_displays import CONTROLS
from gazeleak.report.defence_displays import choice_findings, choices, defences
from gazeleak.report.sources import Sources
from gazeleak.report.verdicts import verdict_findings

Findings = list[tuple[str, str]]

DISPLAYS = displays.SHARED | CONTROLS | {"defences": defences, "defences_choice": choices}
UTILITY = {"lensless": displays.gaze_error, "streams": displays.action_accuracy}  # by section
OF_LEAKAGE = {"ladder", "probes", "threat", "checks"}  # any other reads the table of its own name


def display(section: str, name: str, sources: Sources) -> displays.Display:
    show = UTILITY[section] if name == "utility" else DISPLAYS[name]
    return show(sources.table("leakage" if name in OF_LEAKAGE else name))


def _main_findings(utility: Callable[[pd.DataFrame], Findings]) -> Callable[[Sources], Findings]:
    return lambda sources: [
        *findings.identification(sources.table("leakage")),
        *findings.boundaries(sources.table("leakage")),
        *utility(sources.table("utility")),
    ]


FINDINGS: dict[str, Callable[[Sources], Findings]] = {
    "lensless": _main_findings(findings.gaze_quality),
    "streams": _main_findings(findings.action_quality),
    **dict.fromkeys(["lensless_defences", "streams_defences"], choice_findings),
    "table": lambda sources: verdict_findings(
        sources.table("verdict").to_dict("records")[0], sources.table("leakage")
    ),
}
