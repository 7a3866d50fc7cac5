# A rule for each stage of the plan. Variants need a stage only where they differ from the main
# run, so which rules exist depends on their fingerprints.


wildcard_constraints:
    shard="[0-9]{3}",


for stage in PLAN.stages:

    rule:
        name:
            stage.name
        input:
            as_rule.inputs(stage, PLAN, ancient, workflow),
        output:
            as_rule.outputs(stage, PLAN.reported, update, report),
        log:
            stage.log,
        priority: stage.priority
        localrule: stage.cost.local
        conda:
            ENVIRONMENT
        threads: as_rule.threads(stage, workflow.resource_settings.cores)
        resources:
            **as_rule.resources(stage, CONFIG),
        params:
            **as_rule.params(stage, workflow.remote_exec),
        shell:
            "env {params.pools} python -m {params.module} {params.job:q} 2>&1 | tee {log:q}"


workflow.ruleorder(*(stage.name for stage in PLAN.archives))
