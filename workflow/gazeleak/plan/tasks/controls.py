"""The tables of the lensless paper's other experiments, of variants, and of published figures."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from gazeleak.config.home import HOME
from gazeleak.config.surfaces import CONTROLS, LENSLESS
from gazeleak.config.variants import GENERATED_PSFS
from gazeleak.plan.graph import Files
from gazeleak.plan.runs import MAIN, FramesRun, StreamsRun, Study, study_of
from gazeleak.plan.task import Task, pick
from gazeleak.plan.tasks.attacks import attacked, scores
from gazeleak.report.catalogue import SECTIONS

if TYPE_CHECKING:
    from gazeleak.plan.plan import Plan

PIXELS = ["crop", "lensless"]
OUTPUTS = ["token", "residual", "gaze"]
CUES = [name for name in CONTROLS if "cues" in name]
RESNETS = [name for name in CONTROLS if "resnet" in name]
NO_RESNET = "ResNet-18 features are left out, since lensless.controls.resnet_weights is null."


def _variants(plan: "Plan", main: Study, comparison: str) -> Sequence[Study]:
    if comparison == "variants":
        return plan.users_variants(main)
    if isinstance(main, StreamsRun):
        return []
    surfaces = ["lensless" if comparison == "optics" else "gspl"]
    runs = (run for run in plan.runs.values() if isinstance(run, FramesRun))
    return [run for run in runs if run.probing and run.variant.surfaces == surfaces]


def labelled_scores(plan: "Plan", main: Study) -> list[tuple[str, str]]:
    """(variant, file) for each attack in controls.csv."""
    attacks = [
        # First, so that they prevail over a ladder that has tiles too, with fewer trials.
        *(f"{name}/tiles" for name in OUTPUTS),
        *attacked(main),
        *CUES,
        *(RESNETS if plan.config.lensless.controls.resnet_weights else []),
        *(f"{name}/splits" for name in PIXELS),
        *(f"{name}/more" for name in LENSLESS),
    ]
    runs = [*_variants(plan, main, "optics"), *_variants(plan, main, "gspl_seeds")]
    varied = [(run.variant.name, p) for run in runs for p in scores(run, run.variant.surfaces)]
    return [*((MAIN, path) for path in scores(main, attacks)), *varied]


def experiments(main: FramesRun) -> Task:
    """Tables that are rows of controls.csv: the values that each of their columns may have."""
    controls = main.settings.controls
    matched: dict[str, Any] = {"variant": [MAIN], "protocol": controls.protocols}
    probes = {**matched, "attacker": ["linear", "mlp"]}
    cues = ["cues", "crop", CUES[1], "lensless", CUES[2], CUES[4], "embedding", CUES[3]]
    resnets = ["crop", RESNETS[0], "lensless", RESNETS[1]]
    splits = ["random", "leave_block_out", "blocks", "max_gap", "cross_session"]
    tables = {
        "cues": {"surface": cues, **probes},
        "resnet": {"surface": resnets, **probes, "protocol": controls.costly_protocols},
        "protocols": {"surface": PIXELS, **matched, "protocol": splits, "attacker": ["mlp"]},
        "attackers": {"surface": list(LENSLESS), **matched},
        "tiles": {"surface": OUTPUTS, **matched, "protocol": ["tiles"]},
    }
    return Task("report.jobs.gathering:select_rows", {"tables": tables})


def varied(plan: "Plan", study: Study, comparison: str) -> Files:
    """A control keeps to the paper's attack. A user's variant meets the whole panel."""
    runs, files = _variants(plan, study, comparison), {}
    used = [name for name in attacked(study) if any(name in run.variant.surfaces for run in runs)]
    reference = {"optics": ["lensless/stored"], "gspl_seeds": ["gspl/trainings"]}
    for run in [study, *runs]:
        name = run.variant.name
        attacks: Sequence[str] = run.variant.surfaces
        attacks = reference.get(comparison, used) if run is study else attacks
        files[f"scores:{name}"] = scores(run, attacks)
        files[f"errors:{name}"] = [] if comparison == "optics" else run.files("errors/gaze.parquet")
        files[f"panels:{name}"] = (
            scores(run, attacks, of_panel=True) if not reference.get(comparison) else []
        )
    return files


def comparison(plan: "Plan", study: Study, comparison: str) -> Task | None:
    runs = [study, *_variants(plan, study, comparison)]
    if not runs[1:]:
        return None
    settings = {
        "variants": [[run.variant.name, run.variant.changes] for run in runs],
        "study": study_of(study),
    }
    mean = {"mean": "gspl_seed_mean" if comparison == "gspl_seeds" else None}
    return Task(
        "audit.jobs.measuring:compare_variants", pick(study.config, "statistics") | settings | mean
    )


def templates(main: Study) -> list[str]:
    surfaces = main.config.lensless.controls.verification.surfaces
    return scores(main, [f"{name}/templates" for name in surfaces])


def verification(main: FramesRun) -> Task:
    settings = pick(main.config, "statistics") | pick(main.settings.controls, "verification")
    return Task("audit.jobs.measuring:measure_verification", settings)


def tokens(main: FramesRun) -> Task:
    return Task("lensless.jobs.gaze:measure_tokens", pick(main.settings.controls, "smoothing"))


def _psf(main: FramesRun) -> str:
    kind = main.settings.optics.psf
    return f"generated ({kind})" if kind in GENERATED_PSFS else "measured"


def threat(main: FramesRun) -> Task:
    settings = {"psf": _psf(main), **pick(main.settings.audit, "attackers", "seeds")}
    return Task("report.jobs.describe_threat:describe_threat", settings)


def described(plan: "Plan", main: Study, scope: str) -> Files:
    if scope == "controls_":
        attacks = [*(path for _, path in labelled_scores(plan, main)), *templates(main)]
        errors = main.files("errors/calibration.parquet")
        return {"samples": main.files("samples.parquet"), "scores": attacks, "errors": errors}
    files = {}
    for run in _variants(plan, main, "variants"):
        files[f"scores:{run.variant.name}"] = scores(run, run.variant.surfaces)
        files[f"samples:{run.variant.name}"] = run.files("samples.parquet")
        files[f"psf:{run.variant.name}"] = run.files("optics/psf.safetensors")
    return files


def description(main: Study, scope: str) -> Task | None:
    writes, names = [f"tables/{scope}notes.csv"], list(main.settings.variants)
    if scope == "controls_":
        if isinstance(main, StreamsRun):
            return None
        notes = [] if main.settings.controls.resnet_weights else [NO_RESNET]
        return Task("audit.jobs.describing:describe_study", {"notes": notes}, writes=writes)
    return (
        Task("audit.jobs.describing:describe_variants", {"variants": names}, writes=writes)
        if names
        else None
    )


def beside_published(study: Study) -> list[str]:
    section = SECTIONS["streams_published" if isinstance(study, StreamsRun) else "controls"]
    names = [name for name in section.tables.split() if name != "published"]
    return study.files(*(f"tables/{name}.csv" for name in names))


def published(study: Study) -> Task:
    """`setup` holds those of this run's choices that the tables do not show."""
    if isinstance(study, StreamsRun):
        setup = {"head pose": str(study.settings.cleaning.head_pose)}
    else:
        mae, size = study.settings.mae, study.settings.tensors.encoder_size
        encoder = f"{mae.backbone} with {mae.depth} blocks at {size} pixels"
        setup = {"encoder": encoder, "PSF": _psf(study)}
    files = [HOME / "resources" / "published" / f"{n}.csv" for n in (study_of(study), "setups")]
    settings = {"study": study_of(study), "setup": setup}
    return Task("report.jobs.compare_published:compare_published", settings, files=files)
