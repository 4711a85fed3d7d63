"""Lets any scikit-learn classifier join a study."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from sklearn.base import clone

from panelist.arrays import Floats
from panelist.classifiers.base import Classifier
from panelist.classifiers.rules import Rule
from panelist.data.preparation.training import Training


def fit_outside(estimator: Any, data: Training, rng: np.random.Generator) -> Any:
    """A copy of `estimator`, seeded by the study and fitted to the weights as repeated rows."""
    estimator = clone(estimator)
    unseeded = {
        name: int(rng.integers(2**31))
        for name, value in estimator.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    }
    rows = np.repeat(np.arange(len(data.y)), data.weights)
    return estimator.set_params(**unseeded).fit(data.columns.T[rows], data.y[rows])


@dataclass(frozen=True, eq=False)
class OutsideRule(Rule):
    """A fitted estimator. It is code, so it is never saved."""

    kind: ClassVar[str] = "outside"
    estimator: Any

    def score(self, columns: Floats) -> Floats:
        if hasattr(self.estimator, "decision_function"):
            return np.asarray(self.estimator.decision_function(columns.T), np.float64)
        if hasattr(self.estimator, "predict_proba"):
            return self.estimator.predict_proba(columns.T)[:, 1] - 0.5
        return self.estimator.predict(columns.T) - 0.5

    def check(self, terms: int) -> None:
        raise ValueError("an outside estimator cannot come from a file")


class OutsideClassifier(Classifier):
    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def train(self, data: Training, rng: np.random.Generator) -> Rule:
        return OutsideRule(fit_outside(self.estimator, data, rng))


def as_classifier(estimator: Any) -> Classifier:
    return estimator if isinstance(estimator, Classifier) else OutsideClassifier(estimator)
