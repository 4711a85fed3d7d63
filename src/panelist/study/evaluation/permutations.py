"""The same procedure on shuffled outcomes: the permutation test and the optimism audit."""

from collections.abc import Iterator

import numpy as np

from panelist.outcomes.cohorts import metric_of
from panelist.study.config.settings import Pipeline
from panelist.study.evaluation.choice import Comparison, SizedPipeline
from panelist.study.evaluation.scores import PipelineScores, ResampleScores, held_out
from panelist.study.execution.progress import Progress
from panelist.study.execution.records import Failure, Record
from panelist.study.execution.worklist import Worklist
from panelist.study.kind import kind_named
from panelist.study.plan import Plan
from panelist.study.resample import Resample
from panelist.study.results.schema.result import Audit
from panelist.validation.verdict.permutation import PermutationTest, permutation_test


class Permutations:
    def __init__(self, plan: Plan, worklist: Worklist, progress: Progress) -> None:
        self._plan, self._worklist, self._progress = plan, worklist, progress
        self.failures: list[Failure] = []

    def test(self, comparison: Comparison) -> PermutationTest:
        """Compares the search's best held-out figure; with covariates, its gain over theirs.

        A favourite's rivals count as they open the race, on real and shuffled outcomes alike.
        """
        plan = self._plan
        openings = (
            PipelineScores.of(plan, self._worklist, each, plan.opening(each))
            for each in plan.pipelines
        )
        observed = max(held_out(plan, each.configurations).means.max() for each in openings)
        if comparison.baseline:
            observed -= comparison.baseline.performance.estimate
        return permutation_test(observed, self._searches())

    def audit(self, sized: SizedPipeline) -> Audit | None:
        """The mean of the papers' figures over the audit's shuffles, at the chosen size."""
        pipeline, each = sized.scores.pipeline, []
        optimistic = kind_named(self._plan.dataset.target.kind).optimistic
        size_index = sized.scores.configurations.index(sized.chosen)
        for resamples in self._plan.audits:
            records = self._records(resamples, pipeline)
            final, *fits = (
                ResampleScores.of(*entry, size_index)
                for entry in zip(resamples, records, strict=True)
            )
            if not any(record.error for record in records):
                each.append(optimistic(final, fits, self._plan.settings.protocol))
        if not each:
            return None
        means = {name: float(np.mean([one[name] for one in each])) for name in each[0]}
        return Audit(**means, shuffles=len(each))

    def _searches(self) -> Iterator[float]:
        plan = self._plan
        pipelines = plan.pipelines + plan.baselines
        tasks = sum({each.selection: plan.opening(each) for each in pipelines}.values())
        self._progress.start("Permutations", plan.settings.permutations * tasks)
        for number in range(plan.settings.permutations):
            resamples = plan.permutation(number)
            missing = self._worklist.missing(resamples, pipelines, plan.opening)
            self._progress.advance(max(0, tasks - len(missing)))
            self._worklist.compute(missing)
            best = self._best(resamples, plan.pipelines)
            yield best - self._best(resamples, plan.baselines) if plan.baselines else best

    def _best(self, resamples: list[Resample], pipelines: list[Pipeline]) -> float:
        best, dataset = [], self._plan.dataset
        metric = metric_of(resamples[0].outcome, dataset.groups)
        for pipeline in pipelines:
            failed = [metric.chance] * len(self._plan.sizes(pipeline))
            own = resamples[: self._plan.opening(pipeline)]
            records = self._records(own, pipeline)
            values = np.array([[fit.value for fit in each.sizes] or failed for each in records])
            best.append(metric.pooled(values, [each.scored_rows for each in own]).max())
        return float(max(best))

    def _records(self, resamples: list[Resample], pipeline: Pipeline) -> list[Record]:
        records = [self._worklist.record(resample, pipeline) for resample in resamples]
        self.failures += [
            Failure(pipeline.name, resample.name, record.error)
            for resample, record in zip(resamples, records, strict=True)
            if record.error
        ]
        return records
