"""What all classifiers share. A classifier supplies `train`; this adds scikit-learn's interface."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from panelist.arrays import Array, Floats, Ints
from panelist.classifiers.rules import Rule
from panelist.data.preparation.training import Training
from panelist.methods import Traits
from panelist.parameters import Constrained


def two_classes(y: Array) -> tuple[Array, Ints]:
    """The two labels in sorted order, and y as 0 and 1."""
    check_classification_targets(y)
    classes, codes = np.unique(y, return_inverse=True)
    if len(classes) > 2:
        raise ValueError(f"Only binary classification is supported; y has {len(classes)} classes.")
    if len(classes) < 2:
        raise ValueError("Two classes are needed, but y has only one class.")
    return classes, codes.astype(np.int64)


def generator(estimator: BaseEstimator) -> np.random.Generator:
    """Random numbers from an estimator's `random_state`; one that has none is repeatable."""
    state = check_random_state(getattr(estimator, "random_state", 0))
    return np.random.default_rng(state.randint(2**31))


class Classifier(ClassifierMixin, Constrained, ABC):
    """Base of the classifiers. After `fit`, `rule_` holds what was learnt."""

    traits: ClassVar[Traits] = Traits("a classifier")

    @abstractmethod
    def train(self, data: Training, rng: np.random.Generator) -> Rule:
        """Fit to the weighted rows of `data`, which hold both classes. Leaves `self` unchanged.

        There is at least one term, and any of them may be constant.
        """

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

    def fit(self, X: Any, y: Any) -> Self:
        """Fit to X (samples, columns) and two classes; the later in sorted order is positive."""
        self.rule_ = self.train(self._training(X, y), generator(self))
        return self

    def _training(self, X: Any, y: Any) -> Training:
        """Check the parameters and the arguments of `fit`, and record the classes."""
        self.check_parameters()
        X, y = validate_data(self, X, y, dtype=np.float64)
        self.classes_, codes = two_classes(y)
        return Training.of(X, codes)

    def _scores(self, X: Any) -> Floats:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        return self.rule_.score(np.array(X.T, order="C"))

    def decision_function(self, X: Any) -> Floats:
        return self._scores(X) - self.rule_.neutral

    def predict(self, X: Any) -> Array:
        is_positive = self.decision_function(X) > 0
        return self.classes_[is_positive.astype(int)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
