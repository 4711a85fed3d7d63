"""The winner's performance after training on a quarter, a half and three quarters of the groups."""

from dataclasses import replace

import numpy as np

from panelist.arrays import Ints
from panelist.data.preparation.splits import (
    LEAST_GROUPS_A_CLASS,
    folds_within_cohorts,
    groups_by_stratum,
)
from panelist.study.evaluation.choice import Comparison
from panelist.study.evaluation.scores import ResampleScores, held_out, sizes_of
from panelist.study.execution.progress import Progress
from panelist.study.execution.worklist import Worklist
from panelist.study.plan import Plan
from panelist.study.resample import Resample
from panelist.validation.measures.parts import Correction, Part
from panelist.validation.questions.sample_size import (
    CurvePoint,
    Learning,
    detectable,
    project,
    validation_size,
)

QUARTERS = 4
REPEATS = 2
WIDTHS = (0.2, 0.1, 0.05)


def learning(
    plan: Plan,
    worklist: Worklist,
    progress: Progress,
    comparison: Comparison,
    widths: tuple[float, ...] = WIDTHS,
) -> Learning | None:
    chosen, performance = comparison.winner.chosen, comparison.verdict.performance
    table = held_out(plan, [chosen])
    if not comparison.signal:
        # What is detectable is so against chance, which is no answer if only the covariates won,
        # or if a few outcomes outweigh the rest.
        if performance.low > table.metric.chance or table.outcome.is_ruled_by_few(table.groups):
            return None
        return Learning(detectable=detectable(table))
    steps = _subsamples(plan, sizes_of([chosen]), table.training_share)
    tasks = worklist.missing([each for step in steps for each in step], [chosen.pipeline])
    progress.start("Learning curve", len(tasks))
    worklist.compute(tasks)
    # Every point bears the winner's luck, or the curve would seem to level off.
    correction = Correction(float(table.means[0]) - performance.estimate)
    curve: list[CurvePoint] = []
    failures: dict[str, str] = {}
    for step in steps:
        records = {each: worklist.record(each, chosen.pipeline) for each in step}
        failures |= {each.name: record.error for each, record in records.items() if record.error}
        scores = np.concatenate([ResampleScores.of(*entry, 0).scores for entry in records.items()])
        weights = [each.weights for each in step]
        resample, row = np.nonzero(np.array(weights) == 0)
        part = Part(table.outcome, table.groups, row, resample, scores[None], trained_on=1.0)
        curve.append(CurvePoint(*_sizes(weights, table.groups), part.performance(0, correction)))
    own = [each.weights for each in plan.resamples]
    curve.append(CurvePoint(*_sizes(own, table.groups), performance))
    return Learning(
        curve,
        project(table.metric, curve, *_sizes([plan.whole.weights], table.groups)),
        [validation_size(table, performance.estimate, width) for width in widths],
        failures=failures,
    )


def _subsamples(plan: Plan, sizes: tuple[int, ...], training_share: float) -> list[list[Resample]]:
    """For each share that can be fitted, resamples that hold out every sample equally often."""
    outcome, groups, everyone = plan.dataset.target, plan.dataset.groups, plan.whole.weights
    rng = np.random.default_rng([plan.settings.seed, 3])
    fewest = groups_by_stratum(outcome.strata, groups).min()
    splits = [folds_within_cohorts(outcome, groups, QUARTERS, rng) for _ in range(REPEATS)]
    blank, steps = Resample("", outcome, everyone, sizes=sizes), []
    for taken in range(1, QUARTERS):
        share = taken / QUARTERS
        draws = [
            everyone * ((fold_of_row - first) % QUARTERS < taken)
            for fold_of_row in splits
            for first in range(QUARTERS)
        ]
        is_large_enough = fewest >= QUARTERS and share * fewest >= LEAST_GROUPS_A_CLASS
        if is_large_enough and share < training_share - 0.05 and all(map(outcome.can_fit, draws)):
            steps.append(
                [
                    replace(blank, name=f"subsample {taken}.{number}", weights=weights)
                    for number, weights in enumerate(draws, 1)
                ]
            )
    return steps


def _sizes(weights: list[Ints], groups: Ints) -> tuple[int, int]:
    """The mean numbers of distinct training samples and groups."""
    counts = [(np.count_nonzero(each), len(np.unique(groups[each > 0]))) for each in weights]
    samples, units = np.array(counts).mean(axis=0)
    return round(samples), round(units)
