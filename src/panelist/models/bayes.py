"""The naive Bayes classifier."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from panelist.arrays import Bools, Floats, Ints
from panelist.data.preparation.training import Training
from panelist.kernels.stats.bayes import fit_curves, left_out_evidence
from panelist.kinds.binary.methods import Classifier
from panelist.methods import Traits
from panelist.models.rules import Rule

TERMS_AT_ONCE = 512


@dataclass(frozen=True, eq=False)
class BayesRule(Rule):
    saved_as: ClassVar[str] = "bayes"
    curves: Floats  # (5, terms); see `kernels.bayes`
    two_valued: Bools
    prior_log_odds: float

    def score(self, columns: Floats) -> Floats:
        origin, factor, constant, slope, curvature = self.curves
        u = np.subtract(columns.T, origin, order="C") * factor
        np.clip(u, 0.0, 1.0, out=u, where=self.two_valued)
        return (constant + u * (slope + u * curvature)).sum(axis=1) + self.prior_log_odds

    def check(self, terms: int) -> None:
        if self.curves.shape != (5, terms) or self.two_valued.shape != (terms,):
            raise ValueError("the curves do not match the terms")
        if self.two_valued.dtype != bool:
            raise ValueError("two_valued must be true or false for each term")


class NaiveBayes(Classifier):
    """Treats the terms as independent within a class. The score is the log odds.

    A term with two values on the training rows gets add-one counts, as the classes do. Any other
    is normal within a class, with a standard deviation of at least a sixth of the mean gap
    between its distinct values. There are no parameters.

    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> round(NaiveBayes().fit(X[::2], y[::2]).score(X[1::2], y[1::2]), 2)
    0.94
    """

    traits = Traits("naive Bayes")

    def train(self, data: Training, rng: np.random.Generator) -> BayesRule:
        curves, two_valued = zip(*(fit_curves(*block) for block in _blocks(data)), strict=True)
        negatives, positives = np.bincount(data.y, data.weights, 2)
        prior = float(np.log((positives + 1) / (negatives + 1)))
        return BayesRule(np.concatenate(curves, axis=1), np.concatenate(two_valued), prior)

    def leave_one_out(self, data: Training, rng: np.random.Generator) -> Floats:
        """In closed form, and equal to refitting."""
        negatives, positives = np.bincount(data.y, data.weights, 2)
        own_positives = data.weights * data.y
        own_negatives = data.weights - own_positives
        margins = np.log((positives - own_positives + 1) / (negatives - own_negatives + 1))
        present = data.weights > 0
        margins[present] += sum(left_out_evidence(*block) for block in _blocks(data))
        return np.where(present, margins, 0.0)


def _blocks(data: Training) -> Iterator[tuple[Floats, Ints, Ints, Floats]]:
    """The kernels' arguments for the rows of positive weight, some terms at a time."""
    rows = np.flatnonzero(data.weights)
    y, weights = data.y[rows], data.weights[rows].astype(np.float64)
    for start in range(0, data.terms, TERMS_AT_ONCE):
        columns = data.columns[start : start + TERMS_AT_ONCE].take(rows, axis=1)
        yield columns, columns.argsort(axis=1), y, weights
