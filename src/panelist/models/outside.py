"""Lets any scikit-learn model join a study."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from sklearn.base import clone

from panelist.arrays import Floats
from panelist.data.preparation.training import Training
from panelist.kinds.binary.methods import Classifier
from panelist.models.base import Model
from panelist.models.kind import kind_of
from panelist.models.rules import Rule
from panelist.outcomes.base import Outcome


def fit_outside(estimator: Any, data: Training, rng: np.random.Generator) -> Any:
    """A copy of `estimator`, seeded by the study and fitted to the weights as repeated rows."""
    estimator = clone(estimator)
    unseeded = {
        name: int(rng.integers(2**31))
        for name, value in estimator.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    }
    rows = np.repeat(np.arange(len(data.weights)), data.weights)
    y = kind_of(data.outcome).target(data.outcome)
    return estimator.set_params(**unseeded).fit(data.columns.T[rows], y[rows])


@dataclass(frozen=True, eq=False)
class OutsideRule(Rule):
    """A fitted estimator. It is code, so it is never saved."""

    saved_as: ClassVar[str] = "outside"
    can_be_saved: ClassVar[bool] = False
    estimator: Any
    outcome: Outcome  # that it was fitted to
    sign: float = 1.0

    def score(self, columns: Floats) -> Floats:
        scores = kind_of(self.outcome).outside_scores(self.estimator, columns.T, self.outcome)
        return self.sign * scores

    def check(self, terms: int) -> None:
        raise ValueError("an outside estimator cannot come from a file")


class OutsideClassifier(Classifier):
    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def train(self, data: Training, rng: np.random.Generator) -> Rule:
        rule = OutsideRule(fit_outside(self.estimator, data, rng), data.outcome)
        if kind_of(data.outcome).has_two_directions:
            # A wrapper hides which the model has, but the training rows show it.
            rows, metric = np.flatnonzero(data.weights), data.outcome.metric(data.groups)
            if metric.value(rule.score(data.columns.take(rows, axis=1)), rows) < metric.chance:
                return replace(rule, sign=-1.0)
        return rule


def as_classifier(estimator: Any) -> Any:
    return estimator if isinstance(estimator, Model) else OutsideClassifier(estimator)
