# The checked config, its plan, and what all rules share. docs/developing.md explains each name.

import sys
from pathlib import Path

# The library beside this workflow, in a checkout or in a wheel, is the one that is hashed and run.
HOME = Path(str(workflow.current_basedir)).resolve().parents[1]
IS_INSTALLED = (HOME.parent.name, HOME.name) == ("gazeleak", "pipeline")
sys.path.insert(0, str(HOME.parents[1] if IS_INSTALLED else HOME / "workflow"))

from gazeleak.config.load import load_config
from gazeleak.config.protocols import PROTOCOLS, both_forms
from gazeleak.plan import costs
from gazeleak.io.exits import or_exit
from gazeleak.plan.plan import Plan
from gazeleak.plan.session import Session
from gazeleak.plan.targets import files_of, target

CONFIG = or_exit(load_config, config, workflow.overwrite_configfiles)
PLAN = or_exit(Plan, CONFIG)
SESSION = or_exit(Session, workflow, PLAN)

shared, picked = PLAN.shared, PLAN.picked
ENVIRONMENT = str(HOME / "envs" / "environment.yaml")
ANY_RUN = "(?:lensless|streams)(?:/variants/[^/]+)?"
THREADS = costs.threads(workflow)
ON_CPU = costs.resources(workflow, CONFIG, uses_device=False)
ON_DEVICE = costs.resources(workflow, CONFIG, uses_device=True)
LAUNCH, TO_LOG = SESSION.launcher, "2>&1 | tee {log:q}"
JOB_OUTPUT = "> {log:q} 2>&1" if SESSION.terminal else TO_LOG
RUN_JOB = f"env {{params.environment}} {LAUNCH} {{params.job:q}} {JOB_OUTPUT}"


pathvars:
    out=PLAN.folder,


wildcard_constraints:
    run="lensless|lensless/variants/[^/]+",
    study="lensless|streams",
    shard="[0-9]{3}",


onstart:
    SESSION.begin()


onsuccess:
    SESSION.end(has_succeeded=True)


onerror:
    SESSION.end(has_succeeded=False)
