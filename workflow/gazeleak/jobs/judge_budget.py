"""Write budget.csv: the verdict on each surface that has a budget."""

from dataclasses import asdict

import pandas as pd

from gazeleak.audit.panel_rows import rates_at
from gazeleak.audit.scores import read_scores
from gazeleak.audit.verdict import check_budget, check_judgeable, judge
from gazeleak.config.schema.audit import Statistics
from gazeleak.io.results import caveats, write_csv
from gazeleak.jobs.runner import Job, run


def main(job: Job) -> None:
    settings, window, rows = job.section("statistics", Statistics), job.settings["window"], []
    for surface, budget in job.settings["budgets"].items():
        place = f"config, key 'budget.surfaces.{surface}'"
        stored = [read_scores(path) for path in job.all_inputs(f"scores:{surface}")]
        by_protocol = {
            protocol: [scores for scores in stored if scores.metadata["protocol"] == protocol]
            for protocol in job.settings["protocols"]
        }
        panels = {protocol: own[0].metadata for protocol, own in by_protocol.items()}
        check_judgeable(panels, window, place)
        about = next(each for each in panels.values() if "classes" in each)
        rates = [rate for own in by_protocol.values() for rate in rates_at(own, surface, window)]
        check_budget(budget, min(rate.about["chance"] for rate in rates), place)
        verdict = judge(rates, budget, settings)
        rows.append(
            {"surface": surface, **asdict(verdict), "note": about.get("note"), **caveats(about)}
        )
    write_csv(job.output("table"), pd.DataFrame(rows))


if __name__ == "__main__":
    run(main)
