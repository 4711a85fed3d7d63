"""What a fitted classifier is: plain arrays and a way to score rows with them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from panelist.arrays import Floats


class Rule(ABC):
    """A frozen dataclass whose fields are arrays, numbers or other rules, so it saves as data.

    Saved rules come from files: `check` must reject any that `score` could not use safely.
    """

    kinds: ClassVar[dict[str, type["Rule"]]] = {}
    kind: ClassVar[str]  # its name in saved models
    neutral: ClassVar[float] = 0.0  # the classifier itself says "positive" above this score
    holds_training_values: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        Rule.kinds[cls.kind] = cls

    @abstractmethod
    def score(self, columns: Floats) -> Floats:
        """A score for each row of C-contiguous `columns` (terms, rows); higher means positive.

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
