"""The one place where fitting meets data.

Everything here receives a vector of row weights, and the preparation copies only the rows of
positive weight. Held-out rows meet a `Scorer` once it is finished, as new samples do.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from panelist.arrays import Bools, Floats, Ints
from panelist.data.preparation.cohort import Cohort
from panelist.data.preparation.prepare import (
    Panel,
    Preparation,
    PreparedBlock,
    panel_values,
    prepare_panel,
)
from panelist.data.preparation.training import Training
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

LIGHT_ROWS = 700  # for a method that compares all samples


@dataclass(eq=False)
class ClassifierTrainer:
    """Fits one pipeline's classifier to the rows of positive weight."""

    cohort: Cohort
    outcome: Outcome
    weights: Ints
    pipeline: Pipeline
    streams: Streams

    def __post_init__(self) -> None:
        self.model, self.traits = self.pipeline.build_classifier(), self.pipeline.classifier.traits
        self._rng = self.streams("classifier", self.pipeline.classifier.built_in)
        self._start = self._rng.bit_generator.state
        self._prepared: tuple[Panel, Preparation, Training] | None = None

    def fit(self, panel: Panel) -> Scorer:
        preparation, data = self._prepare(panel)
        if not data.terms:
            return Scorer(preparation, constant_rule(data.outcome, data.weights))
        rng, (first, *others) = self.stream(), data.outcome.parts
        if self.pipeline.is_light and self.traits.compares_all_samples:
            data = data.thinned(LIGHT_ROWS, rng)
        rules = [self.model.train(replace(data, outcome=first) if others else data, rng)] + [
            self.model.train(replace(data, outcome=part), rng)
            if part.can_fit(data.weights)
            else LinearRule(np.zeros(data.terms), 0.0)
            for part in others
        ]
        return Scorer(preparation, side_by_side(rules))

    def _prepare(self, panel: Panel) -> tuple[Preparation, Training]:
        """A panel that starts the last one takes its share of that one's preparation."""
        if self._prepared and panel.starts(self._prepared[0]) and self._prepared[1].is_by_column:
            _, preparation, data = self._prepared
            preparation = preparation.first(
                len(self.cohort.covariates.levels) + len(panel.features)
            )
            return preparation, data.first(len(preparation.centre))
        found = prepare_panel(self.cohort, self.outcome, self.weights, panel, self.pipeline.impute)
        self._prepared = panel, *found
        return found

    def score(self, scorer: Scorer, panel: Panel, rows: Ints) -> Floats:
        scores = scorer.score(panel_values(self.cohort, panel, rows))
        if not np.isfinite(scores).all():
            raise ValueError("the classifier gave a score that is not a finite number")
        return scores

    def unit(self, scorer: Scorer, panel: Panel) -> float:
        """What makes the scores of two fits comparable."""
        if not self.traits.has_arbitrary_scale:
            return 1.0
        return float(self.score(scorer, panel, np.flatnonzero(self.weights)).std()) or 1.0

    def stream(self) -> np.random.Generator:
        """The same numbers for every fit."""
        self._rng.bit_generator.state = self._start
        return self._rng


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
        self._pipeline, self.selector_seconds = pipeline, 0.0

    @cached_property
    def selection(self) -> Selection:
        start, data = working_time(), self.prepared.training
        selection = self._select(data)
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
        return [self._fit(trainer, size) for size in reversed(sizes)][::-1]

    def _select(self, data: Training) -> Selection:
        pipeline, depth = self._pipeline, self.sizes[-1]
        if self.resample.is_inner:
            pipeline = replace(pipeline, bags=0)
            depth = self.resample.sizes[-1] if depth is None else depth
        if not data.terms or depth == 0:
            return Selection(np.empty(0, np.int64), np.empty(0))
        rng = self.streams("selector", pipeline.selector.built_in)
        if pipeline.is_light and pipeline.selector.traits.compares_all_samples:
            data = data.thinned(LIGHT_ROWS, rng)
        return pipeline.build_selector(self.resample.is_inner).select(data, depth, rng)

    def _panel(self, selection: Selection, size: int | None) -> Panel:
        if size == 0:
            return Panel()
        most = (self._pipeline.max_size or np.inf) - len(self.prepared.forced)
        if size is None and len(selection.panel(None)) > most:
            size = self._pipeline.max_size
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
        resample, panel = self.resample, self._panel(self.selection, size)
        if resample.keeps == "panel":
            return SizeRecord(panel)
        scorer, rows = trainer.fit(panel), resample.scored_rows
        scores = trainer.score(scorer, panel, rows)
        if resample.keeps == "value":
            metric = metric_of(resample.outcome, self.cohort.groups)
            return SizeRecord(value=metric.value(scores, rows))
        is_kept = trainer.pipeline.selector.traits.selects or resample.is_final
        record = SizeRecord(panel if is_kept else Panel(), len(panel.features), scores.tolist())
        record.neutral, record.unit = scorer.rule.neutral, trainer.unit(scorer, panel)
        if resample.leave_one_out:
            record.loo_wrong = self._loo_errors(trainer, size).tolist()
        return record

    def _loo_errors(self, trainer: ClassifierTrainer, size: int | None) -> Bools:
        data = self.prepared.after_covariates(
            self.selection.panel(size), self.selection.terms(size)
        )
        return leave_one_out_errors(trainer.model, data, trainer.stream())
