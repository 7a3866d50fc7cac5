"""A plan with its rules, outside of a run of Snakemake."""

from snakemake.api import SnakemakeApi
from snakemake.settings.types import ConfigSettings, ResourceSettings

from gazeleak.config.home import HOME
from gazeleak.config.schema.root import Config
from gazeleak.plan.plan import Plan


def load_plan(config: Config) -> Plan:
    Plan(config)  # which raises for a config that the Snakefile would exit on
    with SnakemakeApi() as api:
        given = ConfigSettings(config=config.model_dump(mode="json"))
        workflow = api.workflow(ResourceSettings(), given, snakefile=HOME / "Snakefile")
        plan: Plan = workflow._workflow.globals["PLAN"]
    return plan
