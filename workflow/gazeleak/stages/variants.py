"""Attack variants of the lensless study, and set them beside the main run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from gazeleak.config.variants import Variant, users_variants
from gazeleak.dag.plan import MAIN
from gazeleak.dag.stage import File
from gazeleak.stages import frames, ladder, surfaces
from gazeleak.stages.attacks import attack, attack_with_panel
from gazeleak.stages.presentation import Section, tabulate
from gazeleak.stages.run import ENCODED, Run


@dataclass(frozen=True)
class Attacked:
    """A variant's results. Files that it shares with another run do not carry its name."""

    variant: str
    changes: str
    scores: Sequence[File]
    errors: Sequence[File] = ()
    samples: Sequence[File] = ()
    psf: Sequence[File] = ()
    panels: Sequence[File] = ()


def attacked(main: Run, variant: Variant, **changes: Any) -> Attacked:
    run = main.varied(variant)
    scores = [file for surface in variant.surfaces for file in attack(run, surface, **changes)]
    # Without encoders there are no measurements of the training people to learn gaze from.
    has_gaze = ENCODED & set(variant.surfaces) & set(surfaces.PREDICTIONS)
    errors = surfaces.gaze_errors(run, list(variant.surfaces)) if has_gaze else []
    inputs = frames.samples(run), frames.psf(run)["psf"]
    # A control changes its attack to match the paper's. A user's variant meets the whole panel.
    panels = (
        [] if changes else [f for name in variant.surfaces for f in attack_with_panel(run, name)]
    )
    return Attacked(variant.name, variant.changes, scores, errors, *inputs, panels)


def unchanged(main: Run, names: Sequence[str]) -> Attacked:
    scores, panels = (
        [file for name, files in stored.items() if name in names for file in files]
        for stored in (ladder.scores(main), ladder.panels(main))
    )
    return Attacked(MAIN, "", scores, ladder.errors(main), panels=panels)


def compare(
    main: Run, table: str, results: Sequence[Attacked], mean: str | None = None
) -> Mapping[str, File]:
    """One table of the results, the first of which is the reference. `mean` names their mean."""
    return tabulate(
        main.plan,
        "lensless",
        f"compare_{table}",
        "compare_variants",
        {"table": table},
        settings={
            "statistics": main.plan.config.statistics,
            "variants": [[result.variant, result.changes] for result in results],
            "mean": mean,
        },
        inputs={
            f"{kind}:{result.variant}": getattr(result, kind)
            for result in results
            for kind in ("scores", "errors", "panels")
        },
    )


@cache
def users_results(main: Run) -> list[Attacked]:
    return [attacked(main, variant) for variant in users_variants(main.settings)]


def section(main: Run) -> Section:
    names = [name for variant in users_variants(main.settings) for name in variant.surfaces]
    table = compare(main, "variants", [unchanged(main, names), *users_results(main)])
    notes = tabulate(
        main.plan,
        "lensless",
        "describe_variants",
        "describe_variants",
        {"notes": "variants_notes"},
        settings={"variants": [result.variant for result in users_results(main)]},
        inputs={
            f"{kind}:{result.variant}": getattr(result, kind)
            for result in users_results(main)
            for kind in ("scores", "samples", "psf")
        },
    )
    people = ladder.section(main).tables["people"]
    return Section(
        "variants",
        "lensless",
        {**table, **notes, "people": people},
        figures={"variants": ["variants", "people"]},
        typeset=["variants"],
    )
