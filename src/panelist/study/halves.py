"""The same selection in two halves of the cohort, which stand for two cohorts."""

from dataclasses import dataclass
from typing import Self

from panelist.study.judgement import Standing
from panelist.study.ledger import Ledger
from panelist.study.plan import Plan
from panelist.study.progress import Progress
from panelist.validation.stability import Panel, replication


@dataclass(frozen=True)
class Replication:
    shares: dict[str, float] | None  # for each member of the final panel, by name
    failures: dict[str, str]  # the cause, by the half's name

    @classmethod
    def of(cls, plan: Plan, ledger: Ledger, progress: Progress, standing: Standing) -> Self:
        pipeline, names = standing.trial.pipeline, plan.dataset.features.names
        panel = standing.chosen.final.panel.features
        if pipeline.selector.kind == "none" or not panel or not plan.halves:
            return cls(None, {})
        tasks = ledger.missing(plan.halves, [pipeline])
        progress.start("Halves", len(tasks))
        ledger.compute(tasks)
        records = {half.name: ledger.record(half, pipeline) for half in plan.halves}
        failures = {name: each["error"] for name, each in records.items() if "error" in each}
        rung = standing.trial.configurations.index(standing.chosen)
        panels: list[Panel] = [
            each["fits"][rung]["panel"] if "fits" in each else [] for each in records.values()
        ]
        shares = replication(panels[::2], panels[1::2], panel)
        return cls({names[each]: share for each, share in shares.items()}, failures)
