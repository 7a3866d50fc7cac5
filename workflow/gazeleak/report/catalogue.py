"""The catalogue of figures, in the order of the pages' sections.

A new figure is one file in report/figures, with a function `draw`, and one `Part` here.
"""

from collections.abc import Sequence
from dataclasses import dataclass

EXAMPLES = {  # what a figure may read besides tables: single eyes and traces, by study
    "lensless": ["forward_model", "reconstruction", "gaze_split"],
    "streams": ["segment"],
}


@dataclass(frozen=True)
class Part:
    """A heading of the page, with a figure, a table or both."""

    heading: str
    figure: str | None = None
    caption: str = ""
    table: str | None = None
    folded: bool = False
    reads: str = ""  # the figure's tables and examples, if not its own table and `people`

    @property
    def sources(self) -> list[str]:
        return (self.reads or f"{self.figure} people").split()


@dataclass(frozen=True)
class Chapter:
    """A section of a page. It needs the CSV `tables`, and has LaTeX tables named in `typeset`."""

    title: str
    study: str
    parts: Sequence[Part]
    tables: str = "notes"
    typeset: str = ""

    @property
    def figures(self) -> dict[str, Part]:
        return {part.figure: part for part in self.parts if part.figure}

    @property
    def notes(self) -> str | None:
        """The table that holds its notes."""
        return next((name for name in self.tables.split() if name.endswith("notes")), None)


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
        reads="defences defences_choice people",
    ),
    Part("The choice for the budget", table="defences_choice"),
]
SECTIONS = {
    **{
        f"{study}_defences": Chapter(
            f"{title}: defences",
            study,
            DEFENCE_PARTS,
            "defences defences_choice defences_notes people",
            "defences defences_choice",
        )
        for study, title in [
            ("lensless", "Lensless gaze pipeline"),
            ("streams", "Gaze representations"),
        ]
    },
    "lensless": Chapter(
        "Lensless gaze pipeline",
        "lensless",
        [
            Part(
                "The ladder",
                "ladder",
                "How often an attacker who has enrolled every gallery person names the right one "
                "from a single frame. A bar is the highest rate of all the attackers. A rotated "
                "protocol evaluates every recording or session in turn.",
                "ladder",
                reads="leakage people",
            ),
            Part("The paper's probe", table="probes", folded=True),
            Part("Crop against lensless measurement", table="equivalence"),
            Part(
                "Identification against gaze error",
                "privacy_utility",
                "Lower is better on both axes. Lines are 95% intervals over people, and both axes "
                "use the protocol's evaluation frames.",
                "utility",
                reads="leakage utility people",
            ),
            Part(
                "The forward model",
                "forward_model",
                "How a crop becomes a measurement. Examples are a seeded draw from the gallery.",
                reads="forward_model",
            ),
            Part(
                "With the PSF",
                "reconstruction",
                "What an attacker who knows the PSF sees. Each row has one scale.",
                reads="reconstruction forward_model",
            ),
            Part(
                "GazeSplit",
                "gaze_split",
                "Gaze is a released token's centre plus a residual that stays on the device.",
                reads="gaze_split forward_model",
            ),
            Part("Training", "training", "No encoder sees an identity label or a gallery frame."),
            Part("Data", table="people"),
            Part("Threat model", table="threat"),
            Part("Checks", table="checks"),
            Part("Every attack", table="leakage", folded=True),
            Part("Provenance", table="provenance"),
        ],
        tables="leakage equivalence utility provenance training people notes",
        typeset="ladder probes leakage equivalence utility people",
    ),
    "streams": Chapter(
        "Gaze representations",
        "streams",
        [
            Part(
                "The ladder",
                "ladder",
                "How often an attacker who has enrolled everyone names the right person from one "
                "segment. A bar is the highest rate of all the attackers, on the surface or on "
                "what can be worked out from it. A rotated protocol evaluates every segment in "
                "turn.",
                "ladder",
                reads="leakage people",
            ),
            Part("The paper's attacker", table="probes", folded=True),
            Part("Action recognition", "utility", "Higher is better.", "utility"),
            Part("Re-identification", "privacy", "Lower is better.", reads="leakage people"),
            Part(
                "The trade-off",
                "tradeoff",
                "Lower right is better. Lines are 95% intervals over people. The table is the "
                "paper's comparison, by the SupCon encoder alone; check it against the probes.",
                "equivalence",
                reads="leakage utility people",
            ),
            Part(
                "One segment, three ways",
                "representations",
                "A seeded draw. Gaps in the raw signal are blinks or lost tracking.",
                reads="segment",
            ),
            Part("Data", table="people"),
            Part("Model sizes", table="parameters", folded=True),
            Part("Threat model", table="threat"),
            Part("Checks", table="checks"),
            Part("Every attack", table="leakage", folded=True),
            Part("Provenance", table="provenance"),
        ],
        tables="provenance cleaning leakage utility equivalence people notes training parameters",
        typeset="ladder probes leakage equivalence utility parameters people",
    ),
    "controls": Chapter(
        "Lensless gaze pipeline: controls",
        "lensless",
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
                reads="det verification people",
            ),
            _both(
                "Repeated release",
                "tiles",
                "The earlier tiles enrol and the later are evaluated; no frame is in two.",
            ),
            Part("Calibration on the device", table="calibration"),
            PUBLISHED,
        ],
        tables="controls cues resnet protocols attackers tiles optics gspl_seeds verification det "
        "tokens calibration threat_model surfaces controls_notes people equivalence utility "
        "published",
        typeset="threat_model surfaces cues resnet protocols attackers optics tiles published "
        "gspl_seeds tokens verification calibration",
    ),
    "variants": Chapter(
        "Lensless gaze pipeline: your variants",
        "lensless",
        [_both("Beside the main run", "variants", "Each is enrolled anew.", folded=False)],
        tables="variants variants_notes people",
        typeset="variants",
    ),
    "table": Chapter(
        "The audit",
        "",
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
    ),
    "streams_published": Chapter(
        "Gaze representations", "streams", [PUBLISHED], "leakage people published", "published"
    ),
}
