"""What all models share. A model supplies `train`; this adds scikit-learn's interface."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from panelist.arrays import Array, Floats
from panelist.data.preparation.training import Training
from panelist.methods import Traits
from panelist.models.rules import Rule
from panelist.models.targets import survival_of, validated
from panelist.parameters import Constrained


def generator(estimator: BaseEstimator) -> np.random.Generator:
    """Random numbers from an estimator's `random_state`; one that has none is repeatable."""
    state = check_random_state(getattr(estimator, "random_state", 0))
    return np.random.default_rng(state.randint(2**31))


class Model(Constrained, ABC):
    """Base of the models of every kind of outcome. After `fit`, `rule_` holds what was learnt."""

    traits: ClassVar[Traits] = Traits("a model")
    takes: ClassVar[str]  # the kind of outcome that `fit` reads y as

    @abstractmethod
    def train(self, data: Training, rng: np.random.Generator) -> Rule:
        """Fit to the weighted rows of `data`, whose outcomes vary. Leaves `self` unchanged.

        There is at least one term, and any of them may be constant.
        """

    def fit(self, X: Any, y: Any) -> Self:
        """Fit to X (samples, columns) and the outcomes y."""
        self.rule_ = self.train(self._training(X, y), generator(self))
        return self

    def _training(self, X: Any, y: Any) -> Training:
        """Check the parameters and the arguments of `fit`, and record any classes."""
        self.check_parameters()
        X, outcome, labels = validated(self, X, y, self.takes)
        if labels is not None:
            self.classes_ = labels
        return Training.of(X, outcome)

    def _scores(self, X: Any) -> Floats:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        return self.rule_.score(np.array(X.T, order="C"))


class Classifier(ClassifierMixin, Model):
    """Base of the models of two classes; the later in sorted order is positive."""

    traits: ClassVar[Traits] = Traits("a classifier")
    takes = "binary"

    def leave_one_out(self, data: Training, rng: np.random.Generator) -> Floats:
        """Each row's margin (score less the rule's `neutral`) from a fit without it or its copies.

        Rows of weight 0 get 0. Subclasses override this with a shortcut to the same figures.
        """
        margins = np.zeros(len(data.y))
        for row in np.flatnonzero(data.weights):
            weights = data.weights.copy()
            weights[row] = 0
            rule = self.train(data.reweighted(weights), rng)
            margins[row] = rule.score(data.columns[:, [row]].copy())[0] - rule.neutral
        return margins

    def decision_function(self, X: Any) -> Floats:
        return self._scores(X) - self.rule_.neutral

    def predict(self, X: Any) -> Array:
        is_positive = self.decision_function(X) > 0
        return self.classes_[is_positive.astype(int)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class Regressor(RegressorMixin, Model):
    """Base of the models of a continuous outcome."""

    takes = "continuous"

    def predict(self, X: Any) -> Floats:
        return self._scores(X)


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


class MulticlassModel(ClassifierMixin, Model):
    """Base of the models of several classes."""

    takes = "classes"

    def predict_proba(self, X: Any) -> Floats:
        """The probabilities (samples, classes) of `classes_`."""
        return softmax(self._scores(X), axis=1)

    def predict(self, X: Any) -> Array:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]
