"""Lets any scikit-learn model join a study."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from scipy.special import softmax
from sklearn.base import clone

from panelist.arrays import Floats
from panelist.data.preparation.training import Training
from panelist.models.base import Classifier, Model
from panelist.models.rules import Rule
from panelist.models.targets import as_target
from panelist.outcomes.classes import Classes

# Keeps the logarithm of a probability of 0 finite.
LEAST_PROBABILITY = 1e-6


def fit_outside(estimator: Any, data: Training, rng: np.random.Generator) -> Any:
    """A copy of `estimator`, seeded by the study and fitted to the weights as repeated rows."""
    estimator = clone(estimator)
    unseeded = {
        name: int(rng.integers(2**31))
        for name, value in estimator.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    }
    rows = np.repeat(np.arange(len(data.weights)), data.weights)
    return estimator.set_params(**unseeded).fit(data.columns.T[rows], as_target(data.outcome)[rows])


@dataclass(frozen=True, eq=False)
class OutsideRule(Rule):
    """A fitted estimator. It is code, so it is never saved."""

    kind: ClassVar[str] = "outside"
    can_be_saved: ClassVar[bool] = False
    estimator: Any
    outcome_kind: str = "binary"
    classes: int = 0  # how many, where there are several
    sign: float = 1.0

    def score(self, columns: Floats) -> Floats:
        if self.outcome_kind == "classes":
            return np.log(np.maximum(self._probabilities(columns), LEAST_PROBABILITY))
        if self.outcome_kind != "binary":
            return self.sign * np.ravel(self.estimator.predict(columns.T)).astype(np.float64)
        if hasattr(self.estimator, "decision_function"):
            return np.asarray(self.estimator.decision_function(columns.T), np.float64)
        if hasattr(self.estimator, "predict_proba"):
            return self.estimator.predict_proba(columns.T)[:, 1] - 0.5
        return self.estimator.predict(columns.T) - 0.5

    def _probabilities(self, columns: Floats) -> Floats:
        """(rows, classes), though the estimator may not have met every class."""
        fitted, shares = self.estimator, np.zeros((columns.shape[1], self.classes))
        if hasattr(fitted, "predict_proba"):
            shares[:, fitted.classes_] = fitted.predict_proba(columns.T)
        elif hasattr(fitted, "decision_function") and len(fitted.classes_) > 2:
            shares[:, fitted.classes_] = softmax(fitted.decision_function(columns.T), axis=1)
        else:
            shares[np.arange(len(shares)), fitted.predict(columns.T)] = 1
        return shares

    def check(self, terms: int) -> None:
        raise ValueError("an outside estimator cannot come from a file")


class OutsideClassifier(Classifier):
    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def train(self, data: Training, rng: np.random.Generator) -> Rule:
        outcome = data.outcome
        classes = len(outcome.classes) if isinstance(outcome, Classes) else 0
        rule = OutsideRule(fit_outside(self.estimator, data, rng), outcome.kind, classes)
        if outcome.kind == "survival":
            # Some models predict a time and others a risk. The training rows show which.
            rows = np.flatnonzero(data.weights)
            scores = rule.score(data.columns.take(rows, axis=1))
            if outcome.metric(data.groups).value(scores, rows) < 0.5:
                return replace(rule, sign=-1.0)
        return rule


def as_classifier(estimator: Any) -> Any:
    return estimator if isinstance(estimator, Model) else OutsideClassifier(estimator)
