"""The one place where fitting meets data.

Everything here receives a vector of row weights, and the preparation copies only the rows of
positive weight. Held-out rows meet a `Scorer` once it is finished, as new samples do.
"""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from panelist.arrays import Bools, Floats, Ints
from panelist.data.preparation.cohort import Cohort
from panelist.data.preparation.prepare import Panel, PreparedBlock, panel_values, prepare_panel
from panelist.models.kind import constant_rule
from panelist.models.rules import LinearRule, side_by_side
from panelist.outcomes.base import Outcome
from panelist.outcomes.cohorts import metric_of
from panelist.selectors.base import Selection
from panelist.study.config.settings import Pipeline
from panelist.study.execution.clock import working_time
from panelist.study.execution.records import SizeRecord
from panelist.study.leave_one_out import leave_one_out_errors, size_grid
from panelist.study.resample import Resample, Streams
from panelist.study.scorer import Scorer

CALIBRATION_FOLDS = 5
LIGHT_CALIBRATION_FOLDS = 3
LIGHT_ROWS = 700  # for a method that compares all samples


@dataclass(frozen=True, eq=False)
class ClassifierTrainer:
    """Fits one pipeline's classifier to the rows of positive weight."""

    cohort: Cohort
    outcome: Outcome
    weights: Ints
    pipeline: Pipeline
    streams: Streams

    def fit(self, panel: Panel) -> Scorer:
        impute = self.pipeline.impute
        preparation, data = prepare_panel(self.cohort, self.outcome, self.weights, panel, impute)
        if not data.terms:
            return Scorer(preparation, constant_rule(data.outcome, data.weights))
        rng = self.stream()
        if self.pipeline.is_light and self.pipeline.classifier.traits.compares_all_samples:
            data = data.thinned(LIGHT_ROWS, rng)
        model, (first, *others) = self.pipeline.build_classifier(), data.outcome.parts
        rules = [model.train(replace(data, outcome=first), rng)] + [
            model.train(replace(data, outcome=part), rng)
            if part.can_fit(data.weights)
            else LinearRule(np.zeros(data.terms), 0.0)
            for part in others
        ]
        return Scorer(preparation, side_by_side(rules))

    def score(self, scorer: Scorer, panel: Panel, rows: Ints) -> Floats:
        scores = scorer.score(panel_values(self.cohort, panel, rows))
        if not np.isfinite(scores).all():
            raise ValueError("the classifier gave a score that is not a finite number")
        return scores

    def unit(self, scorer: Scorer, panel: Panel) -> float:
        """What makes the scores of two fits comparable."""
        if not self.pipeline.classifier.traits.has_arbitrary_scale:
            return 1.0
        return float(self.score(scorer, panel, np.flatnonzero(self.weights)).std()) or 1.0

    def stream(self) -> np.random.Generator:
        return self.streams("classifier", self.pipeline.classifier.built_in)


class SelectorRun:
    """One run of a selector on a resample's training rows, and the classifiers on its panels."""

    def __init__(
        self,
        prepared: PreparedBlock,
        resample: Resample,
        pipeline: Pipeline,
        seed: int,
    ) -> None:
        self.cohort, self.prepared, self.resample = prepared.cohort, prepared, resample
        self.streams = resample.streams(seed, pipeline.block)
        self.sizes = pipeline.sizes(self.cohort.members(pipeline.block))
        self._max_size = pipeline.max_size
        self._pipeline, self._inner = pipeline, dict[int, list[tuple[Ints, Selection]]]()
        self.selector_seconds = 0.0

    @cached_property
    def selection(self) -> Selection:
        """A task that only calibrates may never need it."""
        start, pipeline, data = working_time(), self._pipeline, self.prepared.training
        rng = self.streams("selector", pipeline.selector.built_in)
        selection = self._select(pipeline, data.weights, self.sizes[-1], rng)
        data.forget_bulky()  # a classifier may need as much room
        self.selector_seconds = working_time() - start
        return selection

    def fit_sizes(self, pipeline: Pipeline) -> list[SizeRecord]:
        weights = self.prepared.weights
        trainer = ClassifierTrainer(
            self.cohort, self.resample.outcome, weights, pipeline, self.streams
        )
        sizes = self.sizes
        if self.resample.sizes:
            sizes = [*self.resample.sizes]
        elif pipeline.size == "loo":
            most = min(len(self.selection.order), pipeline.max_size or len(self.selection.order))
            grid = size_grid(max(1, most), fine=self.resample.is_final)
            copies = self.prepared.training.weights
            sizes = [min(grid, key=lambda size: self._loo_errors(trainer, size) @ copies)]
        return [self._fit(trainer, size) for size in sizes]

    def _select(
        self,
        pipeline: Pipeline,
        weights: Ints,
        depth: int | None,
        rng: np.random.Generator,
        only_calibrates: bool = False,
    ) -> Selection:
        data = self.prepared.training.reweighted(weights)
        if not data.terms or depth == 0:
            return Selection(np.empty(0, np.int64), np.empty(0))
        if pipeline.is_light and pipeline.selector.traits.compares_all_samples:
            data = data.thinned(LIGHT_ROWS, rng)
        return pipeline.build_selector(only_calibrates).select(data, depth, rng)

    def _panel(self, selection: Selection, size: int | None) -> Panel:
        if size == 0:
            return Panel()
        most = (self._max_size or np.inf) - len(self.prepared.forced)
        if size is None and len(selection.panel(None)) > most:
            size = self._max_size
        if size and (fixed := len(self.prepared.fixed)):
            size = max(size - fixed, int(not self.prepared.forced))
        if size == 0:
            return Panel(self.prepared.forced)
        chosen = selection.panel(size)
        if self.cohort.budget:
            affordable = self.prepared.affordable(np.r_[chosen, selection.order], len(chosen))
            if not np.array_equal(affordable, chosen):
                return self.prepared.panel(affordable, None)
        return self.prepared.panel(chosen, selection.terms(size))

    def _fit(self, trainer: ClassifierTrainer, size: int | None) -> SizeRecord:
        resample, traits = self.resample, trainer.pipeline.classifier.traits
        needs_own_fit = resample.keeps != "calibration" or traits.has_arbitrary_scale
        if size and not needs_own_fit and self._inner_selections(trainer.pipeline, size):
            return SizeRecord(calibration=self._calibrate(trainer, size))
        panel = self._panel(self.selection, size)
        if resample.keeps == "panel":
            return SizeRecord(panel)
        scorer, rows = trainer.fit(panel), resample.scored_rows
        scores = trainer.score(scorer, panel, rows)
        if resample.keeps == "value":
            metric = metric_of(resample.outcome, self.cohort.groups)
            return SizeRecord(value=metric.value(scores, rows))
        is_kept = trainer.pipeline.selector.traits.selects or resample.is_final
        record = SizeRecord(panel if is_kept else Panel(), len(panel.features), scores.tolist())
        record.neutral = scorer.rule.neutral
        if resample.leave_one_out:
            record.loo_wrong = self._loo_errors(trainer, size).tolist()
        if resample.calibrate:
            inner_size = len(panel.features) if size is None else size
            record.calibration = self._calibrate(
                trainer, inner_size, trainer.unit(scorer, panel), record.neutral
            )
        return record

    def _loo_errors(self, trainer: ClassifierTrainer, size: int | None) -> Bools:
        data = self.prepared.after_covariates(
            self.selection.panel(size), self.selection.terms(size)
        )
        return leave_one_out_errors(trainer.pipeline.build_classifier(), data, trainer.stream())

    def _calibrate(
        self, trainer: ClassifierTrainer, size: int, unit: float = 1.0, neutral: float = 0.0
    ) -> dict[str, Any]:
        """On the scores of training rows, each from a selection and a fit that left it out."""
        scored = []
        for rows, selection in self._inner_selections(trainer.pipeline, size):
            weights = trainer.weights.copy()
            weights[rows] = 0
            inner, inner_panel = replace(trainer, weights=weights), self._panel(selection, size)
            inner_scorer = inner.fit(inner_panel)
            scores = inner.score(inner_scorer, inner_panel, rows)
            scored.append((rows, scores * (unit / inner.unit(inner_scorer, inner_panel))))
            neutral = inner_scorer.rule.neutral or neutral
        if not scored:  # too few groups for inner folds
            rows = np.flatnonzero(trainer.weights)
            scored.append((rows, trainer.outcome.blank_scores(trainer.weights, len(rows))))
        rows, scores = (np.concatenate(part) for part in zip(*scored, strict=True))
        outcome, threshold = trainer.outcome, trainer.pipeline.threshold
        aim = replace(self.resample.aim, threshold=threshold, neutral=neutral)
        return asdict(
            outcome.calibrator.fit(scores, outcome.take(rows), trainer.weights[rows], aim)
        )

    def _inner_selections(self, pipeline: Pipeline, size: int) -> list[tuple[Ints, Selection]]:
        """Each inner fold's samples, and a selection made without them and without the vote."""
        if (depth := self.sizes[-1] or size) not in self._inner:
            data, samples = self.prepared.training, np.flatnonzero(self.prepared.weights)
            folds = LIGHT_CALIBRATION_FOLDS if pipeline.is_light else CALIBRATION_FOLDS
            fold_of_row = data.folds(folds, self.streams("inner folds"))
            self._inner[depth] = [
                (
                    samples[fold_of_row == fold],
                    self._select(
                        replace(pipeline, bags=0),
                        data.weights * (fold_of_row != fold),
                        depth,
                        self.streams("inner selection", fold),
                        only_calibrates=True,
                    ),
                )
                for fold in range(fold_of_row.max() + 1 if fold_of_row.max() else 0)
            ]
            data.forget_bulky()
        return self._inner[depth]
