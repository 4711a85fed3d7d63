"""What to hold the panel against, where the user named markers."""

from dataclasses import replace

import numpy as np

from panelist.study.config.resolve import FAVOURITE, resolve
from panelist.study.config.settings import Pipeline
from panelist.study.evaluation.choice import Comparison
from panelist.study.evaluation.scores import PipelineScores, held_out
from panelist.study.execution.progress import Progress
from panelist.study.execution.worklist import Worklist
from panelist.study.plan import Plan
from panelist.study.results.schema.result import Yardstick
from panelist.validation.measures.parts import Correction, Part


def yardstick(
    plan: Plan, worklist: Worklist, progress: Progress, comparison: Comparison
) -> Yardstick | None:
    chosen = comparison.winner.chosen
    if not (other := _other(plan, chosen.pipeline, chosen.final.size)):
        return None
    tasks = worklist.missing([plan.whole, *plan.resamples], [other])
    progress.start("The forced markers alone" if other.forced else "A fresh search", len(tasks))
    worklist.compute(tasks)
    (found,) = PipelineScores.of(plan, worklist, other, len(plan.resamples)).configurations
    pair = Part.of(held_out(plan, [chosen, found]), np.ones(len(plan.dataset.groups), bool))
    luck = Correction(float(pair.means[0]) - comparison.verdict.performance.estimate)
    panel = [plan.dataset.features.names[at] for at in found.final.panel.features]
    return Yardstick(panel=panel, performance=pair.performance(1), gain=pair.gain(luck))


def _other(plan: Plan, own: Pipeline, size: int) -> Pipeline | None:
    if own.is_given:
        has_other = size < len(plan.cohort.members(own.block))
    else:
        has_other = size > len(own.forced) > own.ratios
    if not has_other:
        return None
    options = {"selector": [FAVOURITE], "size": size} if own.is_given else {"selector": ["none"]}
    common = {"classifier": [FAVOURITE], "ratios": own.ratios, "impute": own.impute}
    (usual,) = resolve(options | common, plan.dataset).pipelines
    return replace(usual, name="yardstick", forced=() if own.is_given else own.forced)
