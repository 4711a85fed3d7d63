"""A task: one selector's run on one resample, with every size and classifier that shares it.

A task is a pure function of the data, the settings and its own identity, so threads, a cluster
and a resumed run agree exactly. It returns plain data.
"""

import hashlib
import time
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.data.preparation.cohort import Cohort
from panelist.data.preparation.prepare import PreparedBlock, panel_values
from panelist.study.config.settings import Pipeline
from panelist.study.execution.cache import PreparedCache
from panelist.study.fitting import ClassifierTrainer, Ranking, Streams, inner_rankings
from panelist.validation.metrics import auc

Record = dict[str, Any]
# Leave-one-out tries every size up to here on all rows, and a coarser grid otherwise.
EVERY_SIZE_UP_TO = 100


@dataclass(frozen=True, eq=False)
class Resample:
    name: str  # with the seed, decides every random draw of its tasks
    y: Ints
    weights: Ints  # 0 for a held-out row
    calibrate: bool = True  # false on shuffled outcomes, where no probability is needed
    # Which rows' scores to keep: those, "all", only their "auc", or "none" but the panel.
    scores: str = "held-out"
    leave_one_out: bool = False
    covariate_rows: Ints | None = None  # whose covariates each sample takes, in a permutation

    @property
    def is_whole(self) -> bool:
        return bool((self.weights == 1).all())

    def streams(self, seed: int, block: str) -> Streams:
        def stream(*purpose: Any) -> np.random.Generator:
            identity = hashlib.sha256(repr((seed, self.name, block, purpose)).encode())
            return np.random.default_rng(int.from_bytes(identity.digest()[:16]))

        return stream


@dataclass(frozen=True, eq=False)
class Task:
    resample: Resample
    pipelines: tuple[Pipeline, ...]  # with equal `selection`


def size_grid(features: int, fine: bool) -> list[int]:
    """The sizes among which leave-one-out error chooses; always up to all the features."""
    if fine:
        coarse = np.geomspace(EVERY_SIZE_UP_TO, 10**7, 122)
        sizes = [*range(1, EVERY_SIZE_UP_TO), *np.round(coarse).astype(int).tolist()]
    else:
        sizes = [2**power for power in range(24)]
    return [*(size for size in sizes if size < features), features]


class TaskRunner:
    """What one process needs to run the tasks of a study."""

    def __init__(self, cohort: Cohort, seed: int, max_gaps: float, cached: int) -> None:
        self.cohort, self.seed, self.max_gaps = cohort, seed, max_gaps
        self._cache = PreparedCache(cached)

    def run(self, task: Task) -> list[Record]:
        """A record for each pipeline; one that failed holds only its "error"."""
        resample, first = task.resample, task.pipelines[0]
        cohort = self.cohort
        if resample.covariate_rows is not None:
            values = cohort.covariates.values.take(resample.covariate_rows, axis=1)
            cohort = replace(cohort, covariates=replace(cohort.covariates, values=values))
        with self._cache.borrow(
            (resample.name, first.block, first.impute),
            lambda: self._prepare(cohort, resample, first),
        ) as prepared:
            try:
                run = _Run(cohort, prepared, resample, first, self.seed)
            except MemoryError:
                raise
            except Exception as error:
                return [_failure(error)] * len(task.pipelines)
            records = []
            for pipeline in task.pipelines:
                try:
                    records.append(run.record(pipeline))
                except MemoryError:
                    raise
                except Exception as error:
                    records.append(_failure(error))
            return records

    def _prepare(self, cohort: Cohort, resample: Resample, pipeline: Pipeline) -> PreparedBlock:
        nearest = pipeline.impute == "nearest"
        return PreparedBlock.prepare(
            cohort, resample.y, resample.weights, pipeline.block, nearest, self.max_gaps
        )


def _failure(error: Exception) -> Record:
    return {"error": f"{type(error).__name__}: {error}"}


class _Run:
    """One run of a selector, and the classifiers on its panels."""

    def __init__(
        self,
        cohort: Cohort,
        prepared: PreparedBlock,
        resample: Resample,
        pipeline: Pipeline,
        seed: int,
    ) -> None:
        self.cohort, self.prepared, self.resample = cohort, prepared, resample
        self.streams = resample.streams(seed, pipeline.block)
        self.sizes = pipeline.sizes(len(cohort.members(pipeline.block)))
        start = time.thread_time()
        rng = self.streams("selector", pipeline.selector.kind)
        self.ranking = Ranking.run(prepared, pipeline, self.sizes[-1], rng)
        self.selector_seconds = time.thread_time() - start
        prepared.training.forget_bulky()  # a classifier may need as much room
        self.details = self.ranking.selection.details() if self._is_final else {}
        self._inner: dict[int, list[tuple[Ints, Ranking]]] = {}

    @property
    def _is_final(self) -> bool:
        return self.resample.is_whole and self.resample.calibrate

    def record(self, pipeline: Pipeline) -> Record:
        start = time.thread_time()
        trainer = ClassifierTrainer(
            self.cohort, self.resample.y, self.prepared.weights, pipeline, self.streams
        )
        sizes = self.sizes
        if pipeline.size == "loo":
            grid = size_grid(max(1, len(self.ranking.selection.order)), fine=self._is_final)
            sizes = [trainer.size_by_leave_one_out(self.ranking, grid)]
        fits = [self._fit(trainer, size) for size in sizes]
        record: Record = {"fits": fits, "selector_seconds": self.selector_seconds}
        if self._is_final:
            record |= {
                "details": self.details,
                "usable_features": self.prepared.training.features,
                "dropped_samples": np.flatnonzero(self.prepared.weights == 0).tolist(),
            }
        return record | {"seconds": time.thread_time() - start}

    def _fit(self, trainer: ClassifierTrainer, size: int | None) -> Record:
        resample, panel = self.resample, self.ranking.panel(size)
        if resample.scores == "none":
            return {"panel": panel.features}
        scorer = trainer.fit(panel)
        rows = np.flatnonzero((resample.weights == 0) | (resample.scores == "all"))
        scores = _finite(scorer.score(panel_values(self.cohort, panel, rows)))
        if resample.scores == "auc":
            return {"auc": auc(scores, resample.y[rows])}
        fit: Record = {"scores": scores.tolist(), "neutral": scorer.rule.neutral}
        if trainer.pipeline.selector.traits.selects or self._is_final:
            fit["panel"] = {"features": panel.features, "terms": panel.terms}
        fit["size"] = len(panel.features)
        if resample.leave_one_out:
            fit["loo_wrong"] = trainer.leave_one_out_errors(self.ranking, size).tolist()
        if resample.calibrate:
            inner_size = len(panel.features) if size is None else size
            inner = self._inner_scores(trainer, inner_size, trainer.unit(scorer, panel))
            fit["calibration"] = asdict(trainer.calibrate(inner, scorer.rule.neutral))
        return fit

    def _inner_scores(
        self, trainer: ClassifierTrainer, size: int, unit: float
    ) -> list[tuple[Ints, Floats]]:
        depth = self.sizes[-1] or size
        if depth not in self._inner:
            self._inner[depth] = inner_rankings(
                self.prepared, trainer.pipeline, depth, self.streams
            )
            self.prepared.training.forget_bulky()
        scored = []
        for rows, ranking in self._inner[depth]:
            panel, inner = ranking.panel(size), trainer.without(rows)
            scorer = inner.fit(panel)
            scores = _finite(scorer.score(panel_values(self.cohort, panel, rows)))
            scored.append((rows, scores * (unit / inner.unit(scorer, panel))))
        training = np.flatnonzero(trainer.weights)
        # Too few groups for inner folds: constant scores calibrate to the share of positives.
        return scored or [(training, np.zeros(len(training)))]


def _finite(scores: Floats) -> Floats:
    if not np.isfinite(scores).all():
        raise ValueError("the classifier gave a score that is not a finite number")
    return scores
