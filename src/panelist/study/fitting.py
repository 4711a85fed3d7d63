"""The one place where fitting meets data.

Everything here receives a vector of row weights, and the preparation copies only the rows of
positive weight. Held-out rows meet a `Scorer` once it is finished, as new samples do.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from panelist.arrays import Bools, Floats, Ints
from panelist.classifiers.rules import LinearRule, Rule
from panelist.data.preparation.cohort import Cohort
from panelist.data.preparation.prepare import (
    Panel,
    Preparation,
    PreparedBlock,
    panel_values,
    prepare_panel,
)
from panelist.data.preparation.training import Training
from panelist.selectors.base import Selection
from panelist.study.config.settings import Pipeline
from panelist.validation.calibration import fit_calibration

CALIBRATION_FOLDS = 5
# A random stream for each purpose, so that none depends on what else was computed.
Streams = Callable[..., np.random.Generator]


@dataclass(frozen=True)
class Calibration:
    """From scores to probabilities and classes."""

    slope: float
    intercept: float
    threshold: float | None  # on the probability; None leaves the decision to the classifier
    neutral: float  # the classifier's own boundary, on the score

    def probability(self, scores: Floats) -> Floats:
        return expit(self.slope * scores + self.intercept)

    def margin(self, scores: Floats) -> Floats:
        """How far each score lies on the positive side of the decision."""
        if self.threshold is None:
            return scores - self.neutral
        return self.slope * scores + self.intercept - logit(self.threshold)

    def predicted(self, scores: Floats) -> Bools:
        return self.margin(scores) > 0


@dataclass(frozen=True, eq=False)
class Scorer:
    preparation: Preparation
    rule: Rule

    def score(self, values: Floats) -> Floats:
        """Scores for the raw `values` (covariates then panel, rows), which it consumes."""
        return self.rule.score(self.preparation.apply(values))


@dataclass(frozen=True, eq=False)
class ClassifierTrainer:
    """Fits one pipeline's classifier to the training rows of one resample."""

    cohort: Cohort
    y: Ints
    weights: Ints
    pipeline: Pipeline
    streams: Streams

    def fit(self, panel: Panel) -> Scorer:
        nearest = self.pipeline.impute == "nearest"
        preparation, data = prepare_panel(self.cohort, self.y, self.weights, panel, nearest)
        if not data.terms:
            return Scorer(preparation, LinearRule(np.empty(0), 0.0))
        return Scorer(preparation, self.pipeline.build_classifier().train(data, self._stream()))

    def leave_one_out_errors(self, ranking: "Ranking", size: int | None) -> Bools:
        """For each training row, whether a classifier fitted without its group gets it wrong.

        As in Bobrowski et al., the rows are imputed and scaled once, as they were for selection.
        """
        data = ranking.training(size)
        if not data.terms:
            return data.y == 1
        classifier, rng = self.pipeline.build_classifier(), self._stream()
        margins = classifier.leave_one_out(data, rng)
        for group in np.flatnonzero(np.bincount(data.groups) > 1):
            members = data.groups == group
            others = data.reweighted(data.weights * ~members)
            if 0 < others.weights @ data.y < others.weights.sum():
                rule = classifier.train(others, rng)
                margins[members] = rule.score(data.columns.compress(members, 1)) - rule.neutral
        return (margins > 0) != data.y

    def size_by_leave_one_out(self, ranking: "Ranking", sizes: list[int]) -> int:
        """The first of the sizes with the fewest errors."""
        weights = ranking.prepared.training.weights
        return min(sizes, key=lambda size: self.leave_one_out_errors(ranking, size) @ weights)

    def calibrate(self, inner: list[tuple[Ints, Floats]], neutral: float) -> Calibration:
        """Platt scaling on the scores of training rows, each from a fit that left it out."""
        rows, scores = (np.concatenate(part) for part in zip(*inner, strict=True))
        slope, intercept = fit_calibration(scores, self.y[rows], self.weights[rows])
        threshold = self.pipeline.threshold
        # Without a slope all probabilities are the prevalence, and only rounding would decide.
        if threshold == "prevalence" and slope:
            threshold = float(self.weights @ self.y / self.weights.sum())
        cut = None if isinstance(threshold, str) else threshold
        return Calibration(float(slope), float(intercept), cut, neutral)

    def unit(self, scorer: Scorer, panel: Panel) -> float:
        """What makes the scores of two fits comparable.

        CPL's weights grow without bound as the classes come to be barely separable, so its scores
        count in their SD on the training rows.
        """
        if not self.pipeline.classifier.traits.has_arbitrary_scale:
            return 1.0
        scores = scorer.score(panel_values(self.cohort, panel, np.flatnonzero(self.weights)))
        return float(scores.std()) or 1.0

    def without(self, rows: Ints) -> "ClassifierTrainer":
        weights = self.weights.copy()
        weights[rows] = 0
        return replace(self, weights=weights)

    def _stream(self) -> np.random.Generator:
        return self.streams("classifier", self.pipeline.classifier.kind)


@dataclass(frozen=True, eq=False)
class Ranking:
    """One run of a selector on the training rows, from which every size takes its panel."""

    prepared: PreparedBlock
    selection: Selection

    @classmethod
    def run(
        cls,
        prepared: PreparedBlock,
        pipeline: Pipeline,
        depth: int | None,
        rng: np.random.Generator,
        weights: Ints | None = None,
    ) -> "Ranking":
        data = prepared.training if weights is None else prepared.training.reweighted(weights)
        if not data.terms or depth == 0:
            return cls(prepared, Selection(np.empty(0, np.int64), np.empty(0)))
        return cls(prepared, pipeline.build_selector().select(data, depth, rng))

    def panel(self, size: int | None) -> Panel:
        if size == 0:
            return Panel()
        return self.prepared.panel(self.selection.panel(size), self.selection.terms(size))

    def training(self, size: int | None) -> Training:
        """The covariates and the panel's terms, as the selector saw them."""
        terms = self.selection.terms(size)
        if terms is None:
            terms = self.prepared.training.terms_of(self.selection.panel(size))
        return self.prepared.after_covariates(terms)


def inner_rankings(
    prepared: PreparedBlock, pipeline: Pipeline, depth: int, streams: Streams
) -> list[tuple[Ints, Ranking]]:
    """For each inner fold, its samples and a ranking made without them.

    A panel that has seen a row scores it too well, so calibration repeats the selection too;
    without the vote, which would multiply the cost of a study.
    """
    fold_of_row = prepared.training.folds(CALIBRATION_FOLDS, streams("inner folds"))
    samples, single = np.flatnonzero(prepared.weights), replace(pipeline, bags=0)
    if fold_of_row.max() == 0:
        return []
    rankings = []
    for fold in range(fold_of_row.max() + 1):
        weights = prepared.training.weights * (fold_of_row != fold)
        ranking = Ranking.run(prepared, single, depth, streams("inner selection", fold), weights)
        rankings.append((samples[fold_of_row == fold], ranking))
    return rankings
