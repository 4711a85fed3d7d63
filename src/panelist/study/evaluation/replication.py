"""The same selection in two halves of the cohort, which stand for two cohorts."""

from dataclasses import dataclass
from typing import Self

from panelist.study.evaluation.choice import SizedPipeline
from panelist.study.execution.progress import Progress
from panelist.study.execution.worklist import Worklist
from panelist.study.plan import Plan
from panelist.validation.measures.stability import Panel, replication


@dataclass(frozen=True)
class Replication:
    shares: dict[str, float] | None  # for each member of the final panel, by name
    failures: dict[str, str]  # the cause, by the half's name

    @classmethod
    def of(cls, plan: Plan, worklist: Worklist, progress: Progress, sized: SizedPipeline) -> Self:
        pipeline, names = sized.scores.pipeline, plan.dataset.features.names
        panel = sized.chosen.final.panel.features
        if not pipeline.selector.traits.selects or not panel or not plan.halves:
            return cls(None, {})
        tasks = worklist.missing(plan.halves, [pipeline])
        progress.start("Halves", len(tasks))
        worklist.compute(tasks)
        records = {half.name: worklist.record(half, pipeline) for half in plan.halves}
        failures = {name: each.error for name, each in records.items() if each.error}
        size_index = sized.scores.configurations.index(sized.chosen)
        panels: list[Panel] = [
            () if each.error else each.sizes[size_index].panel.features for each in records.values()
        ]
        chosen = tuple(each for each in panel if each not in pipeline.forced)
        shares = replication(panels[::2], panels[1::2], chosen)
        return cls({names[each]: share for each, share in shares.items()}, failures)
