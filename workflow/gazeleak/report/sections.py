"""What each section of a page shows, and in which order."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd

from gazeleak.report import findings
from gazeleak.report.control_displays import CONTROLS
from gazeleak.report.defence_displays import DEFENCES, choice_findings
from gazeleak.report.displays import DISPLAYS, Shown
from gazeleak.report.sources import Sources
from gazeleak.report.table_displays import TABLE
from gazeleak.report.verdicts import verdict_findings


@dataclass(frozen=True)
class Part:
    """A heading of the page, with a figure, a table or both."""

    heading: str
    figure: str | None = None
    caption: str = ""
    table: str | None = None
    folded: bool = False


@dataclass(frozen=True)
class Section:
    title: str
    study: str
    displays: Shown
    parts: Sequence[Part]
    findings: Callable[[Sources], list[tuple[str, str]]] | None = None
    notes: str | None = None  # the table that holds them


def _main_findings(
    utility: Callable[[pd.DataFrame], list[tuple[str, str]]],
) -> Callable[[Sources], list[tuple[str, str]]]:
    return lambda sources: [
        *findings.identification(sources.table("leakage")),
        *findings.boundaries(sources.table("leakage")),
        *utility(sources.table("utility")),
    ]


def _both(heading: str, name: str, caption: str, folded: bool = True) -> Part:
    return Part(heading, name, caption, name, folded)


PUBLISHED = _both(
    "Beside the paper",
    "published",
    "The published figures are no target. Theirs vary over seeds alone, and ours over people.",
    folded=False,
)
DEFENCE_PARTS = [
    Part(
        "The frontier",
        "frontier",
        "Each line is one defence, from none through the strengths written beside it. A point is "
        "the highest rate of any attacker, enrolled on clean data or retrained on defended data, "
        "and its bar is a 95% interval over people that allows for all that were tried. No formal "
        "guarantee is claimed.",
        "defences",
    ),
    Part("The choice for the budget", table="defences_choice"),
]
SECTIONS = {
    **{
        f"{study}_defences": Section(
            f"{title}: defences", study, DEFENCES, DEFENCE_PARTS, choice_findings, "defences_notes"
        )
        for study, title in [
            ("lensless", "Lensless gaze pipeline"),
            ("streams", "Gaze representations"),
        ]
    },
    "lensless": Section(
        "Lensless gaze pipeline",
        "lensless",
        TABLE | DISPLAYS["lensless"],
        [
            Part(
                "The ladder",
                "ladder",
                "How often an attacker who has enrolled every gallery person names the right one "
                "from a single frame. A bar is the highest rate of all the attackers. A rotated "
                "protocol evaluates every recording or session in turn.",
                "ladder",
            ),
            Part("The paper's probe", table="probes", folded=True),
            Part("Crop against lensless measurement", table="equivalence"),
            Part(
                "Identification against gaze error",
                "privacy_utility",
                "Lower is better on both axes. Lines are 95% intervals over people, and both axes "
                "use the protocol's evaluation frames.",
                "utility",
            ),
            Part(
                "The forward model",
                "forward_model",
                "How a crop becomes a measurement. Examples are a seeded draw from the gallery.",
            ),
            Part(
                "With the PSF",
                "reconstruction",
                "What an attacker who knows the PSF sees. Each row has one scale.",
            ),
            Part(
                "GazeSplit",
                "gaze_split",
                "Gaze is a released token's centre plus a residual that stays on the device.",
            ),
            Part("Training", "training", "No encoder sees an identity label or a gallery frame."),
            Part("Data", table="people"),
            Part("Threat model", table="threat"),
            Part("Checks", table="checks"),
            Part("Every attack", table="leakage", folded=True),
            Part("Provenance", table="provenance"),
        ],
        _main_findings(findings.gaze_quality),
        "notes",
    ),
    "streams": Section(
        "Gaze representations",
        "streams",
        TABLE | DISPLAYS["streams"],
        [
            Part(
                "The ladder",
                "ladder",
                "How often an attacker who has enrolled everyone names the right person from one "
                "segment. A bar is the highest rate of all the attackers, on the surface or on "
                "what can be worked out from it. A rotated protocol evaluates every segment in "
                "turn.",
                "ladder",
            ),
            Part("The paper's attacker", table="probes", folded=True),
            Part("Action recognition", "utility", "Higher is better.", "utility"),
            Part("Re-identification", "privacy", "Lower is better."),
            Part(
                "The trade-off",
                "tradeoff",
                "Lower right is better. Lines are 95% intervals over people. The table is the "
                "paper's comparison, by the SupCon encoder alone; check it against the probes.",
                "equivalence",
            ),
            Part(
                "One segment, three ways",
                "representations",
                "A seeded draw. Gaps in the raw signal are blinks or lost tracking.",
            ),
            Part("Data", table="people"),
            Part("Model sizes", table="parameters", folded=True),
            Part("Threat model", table="threat"),
            Part("Checks", table="checks"),
            Part("Every attack", table="leakage", folded=True),
            Part("Provenance", table="provenance"),
        ],
        _main_findings(findings.action_quality),
        "notes",
    ),
    "controls": Section(
        "Lensless gaze pipeline: controls",
        "lensless",
        CONTROLS,
        [
            _both(
                "Surfaces and boundaries",
                "surfaces",
                "Each surface is shown alone to the same attackers. L7 has the highest rate from "
                "the longest tiles.",
                folded=False,
            ),
            Part("Threat model", table="threat_model"),
            _both(
                "Is it only how the crop was taken?",
                "cues",
                "The cues are the crop's centroid, spread, mean and variance. Only their linear "
                "effect is removed, so what remains is not thereby the eye's own.",
            ),
            _both("Is it the low resolution?", "resnet", "The network is frozen, from ImageNet."),
            _both(
                "Is it the split?",
                "protocols",
                "The table says what each protocol's enrolment and evaluation share.",
            ),
            _both("Is it the probe?", "attackers", "The order of surfaces can depend on it."),
            _both(
                "Is it this simulation?",
                "optics",
                "These test the simulation's stability, and say nothing of other hardware.",
            ),
            Part("Is it one training of GSPL?", table="gspl_seeds"),
            Part("Tokens", table="tokens"),
            Part(
                "Verification",
                "det",
                "Lower left means more leakage. It needs five gallery people or more.",
                "verification",
            ),
            _both(
                "Repeated release",
                "tiles",
                "The earlier tiles enrol and the later are evaluated; no frame is in two.",
            ),
            Part("Calibration on the device", table="calibration"),
            PUBLISHED,
        ],
        notes="controls_notes",
    ),
    "variants": Section(
        "Lensless gaze pipeline: your variants",
        "lensless",
        CONTROLS,
        [_both("Beside the main run", "variants", "Each is enrolled anew.", folded=False)],
        notes="variants_notes",
    ),
    "table": Section(
        "The audit",
        "",
        TABLE,
        [
            Part(
                "Attackers",
                "strongest",
                "How often each attacker names the right person. The interval of the highest "
                "attack allows for how many were tried.",
            ),
            Part(
                "More guesses, fewer people, and who is exposed",
                "curves",
                "By the attacker that does best, with 95% intervals over people. Smaller "
                "galleries are drawn from its scores on the whole one. One person's rate rests on "
                "few samples, so the highest is likely too high; curves.csv names them.",
            ),
            Part("Checks", table="checks"),
            Part("Threat model", table="threat"),
            Part("Every attack", table="leakage", folded=True),
            Part("Provenance", table="provenance"),
        ],
        lambda sources: verdict_findings(
            sources.table("verdict").to_dict("records")[0], sources.table("leakage")
        ),
        "notes",
    ),
    "streams_published": Section("Gaze representations", "streams", CONTROLS, [PUBLISHED]),
}
