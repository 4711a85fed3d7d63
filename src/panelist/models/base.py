"""What all models share. A model supplies `train`; this adds scikit-learn's interface."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from panelist.arrays import Floats
from panelist.data.preparation.training import Training
from panelist.methods import Traits
from panelist.models.kind import kind_named
from panelist.models.rules import Rule
from panelist.parameters import Constrained


def generator(estimator: BaseEstimator) -> np.random.Generator:
    """Random numbers from an estimator's `random_state`; one that has none is repeatable."""
    state = check_random_state(getattr(estimator, "random_state", 0))
    return np.random.default_rng(state.randint(2**31))


class Model(Constrained, ABC):
    """Base of the models of every kind of outcome. After `fit`, `rule_` holds what was learnt."""

    traits: ClassVar[Traits] = Traits("a model")
    takes: ClassVar[str]  # the kind of outcome that `fit` reads y as
    scores_likelihood: ClassVar[bool] = False  # so a score of two classes is a log-odds

    @classmethod
    def bases_for(cls, kind: str) -> tuple[type, ...]:
        """Those of this method's public class for a kind of outcome."""
        return kind_named(kind).interface, cls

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
        X, outcome, labels = kind_named(self.takes).read(self, X, y, least_rows=1)
        if labels is not None:
            self.classes_ = labels
        return Training.of(X, outcome)

    def _scores(self, X: Any) -> Floats:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        return self.rule_.score(np.array(X.T, order="C"))
