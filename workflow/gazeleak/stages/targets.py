"""From a config to its plan."""

from functools import partial
from pathlib import Path

from gazeleak.config.defences import check_own
from gazeleak.config.schema.root import Config
from gazeleak.config.surfaces import SURFACES
from gazeleak.config.variants import users_variants
from gazeleak.dag.plan import Plan
from gazeleak.dag.studies import enabled_studies
from gazeleak.io.errors import bad_input, nearest
from gazeleak.stages import archive, budget, controls, defences, ladder, streams, surfaces, variants
from gazeleak.stages.archive import Pages
from gazeleak.stages.own_surfaces import files_of
from gazeleak.stages.panel import own_files
from gazeleak.stages.presentation import page, shown
from gazeleak.stages.run import Run

OPTIONAL = ("controls", "defences")  # pages that an archive takes in once they have been made
ARCHIVES = {
    (): "write_archive",
    ("controls",): "write_full_archive",
    ("defences",): "write_defended_archive",
    OPTIONAL: "write_full_defended_archive",
}


def make_plan(config: Config) -> Plan:
    """Each choice of pages has a stage that writes archive.zip, and a target that names it."""
    plan, pages = plan_results(config)
    plan.reported = archive.reported(plan, pages)
    stages = {
        taken: archive.pack(plan, name, {page: pages[page] for page in ("report", *taken)})
        for taken, name in ARCHIVES.items()
    }
    made = [name for name in OPTIONAL if all(f.stage.is_current() for f in plan.targets[name])]
    for asked in ARCHIVES:
        taken = tuple(name for name in OPTIONAL if name in asked or name in made)
        files = [file for name in ("all", *taken) for file in plan.targets[name]]
        plan.targets[" ".join(["archive", *asked])] = [*files, stages[taken].stamp]
    plan.targets["paper"] = plan.targets["archive controls"]
    plan.archives = sorted(stages.values(), key=lambda stage: stage is not stages[tuple(made)])
    return plan


def plan_results(config: Config) -> tuple[Plan, Pages]:
    """All but the archive, and the sections of each page."""
    plan, studies = Plan(config), enabled_studies(config)
    plan.targets |= {"fetch": [], "budget": []}
    own = [name for name, surface in config.lensless.surfaces.items() if not surface.join]
    offered = {"lensless": [*defences.DEFENDED, *own], "streams": ["raw"]}
    check_own(config.defences, [name for study in studies for name in offered[study]])
    plan.inputs["defences"] = [
        p for d in config.defences.own.values() for p in defences.files_of(d)
    ]

    named = [a for study in studies for a in getattr(config, study).audit.attackers]
    plan.inputs["attackers"] = own_files([*named, *config.defences.further_attackers])

    parts = [STUDIES[study](plan) for study in studies]
    judged = {name for file in plan.targets["budget"] for name in file.stage.settings["budgets"]}
    if unknown := [name for name in config.budget.surfaces if name not in judged]:
        place = f"config, key 'budget.surfaces.{unknown[0]}'"
        cure = f"Turn its study on, or correct it; the nearest is '{nearest(unknown[0], SURFACES)}'"
        raise bad_input(place, "this run has no such surface", cure)

    pages: Pages = {name: [s for part in parts for s in part[name]] for name in parts[0]}
    for name, sections in pages.items():
        plan.targets |= {section.name: shown(plan, section) for section in sections}
        files = [file for section in sections for file in plan.targets[section.name]]
        written = plan.add(page(plan, name, sections))["page"]
        if name == "report":
            plan.targets |= {"report": written, "all": [*files, *written]}
        else:
            plan.targets[name] = [*files, *written]
    return plan, pages


def _lensless(plan: Plan) -> Pages:
    """The main run comes first, so that it owns every stage that a variant shares with it."""
    settings = plan.config.lensless
    run = Run(plan, settings)
    main, further = ladder.section(run), [controls.section(run)]
    if settings.variants:
        further.append(variants.section(run))
    if settings.controls.resnet_weights:
        plan.targets["fetch"] = surfaces.fetch_resnet(run)["weights"]
    plan.targets["budget"] += budget.judge(
        plan,
        "lensless",
        ladder.scores(run),
        lambda name: ladder.panels(run)[name] + ladder.scores(run)[name],
    )
    plan.inputs["surfaces"] = [path for name in settings.surfaces for path in files_of(run, name)]
    runs = [run, *map(run.varied, users_variants(settings))]
    plan.inputs["frames"] = list({path: None for r in runs for path in r.survey.files.paths})
    plan.inputs["psf"] = list({Path(r.settings.optics.psf): None for r in runs})
    plan.amounts.append(f"{run.survey.frames:,} frames")
    return {"report": [main], "controls": further, "defences": [defences.lensless_section(run)]}


def _streams(plan: Plan) -> Pages:
    run = streams.StreamsRun(plan)
    plan.inputs["recordings"] = run.survey[0].paths
    plan.amounts.append(f"{run.seconds / 3600:.1f} hours of recordings")
    main, further = streams.section(run), streams.published_section(run)
    attacks = partial(streams.for_budget, run)
    plan.targets["budget"] += budget.judge(plan, "streams", streams.ATTACKED, attacks)
    return {"report": [main], "controls": [further], "defences": [defences.streams_section(run)]}


STUDIES = {"lensless": _lensless, "streams": _streams}
