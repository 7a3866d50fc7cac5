"""The catalogue of attackers. A new attacker is one file in audit/attackers, and one entry here."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

PACKAGE = "gazeleak.audit.attackers"
OWN = re.compile(r"\w[\w.]*:\w+")  # module:function
HIGHEST, STRONGEST, FUSION = "highest", "strongest", "fusion"
DERIVED = "from_"  # before a surface's name: the highest attack on what can be worked out


@dataclass(frozen=True)
class AttackerInfo:
    """An attacker's name in words, and the `module:function` in PACKAGE that fits it.

    A `probe` is fitted on an `Enrolment`, and its scores can be stored sample by sample. The other
    two functions are fitted on a `Known`: of single `samples`, or of whole `windows`. An attacker's
    settings, if it has any, are the config's `attackers.<name>`.
    """

    label: str
    probe: str | None = None
    samples: str | None = None
    windows: str | None = None
    in_panel: bool = True  # else it runs only where a config or an option names it
    adaptive: bool = False  # it learns from the unlabelled evaluation samples too

    @property
    def modules(self) -> list[str]:
        addresses = filter(None, [self.probe, self.samples, self.windows])
        return [f"{PACKAGE}.{address.partition(':')[0]}" for address in addresses]


ATTACKERS = {
    "linear": AttackerInfo("linear probe", probe="linear:fit_linear"),
    "mlp": AttackerInfo("MLP probe", probe="mlp:fit_mlp"),
    "knn": AttackerInfo("nearest neighbours", probe="knn:fit_knn"),
    "whitened": AttackerInfo("whitened attacker", probe="whitened:fit_whitened"),
    "forest": AttackerInfo("forest", probe="forest:fit_forest"),
    "template": AttackerInfo("template matcher", probe="template:fit_templates", in_panel=False),
    "cosine": AttackerInfo("cosine matcher", samples="cosine:fit_cosine"),
    "dynamics": AttackerInfo(
        "dynamics attacker", samples="dynamics:fit_segments", windows="dynamics:fit_windows"
    ),
    "background": AttackerInfo("background attacker", samples="background:fit_background"),
    "projected": AttackerInfo("projecting attacker", samples="projected:fit_projected"),
    "adaptive": AttackerInfo("adaptive attacker", samples="adaptive:fit_adaptive", adaptive=True),
    "screened": AttackerInfo("screening attacker", samples="screened:fit_screened"),
    "sequence": AttackerInfo("sequence attacker", windows="sequence:fit_sequence"),
    "autoregressive": AttackerInfo(
        "autoregressive attacker", windows="autoregressive:fit_autoregressive"
    ),
    "transitions": AttackerInfo("transition counter", windows="transitions:fit_transitions"),
    "densenet": AttackerInfo("DenseNet attacker", samples="densenet:fit_densenet", in_panel=False),
    # The panel itself adds up the other attackers' scores.
    FUSION: AttackerInfo("fusion of attackers", adaptive=True),
    # These come from elsewhere: the streams study, and the statistics.
    "supcon": AttackerInfo("SupCon encoder", in_panel=False),
    STRONGEST: AttackerInfo("strongest probe", in_panel=False),
    HIGHEST: AttackerInfo("highest attack", in_panel=False),
}
PANEL = [name for name, info in ATTACKERS.items() if info.in_panel]
PROBES = [*(name for name in PANEL if ATTACKERS[name].probe), STRONGEST]
OPTIONAL = [name for name, info in ATTACKERS.items() if info.samples and not info.in_panel]


def attacker_info(name: str) -> AttackerInfo:
    """A name that the catalogue lacks is a user's own."""
    return ATTACKERS.get(name, AttackerInfo(f"attacker {name}", windows="own:fit_own"))


def probes_among(names: Iterable[str]) -> list[str]:
    return [name for name in names if name == STRONGEST or attacker_info(name).probe]


def panel_with(names: Iterable[str]) -> list[str]:
    """The panel, and any further attackers among `names`."""
    return list(dict.fromkeys([*PANEL, *(name for name in names if name != STRONGEST)]))


def is_attacker(name: str) -> bool:
    """Whether a user may ask for an attacker by this name."""
    return name in (*PANEL, *OPTIONAL, STRONGEST) or bool(OWN.fullmatch(name))
