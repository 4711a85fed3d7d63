"""A continuous outcome, as the methods take it."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import check_array
from sklearn.utils.validation import validate_data

from panelist.arrays import Array, Floats, Ints
from panelist.kernels.glm.losses import GAUSSIAN, Target
from panelist.kernels.glm.terms import scaled
from panelist.kernels.stats.rank_measures import rank_correlations
from panelist.kinds.continuous.outcome import Continuous
from panelist.models.base import Model
from panelist.models.kind import Kind
from panelist.models.linear.loss import Loss
from panelist.models.rules import LinearRule
from panelist.outcomes.ranks import midranks


class Regressor(RegressorMixin, Model):
    """Base of the models of a continuous outcome."""

    takes = "continuous"

    def predict(self, X: Any) -> Floats:
        return self._scores(X)


class ContinuousMethods(Kind[Continuous]):
    words = "a continuous outcome"
    interface = Regressor
    target_type = "continuous"
    node_size = 5
    useless_marker = 0.0

    def read(
        self, estimator: BaseEstimator, X: Any, y: Any, least_rows: int
    ) -> tuple[Floats, Continuous, None]:
        X, y = validate_data(estimator, X, y, dtype=np.float64, ensure_min_samples=least_rows)
        return (
            X,
            Continuous(check_array(y, ensure_2d=False, dtype=np.float64, input_name="y")),
            None,
        )

    def target(self, outcome: Continuous) -> Floats:
        return outcome.values

    def loss(self, outcome: Continuous, weights: Ints) -> Loss:
        centre = float(weights @ outcome.values / weights.sum())
        offsets = np.where(weights > 0, outcome.values - centre, 0.0)
        unit = float(np.sqrt(weights @ offsets**2 / weights.sum())) or 1.0
        return Loss(Target(GAUSSIAN, offsets[None] / unit), centre=centre, unit=unit)

    def link(
        self, coefficients: Floats, columns: Floats, outcome: Continuous, weights: Ints
    ) -> LinearRule:
        copies = weights.astype(np.float64)
        (fits,), (centre,), (factor,) = scaled(coefficients @ columns, copies)
        level = copies @ outcome.values / copies.sum()
        refit = factor**2 * (copies * (fits - centre)) @ (outcome.values - level) / copies.sum()
        # The walk's slope of 1 is too timid, and a refit believes the luck of the selection.
        slope = (1 + refit) / 2
        return LinearRule(slope * coefficients[0], float(level - slope * centre))

    def marker_scores(self, ranks: Array, outcome: Continuous, weights: Ints) -> Floats:
        """The size of Spearman's correlation, rounded so that noise breaks no tie."""
        copies = weights.astype(np.float64)
        signal = midranks(outcome.values, copies) - 0.5
        signal /= np.sqrt(copies @ signal**2) or 1.0
        return np.abs(rank_correlations(ranks, weights, signal)).round(12)

    def constant_rule(self, outcome: Continuous, weights: Ints) -> LinearRule:
        return LinearRule(np.empty(0), float(np.average(outcome.values, weights=weights)))


KIND = ContinuousMethods()
