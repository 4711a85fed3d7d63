"""Survival, as the methods take it."""

from functools import lru_cache
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_consistent_length, validate_data

from panelist.arrays import Array, Floats, Ints
from panelist.errors import InputError
from panelist.kernels.glm.ridge import fit_ridge
from panelist.kernels.glm.terms import scaled
from panelist.kinds.survival.outcome import Survival
from panelist.models.base import Model
from panelist.models.kind import Kind
from panelist.models.linear.cox import cox_loss
from panelist.models.linear.loss import Loss
from panelist.models.rules import LinearRule
from panelist.outcomes.harrell import term_concordances


def survival_of(y: Any) -> Survival:
    """From a structured array whose first field is the event and whose second is the time."""
    y = np.asarray(y)
    if len(y.dtype.names or ()) != 2 or y.ndim != 1 or y.dtype[0] != np.bool_:
        raise ValueError(
            "y must be a structured array of two fields: the event as true or false, and then "
            "the time. np.rec.fromarrays([event == 1, time]) makes one."
        )
    event, time = (y[name] for name in y.dtype.names)
    time = np.array(time, np.float64)
    if not (np.isfinite(time) & (time >= 0)).all():
        raise ValueError("Each time in y must be a finite number of at least 0.")
    return Survival(time, np.array(event))


@lru_cache(16)  # the fits of every size share it
def _loss_of(outcome: Survival) -> Loss:
    return cox_loss(*outcome.order, outcome.cohorts)


class SurvivalModel(Model):
    """Base of the models of survival. y is a structured array of the event and then the time."""

    takes = "survival"

    def predict(self, X: Any) -> Floats:
        """A score that is higher where the event is expected sooner."""
        return self._scores(X)

    def score(self, X: Any, y: Any) -> float:
        """Harrell's C."""
        scores, outcome = self.predict(X), survival_of(y)
        check_consistent_length(scores, outcome.time)
        rows = np.arange(len(scores))
        return outcome.metric(rows).value(scores, rows)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class SurvivalMethods(Kind[Survival]):
    words = "survival"
    interface = SurvivalModel
    target_type = "structured"
    node_size = 15
    has_two_directions = True  # a risk, or a time

    def read(
        self, estimator: BaseEstimator, X: Any, y: Any, least_rows: int
    ) -> tuple[Floats, Survival, None]:
        outcome = survival_of(y)
        X, _ = validate_data(estimator, X, outcome.time, dtype=np.float64, ensure_min_samples=2)
        if not outcome.event.any():
            raise ValueError("Every time in y is censored, but at least one event is needed.")
        return X, outcome, None

    def target(self, outcome: Survival) -> Array:
        if outcome.entry is not None:
            raise InputError(
                "An estimator from elsewhere cannot be told of late entry. Use a built-in method."
            )
        fields = np.dtype([("event", bool), ("time", np.float64)])
        return np.asarray(np.rec.fromarrays([outcome.failed, outcome.time], fields))

    def loss(self, outcome: Survival, weights: Ints) -> Loss:
        return _loss_of(outcome)

    def link(
        self, coefficients: Floats, columns: Floats, outcome: Survival, weights: Ints
    ) -> LinearRule:
        copies, loss = weights.astype(np.float64), self.loss(outcome, weights)
        fits, room = scaled(coefficients @ columns, copies), np.zeros((5, 2, 1))
        fit_ridge(fits, loss.target, copies, np.ones(2), float(copies.sum()) / 4, room)
        slope = room[0, 0, 0] * fits.factor[0]
        return LinearRule(slope * coefficients[0], float(-slope * fits.centre[0]))

    def marker_scores(self, ranks: Array, outcome: Survival, weights: Ints) -> Floats:
        """max(C, 1 − C), where C is Harrell's."""
        return term_concordances(ranks, weights, *outcome.order, outcome.cohorts)

    def horizon(self, outcome: Survival, asked: float | None) -> float | None:
        if not outcome.failed.any():
            return asked  # the plan refuses it
        first, longest = outcome.time[outcome.failed].min(), outcome.time.max()
        if asked and not first <= asked < longest:
            fault = "before the first event" if asked < first else "beyond follow-up"
            raise InputError(
                f"--horizon {asked:g} is {fault}. Give a time from {first:g} to below {longest:g}, "
                "in the units of --time."
            )
        return asked or outcome.default_horizon


KIND = SurvivalMethods()
