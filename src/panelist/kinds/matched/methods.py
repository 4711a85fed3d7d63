"""Matched sets, as the methods take them."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_consistent_length, validate_data

from panelist.arrays import Array, Floats, Ints
from panelist.kernels.glm.ridge import fit_ridge
from panelist.kernels.glm.terms import scaled
from panelist.kinds.binary.methods import KIND as TWO_CLASSES
from panelist.kinds.matched.outcome import Matched
from panelist.models.base import Model
from panelist.models.kind import Kind
from panelist.models.linear.cox import cox_loss
from panelist.models.linear.loss import Loss
from panelist.models.rules import LinearRule
from panelist.outcomes.harrell import term_concordances


def matched_of(y: Any) -> Matched:
    """From a structured array whose first field marks the cases and whose second is the set."""
    y = np.asarray(y)
    if len(y.dtype.names or ()) != 2 or y.ndim != 1 or y.dtype[0] != np.bool_:
        raise ValueError(
            "y must be a structured array of two fields: true for a case, and then the matched "
            "set. np.rec.fromarrays([status == 'case', sets]) makes one."
        )
    is_case, names = (y[name] for name in y.dtype.names)
    if ((sets := pd.factorize(names)[0]) < 0).any():
        raise ValueError("Each row of y needs a matched set.")
    return Matched(is_case.astype(np.int64), sets=sets.astype(np.int64))


def concordance(scores: Floats, y: Any) -> float:
    """Within sets, among the rows that have a score."""
    outcome, rows = matched_of(y), np.flatnonzero(~np.isnan(scores))
    check_consistent_length(scores, outcome.y)
    return outcome.metric(outcome.sets).value(scores[rows], rows)


class ConditionalModel(Model):
    """Base of the models of matched sets. y is a structured array: true for a case, and the set."""

    takes = "matched"

    def predict(self, X: Any) -> Floats:
        """A score that is higher in a case than in its controls."""
        return self._scores(X)

    def score(self, X: Any, y: Any) -> float:
        """The concordance within sets."""
        return concordance(self.predict(X), y)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class MatchedMethods(Kind[Matched]):
    words = "matched sets"
    instead = "since such a model gives a score, and neither a probability nor a call"
    interface = ConditionalModel
    target_type = "structured"
    rivals = ("lasso", "auc")

    def read(
        self, estimator: BaseEstimator, X: Any, y: Any, least_rows: int
    ) -> tuple[Floats, Matched, None]:
        outcome = matched_of(y)
        X, _ = validate_data(estimator, X, outcome.y, dtype=np.float64, ensure_min_samples=2)
        if not outcome.varies:
            raise ValueError("No set in y has both a case and a control.")
        return X, outcome, None

    def target(self, outcome: Matched) -> Ints:
        """An estimator from elsewhere knows no sets. It is judged within them all the same."""
        return outcome.y

    def outside_scores(self, fitted: Any, X: Floats, outcome: Matched) -> Floats:
        return TWO_CLASSES.outside_scores(fitted, X, outcome)

    def loss(self, outcome: Matched, weights: Ints) -> Loss:
        """Cox's, with a stratum for each set: exact for one case, and Breslow's for several."""
        return cox_loss(np.ones(len(outcome)), outcome.y, strata=outcome.sets)

    def link(
        self, coefficients: Floats, columns: Floats, outcome: Matched, weights: Ints
    ) -> LinearRule:
        copies, room = weights.astype(np.float64), np.zeros((5, 2, 1))
        index, target = scaled(coefficients @ columns, copies), self.loss(outcome, weights).target
        fit_ridge(index, target, copies, np.ones(2), float(copies.sum()) / 4, room)
        return LinearRule(room[0, 0, 0] * index.factor[0] * coefficients[0], 0.0)

    def marker_scores(self, ranks: Array, outcome: Matched, weights: Ints) -> Floats:
        (order,) = outcome.orders
        return term_concordances(ranks, weights, order.time, order.event, strata=outcome.sets)


KIND = MatchedMethods()
