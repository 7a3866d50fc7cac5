"""The lensless study's main results: its tables, and the examples that its figures show."""

from functools import cache, partial

from gazeleak.config.surfaces import LENSLESS
from gazeleak.config.variants import GENERATED_PSFS, own_surfaces
from gazeleak.dag.stage import File, pick
from gazeleak.stages import encoders, frames, surfaces
from gazeleak.stages.attacks import attack, attack_with_panel
from gazeleak.stages.presentation import Section, provenance, tabulate
from gazeleak.stages.run import Run

CAPTURED = "The measurements are real captures."


@cache
def scores(run: Run) -> dict[str, list[File]]:
    return {surface: attack(run, surface) for surface in [*LENSLESS, *own_surfaces(run.settings)]}


@cache
def panels(run: Run) -> dict[str, list[File]]:
    return {surface: attack_with_panel(run, surface) for surface in scores(run)}


@cache
def errors(run: Run) -> list[File]:
    return surfaces.gaze_errors(run, list(LENSLESS))


def _tables(run: Run) -> dict[str, File]:
    table = partial(tabulate, run.plan, "lensless")
    statistics = pick(run.plan.config, "statistics")
    attacks = [file for files in scores(run).values() for file in files]
    counted = [file for files in panels(run).values() for file in files]
    psf = run.settings.optics.psf
    psf = f"'{psf}'" if psf in GENERATED_PSFS else "measured"
    models = [file for model in encoders.MODELS.values() for file in encoders.train(run, model)]
    return {
        **table(
            "measure_leakage",
            "measure_leakage",
            {"table": "leakage"},
            settings={**statistics, "study": "lensless"},
            inputs={"scores": attacks, "panels": counted},
        ),
        **table(
            "compare_surfaces",
            "compare_surfaces",
            {"table": "equivalence"},
            settings=statistics,
            inputs={"reference": scores(run)["crop"], "other": scores(run)["lensless"]},
        ),
        **table(
            "measure_gaze_error",
            "measure_gaze_error",
            {"table": "utility"},
            inputs={"errors": errors(run)},
        ),
        **provenance(
            run.plan, "lensless", frames.samples(run), attacks + counted, run.survey.files
        ),
        **table(
            "collect_training",
            "collect_training",
            {"table": "training"},
            inputs={"samples": frames.samples(run), "models": models},
        ),
        **table(
            "describe_lensless",
            "describe_study",
            {"people": "people", "notes": "notes"},
            settings={"notes": [CAPTURED if run.captured else f"The PSF is {psf}."]},
            inputs={
                "samples": frames.samples(run),
                "scores": attacks + counted,
                "psf": frames.psf(run)["psf"],
            },
        ),
    }


def _examples(run: Run) -> dict[str, File]:
    """The only source of pictures of eyes."""
    optics = run.add(
        "pick_optics_examples",
        "pick_optics_examples",
        settings={
            "noise": run.settings.optics.noise,
            "captured": run.captured,
            "has_crops": run.has_crops,
        },
        context=frames.root(run),
        inputs={
            "samples": frames.samples(run),
            "psf": frames.psf(run)["psf"],
            "images": frames.images(run),
            "measurements": frames.measurements(run),
        },
        outputs={"examples": ["examples/forward_model.safetensors"]},
    )
    gaze = run.add(
        "pick_gaze_examples",
        "pick_gaze_examples",
        settings={"grid": run.settings.gaze_split},
        inputs={
            "samples": frames.samples(run),
            **{part: surfaces.stored(run, part) for part in surfaces.PREDICTED},
        },
        outputs={"examples": ["examples/gaze_split.safetensors"]},
    )
    scenes = run.add(
        "pick_reconstructions",
        "pick_reconstructions",
        settings={
            "reconstruction": run.settings.reconstruction,
            "reason": surfaces.why_no_reconstruction(run),
        },
        inputs={"examples": optics["examples"]},
        outputs={"examples": ["examples/reconstruction.safetensors"]},
    )
    return {
        "forward_model": optics["examples"][0],
        "reconstruction": scenes["examples"][0],
        "gaze_split": gaze["examples"][0],
    }


@cache
def section(run: Run) -> Section:
    return Section(
        "lensless",
        "lensless",
        tables=_tables(run),
        examples=_examples(run),
        figures={
            "ladder": ["leakage", "people"],
            "privacy_utility": ["leakage", "utility", "people"],
            "forward_model": ["forward_model"],
            "reconstruction": ["reconstruction", "forward_model"],
            "gaze_split": ["gaze_split", "forward_model"],
            "training": ["training", "people"],
        },
        typeset=["ladder", "probes", "leakage", "equivalence", "utility", "people"],
    )
