"""What a fitted classifier is: plain arrays and a way to score rows with them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from scipy.special import log_softmax

from panelist.arrays import Floats

# Softening leaves a z-score well below this nearly alone, and makes one beyond it logarithmic.
KNEE = 2.0


class Rule(ABC):
    """A frozen dataclass whose fields are arrays, numbers or other rules, so it saves as data.

    Saved rules come from files: `check` must reject any that `score` could not use safely.
    """

    by_name: ClassVar[dict[str, type["Rule"]]] = {}
    saved_as: ClassVar[str]  # its name in saved models
    neutral: ClassVar[float] = 0.0  # the classifier itself says "positive" above this score
    holds_training_values: ClassVar[bool] = False
    can_be_saved: ClassVar[bool] = True

    def __init_subclass__(cls) -> None:
        Rule.by_name[cls.saved_as] = cls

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
    saved_as: ClassVar[str] = "linear"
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
    saved_as: ClassVar[str] = "multinomial"
    is_of_classes: ClassVar[bool] = True  # so that only the differences of its scores count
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
class SeparateLines(MultinomialRule):
    """A line for each part of an outcome."""

    saved_as: ClassVar[str] = "separate lines"
    is_of_classes: ClassVar[bool] = False


Linear = LinearRule | MultinomialRule


@dataclass(frozen=True, eq=False)
class SoftenedRule(Rule):
    """A linear rule on z / 2 of the `forced` terms, and asinh(z / 2) of the others."""

    saved_as: ClassVar[str] = "softened"
    centre: Floats
    factor: Floats
    forced: int
    linear: Linear

    def score(self, columns: Floats) -> Floats:
        # Slower than the kernel, but spares a prediction from loading one.
        softened = np.subtract(columns, self.centre[:, None], order="C")
        softened *= self.factor[:, None] / KNEE
        np.arcsinh(markers := softened[self.forced :].reshape(-1), out=markers)
        scores = self.linear.score(softened)
        is_of_classes = isinstance(self.linear, MultinomialRule) and self.linear.is_of_classes
        return log_softmax(scores, axis=1) if is_of_classes else scores

    def check(self, terms: int) -> None:
        if not self.centre.shape == self.factor.shape == (terms,):
            raise ValueError("the scaling does not match the terms")
        if not isinstance(self.forced, int) or not 0 <= self.forced <= terms:
            raise ValueError("the covariates do not match the terms")
        self.linear.check(terms)


@dataclass(frozen=True, eq=False)
class SeparateRules(Rule):
    """A rule for each part of an outcome."""

    saved_as: ClassVar[str] = "separate rules"
    rules: list[Rule]

    def __post_init__(self) -> None:
        for trait, of_all in (("holds_training_values", any), ("can_be_saved", all)):
            object.__setattr__(self, trait, of_all(getattr(each, trait) for each in self.rules))

    def score(self, columns: Floats) -> Floats:
        return np.column_stack([each.score(columns) for each in self.rules])

    def check(self, terms: int) -> None:
        for each in self.rules:
            each.check(terms)


def side_by_side(rules: list[Any]) -> Any:
    """Rules of the same terms and rows. Lines stay lines, and so keep their equations."""
    first = rules[0]
    if len(rules) == 1:
        return first
    if isinstance(first, SoftenedRule):  # one that is not softened has no slopes
        return replace(first, linear=side_by_side([getattr(x, "linear", x) for x in rules]))
    if not all(isinstance(each, LinearRule) for each in rules):
        return SeparateRules(rules)
    intercepts = np.array([each.intercept for each in rules])
    return SeparateLines(np.array([each.coefficients for each in rules]), intercepts)
