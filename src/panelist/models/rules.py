"""What a fitted classifier is: plain arrays and a way to score rows with them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import log_softmax

from panelist.arrays import Floats, Ints
from panelist.outcomes.base import Outcome
from panelist.outcomes.classes import Classes
from panelist.outcomes.continuous import Continuous

# Softening leaves a z-score well below this nearly alone, and makes one beyond it logarithmic.
KNEE = 2.0


class Rule(ABC):
    """A frozen dataclass whose fields are arrays, numbers or other rules, so it saves as data.

    Saved rules come from files: `check` must reject any that `score` could not use safely.
    """

    kinds: ClassVar[dict[str, type["Rule"]]] = {}
    kind: ClassVar[str]  # its name in saved models
    neutral: ClassVar[float] = 0.0  # the classifier itself says "positive" above this score
    holds_training_values: ClassVar[bool] = False
    can_be_saved: ClassVar[bool] = True

    def __init_subclass__(cls) -> None:
        Rule.kinds[cls.kind] = cls

    @abstractmethod
    def score(self, columns: Floats) -> Floats:
        """A score for each row of C-contiguous `columns` (terms, rows).

        Higher means the positive class, or shorter survival. A continuous outcome is predicted in
        its units. Several classes get (rows, classes) log-probabilities, up to a row's constant.
        Equal rows get exactly equal scores, whatever rows they are scored with.
        """

    @abstractmethod
    def check(self, terms: int) -> None:
        """Raise ValueError unless this rule can score rows of that many terms."""


@dataclass(frozen=True, eq=False)
class LinearRule(Rule):
    kind: ClassVar[str] = "linear"
    coefficients: Floats
    intercept: float

    def score(self, columns: Floats) -> Floats:
        # BLAS would round a row's sum differently by its position, and so break ties.
        products = np.multiply(columns.T, self.coefficients, order="C")
        return products.sum(axis=1) + self.intercept

    def check(self, terms: int) -> None:
        if self.coefficients.shape != (terms,):
            raise ValueError("the coefficients do not match the terms")


@dataclass(frozen=True, eq=False)
class MultinomialRule(Rule):
    kind: ClassVar[str] = "multinomial"
    coefficients: Floats  # (classes, terms)
    intercepts: Floats  # (classes,)

    def score(self, columns: Floats) -> Floats:
        lines = map(LinearRule, self.coefficients, self.intercepts)
        return np.column_stack([line.score(columns) for line in lines])

    def check(self, terms: int) -> None:
        if self.intercepts.ndim != 1 or len(self.intercepts) < 2:
            raise ValueError("the intercepts are not those of several classes")
        if self.coefficients.shape != (len(self.intercepts), terms):
            raise ValueError("the coefficients do not match the classes and the terms")


@dataclass(frozen=True, eq=False)
class SoftenedRule(Rule):
    """A linear rule on z / 2 of the `forced` terms and on asinh(z / 2) of the others."""

    kind: ClassVar[str] = "softened"
    centre: Floats
    factor: Floats
    forced: int
    linear: LinearRule | MultinomialRule

    def score(self, columns: Floats) -> Floats:
        softened = (columns - self.centre[:, None]) * (self.factor[:, None] / KNEE)
        np.arcsinh(softened[self.forced :], out=softened[self.forced :])
        scores = self.linear.score(softened)
        return scores if scores.ndim == 1 else log_softmax(scores, axis=1)

    def check(self, terms: int) -> None:
        if not self.centre.shape == self.factor.shape == (terms,):
            raise ValueError("the scaling does not match the terms")
        if not isinstance(self.forced, int) or not 0 <= self.forced <= terms:
            raise ValueError("the covariates do not match the terms")
        self.linear.check(terms)


def log_shares(outcome: Classes, weights: Ints) -> Floats:
    """Of each class. One that is absent counts as half a row, so that its score stays finite."""
    copies = outcome.counts(weights)
    return np.log(np.maximum(copies, 0.5) / weights.sum())


def constant_rule(outcome: Outcome, weights: Ints) -> Rule:
    """The rule of a panel without terms."""
    if isinstance(outcome, Classes):
        return MultinomialRule(np.empty((len(outcome.classes), 0)), log_shares(outcome, weights))
    if isinstance(outcome, Continuous):
        return LinearRule(np.empty(0), float(np.average(outcome.values, weights=weights)))
    return LinearRule(np.empty(0), 0.0)
