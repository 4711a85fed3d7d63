"""The same procedure on shuffled outcomes: the permutation test and the optimism audit."""

from collections.abc import Iterator

import numpy as np

from panelist.study.judgement import Judgement, Standing
from panelist.study.ledger import Ledger
from panelist.study.optimistic import Figures, mean_figures, optimistic_figures
from panelist.study.plan import Plan
from panelist.study.progress import Progress
from panelist.study.settings import Pipeline
from panelist.study.tasks import Resample
from panelist.study.trials import Fit
from panelist.validation.permutation import PermutationTest, permutation_test


class Shuffles:
    def __init__(self, plan: Plan, ledger: Ledger, progress: Progress) -> None:
        self._plan, self._ledger, self._progress = plan, ledger, progress
        self.failures: list[dict[str, str]] = []

    def test(self, judgement: Judgement) -> PermutationTest:
        """Compares the search's best held-out AUC; with covariates, its gain over theirs."""
        observed = max(point.estimate for each in judgement.standings for point in each.curve)
        if judgement.baseline:
            observed -= judgement.baseline.auc.estimate
        return permutation_test(observed, self._searches())

    def audit(self, standing: Standing) -> Figures | None:
        """The mean of the papers' figures over the audit's shuffles, at the chosen size."""
        pipeline, each = standing.trial.pipeline, []
        rung = standing.trial.configurations.index(standing.chosen)
        for resamples in self._plan.audits:
            records = self._records(resamples, pipeline)
            final, *fits = (Fit.of(*entry, rung) for entry in zip(resamples, records, strict=True))
            if not any("error" in record for record in records):
                each.append(optimistic_figures(final, fits, self._plan.settings.protocol))
        return mean_figures(each) | {"shuffles": len(each)} if each else None

    def _searches(self) -> Iterator[float]:
        plan = self._plan
        pipelines = plan.pipelines + plan.baselines
        tasks = len(plan.resamples) * len({pipeline.selection for pipeline in pipelines})
        self._progress.start("Permutations", plan.settings.permutations * tasks)
        for number in range(plan.settings.permutations):
            resamples = plan.permutation(number)
            missing = self._ledger.missing(resamples, pipelines)
            self._progress.advance(max(0, tasks - len(missing)))
            self._ledger.compute(missing)
            best = self._best(resamples, plan.pipelines)
            yield best - self._best(resamples, plan.baselines) if plan.baselines else best

    def _best(self, resamples: list[Resample], pipelines: list[Pipeline]) -> float:
        best = []
        for pipeline in pipelines:
            failed = [{"auc": 0.5}] * len(self._plan.sizes(pipeline))
            records = self._records(resamples, pipeline)
            aucs = [[fit["auc"] for fit in record.get("fits", failed)] for record in records]
            best.append(np.mean(aucs, axis=0).max())
        return float(max(best))

    def _records(self, resamples: list[Resample], pipeline: Pipeline) -> list[dict]:
        records = [self._ledger.record(resample, pipeline) for resample in resamples]
        self.failures += [
            {"pipeline": pipeline.name, "resample": resample.name, "cause": record["error"]}
            for resample, record in zip(resamples, records, strict=True)
            if "error" in record
        ]
        return records
