"""The catalogue of figures, in the order of the pages' sections.

A new figure is one file in report/figures, with a function `draw`, and one `Part` here.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

EXAMPLES = {  # what a figure may read besides tables: single eyes and traces, by study
    "lensless": ["forward_model", "reconstruction", "gaze_split", "psfs"],
    "streams": ["segment"],
}


@dataclass(frozen=True)
class Part:
    """A heading of the page, with a figure, a table or both."""

    heading: str
    figure: str | None = None
    caption: str = ""
    table: str | None = None
    folded: bool = True  # its table is shown only on request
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
    question: str = "Can someone tell whose eyes these are?"  # the title of a page that it opens

    @property
    def figures(self) -> dict[str, Part]:
        return {part.figure: part for part in self.parts if part.figure}

    @property
    def notes(self) -> str | None:
        """The table that holds its notes."""
        return next((name for name in self.tables.split() if name.endswith("notes")), None)


def _both(heading: str, name: str, caption: str) -> Part:
    return Part(heading, name, caption, name)


PUBLISHED = _both(
    "Beside the paper",
    "published",
    "The published figures are no target. Theirs vary over seeds alone, and ours over people.",
)
OBSERVED = Part(
    "A longer look",
    "observed",
    "How often the best attack names the right person, as it sees more of them at once. Bands are "
    "95% intervals over people. Attackers that study a whole window run only at the windows that "
    "were asked for, so the other points may be too low.",
    reads="curves",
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
            "What hides whose eyes these are, and at what price?",
        )
        for study, title in [
            ("lensless", "A lensless eye camera"),
            ("streams", "Gaze recordings"),
        ]
    },
    "lensless": Chapter(
        "A lensless eye camera",
        "lensless",
        [
            Part(
                "The rate at each boundary",
                "ladder",
                "How often an attacker who has enrolled every gallery person names the right one "
                "from a single frame. A bar is the highest attack, and names the attacker that "
                "reached it. The papers call this picture the ladder.",
                "ladder",
                reads="leakage people",
            ),
            OBSERVED,
            Part("The paper's probe", table="probes"),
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
                "How the camera is simulated",
                "forward_model",
                "How a crop becomes a measurement. Examples are a seeded draw from the gallery.",
                reads="forward_model",
            ),
            Part(
                "The eye can be recovered",
                "reconstruction",
                "A lensless sensor records a blur, from which an attacker gets the eye back. The "
                "learned inverse never saw these people. Each row has one scale.",
                "recovery",
                reads="reconstruction forward_model",
            ),
            Part(
                "Releasing a coarse token (GazeSplit)",
                "gaze_split",
                "Gaze is a released token's centre plus a residual that stays on the device.",
                reads="gaze_split forward_model",
            ),
            Part("Training", "training", "No encoder sees an identity label or a gallery frame."),
            Part("Data", table="people", folded=False),
            Part("What the attackers were given", table="threat"),
            Part("Checks on the attacks", table="checks"),
            Part("Every attack", table="leakage"),
            Part("What made this page", table="provenance"),
        ],
        tables="leakage curves equivalence utility recovery provenance training people notes",
        typeset="ladder probes leakage equivalence utility recovery people",
    ),
    "streams": Chapter(
        "Gaze recordings",
        "streams",
        [
            Part(
                "The rate at each boundary",
                "ladder",
                "How often an attacker who has enrolled everyone names the right person from one "
                "segment. A bar is the highest rate of all the attackers, on the surface or on "
                "what can be worked out from it. A rotated protocol evaluates every segment in "
                "turn.",
                "ladder",
                reads="leakage people",
            ),
            OBSERVED,
            Part("The paper's attacker", table="probes"),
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
            Part("Data", table="people", folded=False),
            Part("Model sizes", table="parameters"),
            Part("What the attackers were given", table="threat"),
            Part("Checks on the attacks", table="checks"),
            Part("Every attack", table="leakage"),
            Part("What made this page", table="provenance"),
        ],
        tables="provenance cleaning leakage curves utility equivalence people notes "
        "training parameters",
        typeset="ladder probes leakage equivalence utility parameters people",
    ),
    "controls": Chapter(
        "A lensless eye camera: controls",
        "lensless",
        [
            _both(
                "Surfaces and boundaries",
                "surfaces",
                "Each surface is shown alone to the same attackers. L7 has the highest rate from "
                "the longest tiles.",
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
        "A lensless eye camera: your variants",
        "lensless",
        [
            _both("Beside the main run", "variants", "The attackers learn afresh in each variant."),
            Part(
                "The optics compared",
                "psfs",
                "Each point-spread function (PSF), on a square-root scale. Gaze is read from its "
                "measurements by ridge regression, and the rate is the highest attack on them.",
                reads="psfs variants people",
            ),
        ],
        tables="variants variants_notes people",
        typeset="variants",
    ),
    "streams_variants": Chapter(
        "Gaze recordings: your variants",
        "streams",
        [_both("Beside the main run", "variants", "The attackers learn afresh in each variant.")],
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
                reads="leakage verdict curves",
            ),
            OBSERVED,
            Part(
                "What leaks",
                "columns",
                "The most telling come first. Two columns that say the same each give much alone, "
                "and little is lost without either.",
                "columns",
                reads="columns",
            ),
            Part(
                "Traits",
                "attributes",
                "Each attacker learns the trait from four fifths of the people, and is tested on "
                "the rest.",
                "attributes",
                reads="attributes",
            ),
            Part(
                "A larger population: a projection",
                "projection",
                "The projection rests on where the right person ranks in this gallery. Its band "
                "is a 95% interval over people that also holds two shapes for the rarest "
                "confusions.",
                reads="curves verdict",
            ),
            Part(
                "More guesses, fewer people, and who is exposed",
                "curves",
                "By the attacker that does best, with 95% intervals over people. Smaller "
                "galleries are drawn from its scores on the whole one. One person's rate rests on "
                "few samples, so the highest is likely too high; curves.csv names them.",
                reads="curves verdict",
            ),
            Part("Checks on the attacks", table="checks"),
            Part("What the attackers were given", table="threat"),
            Part("Every attack", table="leakage"),
            Part("What made this page", table="provenance"),
        ],
    ),
    "comparison": Chapter(
        "The comparison",
        "",
        [
            Part(
                "Old against new",
                "comparison",
                "Lines are 95% intervals over people. The two rates' intervals may overlap "
                "although the change is clear, because the change compares each person with "
                "themselves.",
                "comparison",
                reads="comparison",
            ),
            Part("What made this page", table="provenance"),
        ],
        question="Does the new release give away more about who people are?",
    ),
    "protect": Chapter(
        "The filter",
        "",
        [
            replace(
                OBSERVED,
                heading="The risk before and after",
                caption=f"{OBSERVED.caption} The bands do not allow for the choice among filters, "
                "so the verdict's interval may reach higher. Rely on the verdict's.",
            ),
            Part("The cost", table="costs", folded=False),
            Part(
                "The frontier",
                "filters",
                "Lower left is better. Coloured points are by one fast attacker, which screens the "
                "settings. The star is the verdict's rate, with its 95% interval.",
                "frontier",
                reads="frontier verdict curves leakage",
            ),
            Part(
                "A few seconds of gaze",
                "trace",
                "The unfiltered line is one person's real gaze. The filtered line was made with "
                "another key than the recordings were.",
                reads="trace",
            ),
            Part("Every attack on the filtered recordings", table="leakage"),
            Part("What made this page", table="provenance"),
        ],
        question="Does this filter hide whose gaze it is?",
    ),
    "streams_published": Chapter(
        "Gaze recordings", "streams", [PUBLISHED], "leakage people published", "published"
    ),
}
