"""The area under the ROC curve. Ties count half, and an AUC below chance is never flipped."""

import math

import numpy as np
from scipy.special import ndtr, ndtri

from panelist.arrays import Array, Floats, Ints
from panelist.outcomes.base import Metric


def counts_above(score: Floats, y: Ints, weights: Array | None = None) -> tuple[Floats, Floats]:
    """False and true positives as the threshold falls past each distinct score, from (0, 0)."""
    level = np.unique(-np.asarray(score, np.float64), return_inverse=True)[1] + 1
    copies = 1.0 if weights is None else weights
    false, true = (np.bincount(level, copies * (y == label)) for label in (0, 1))
    return np.cumsum(false, dtype=np.float64), np.cumsum(true, dtype=np.float64)


def auc(score: Floats, y: Ints, weights: Array | None = None) -> float:
    """The chance that a positive outscores a negative; weights are copies."""
    false, true = counts_above(score, y, weights)
    return float(np.trapezoid(true, false) / (false[-1] * true[-1]))


class Concordance(Metric):
    """A share of pairs that are in the right order."""

    chance, useful, least, most = 0.5, 0.7, 0.0, 1.0

    def mixing(self, value: float) -> float:
        return 4 * value * (1 - value)

    def above_chance(self, value: float) -> float:
        # The arcsine undoes the crowding of values below 1.
        return math.asin(2 * value - 1) / 2

    def sharpened(self, value: float, blur: float) -> float:
        return float(ndtr(ndtri(value) / blur))
