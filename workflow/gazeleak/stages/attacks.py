"""Attack a surface: one job holds its protocols, windows, attackers and seeds."""

from collections.abc import Sequence
from typing import Any

from gazeleak.config.attackers import STRONGEST, attacker_info, probes_among
from gazeleak.config.schema.root import Config
from gazeleak.config.surfaces import SURFACES
from gazeleak.dag.costs import Cost
from gazeleak.dag.stage import File, pick
from gazeleak.stages import frames, surfaces
from gazeleak.stages.panel import panel
from gazeleak.stages.run import Run

CUES = 6
FOLDS = {"leave_block_out": 4}


def probing(config: Config, attackers: Sequence[str]) -> dict[str, Any]:
    """The probes among these attackers, with the settings of those alone."""
    used = [name for name in probes_among(attackers) if name != STRONGEST]
    return {
        "attackers": probes_among(attackers),
        "used": pick(config.attackers, "validation_fraction", *used),
        **pick(config, "precision"),
    }


def probe_modules(attackers: Sequence[str]) -> list[str]:
    return [module for name in probes_among(attackers) for module in attacker_info(name).modules]


def probe_cost(samples: float, width: float, fits: int) -> Cost:
    seconds = fits * (2 + samples * (width + 200) / 1e6)
    disk = 200 * samples * fits
    return Cost(40 * samples * width + 10 * disk, seconds, disk, uses_device=True)


def view_of(run: Run, surface: str) -> list[list[Any]]:
    if surface == "pca":
        return [["pca", run.settings.audit.pca_components]]
    if surface in run.settings.surfaces:
        return [["impute"]]
    if "cues" in SURFACES[surface].view_of:
        return [["residualise", CUES, surface == "cues_and_residual"]]
    return []


def _inputs(run: Run, surface: str) -> tuple[dict[str, list[File]], int]:
    """What an attack on a surface reads, and about how many values a sample has."""
    own = run.settings.surfaces.get(surface)
    sources = (own.join if own else SURFACES[surface].view_of) or [surface]
    files = [file for name in sources for file in surfaces.stored(run, name)]
    is_image = sources[0] in ("crop", "lensless", "reconstruction")
    width = surfaces.pixel_count(run) if is_image else 512
    return {"samples": frames.samples(run), "surface": files}, width


def attack_with_panel(run: Run, surface: str) -> list[File]:
    inputs, width = _inputs(run, surface)
    view, size = view_of(run, surface), (run.gallery_frames, width)
    return panel(
        run.add, run.plan.config, "lensless", run.settings.audit, surface, view, size, inputs
    )


def attack(
    run: Run,
    surface: str,
    part: str = "",
    windows: Sequence[int] = (1,),
    **changes: Sequence[Any],
) -> list[File]:
    """The probes' scores. `changes` replace the config's `protocols`, `attackers` or `seeds`.

    `part` names a further job on a surface, and the folder of its scores.
    """
    chosen = pick(run.settings.audit, "protocols", "attackers", "seeds") | changes
    inputs, width = _inputs(run, surface)
    folder = f"attacks/{surface}/{part}" if part else f"attacks/{surface}"
    names = [
        protocol if window == 1 else f"{protocol}_{window}"
        for window in windows
        for protocol in chosen["protocols"]
    ]
    folds = len(windows) * sum(FOLDS.get(protocol, 1) for protocol in chosen["protocols"])
    return run.add(
        f"attack_{surface}_{part}" if part else f"attack_{surface}",
        "attack",
        settings={
            "surface": surface,
            "view": view_of(run, surface),
            "windows": windows,
            "checked": not changes,  # the controls reuse the same samples
            **chosen,
            **probing(run.plan.config, chosen["attackers"]),
        },
        context={"probes": run.plan.config.attackers, "variant": run.variant, **run.device},
        inputs=inputs,
        modules=probe_modules(chosen["attackers"]),
        outputs={"scores": [f"{folder}/{name}.parquet" for name in names]},
        cost=probe_cost(run.gallery_frames, width, folds * len(chosen["seeds"])),
    )["scores"]
