"""From scores to probabilities."""

import math

import numpy as np

from panelist.arrays import Array, Floats, Ints
from panelist.kernels.glm.sigmoid import fit_sigmoid


def fit_calibration(scores: Floats, y: Ints, weights: Array) -> tuple[float, float]:
    """Platt's sigmoid: the probability is expit(slope × score + intercept).

    A weight is a number of copies. Targets are smoothed, so separated classes give a finite slope.
    Scores that are constant or point the wrong way give slope 0 and the share of positives.
    """
    present = weights > 0
    copies, is_positive = weights[present].astype(np.float64), y[present] == 1
    total, positives = copies.sum(), copies @ is_positive
    targets = np.where(is_positive, (positives + 1) / (positives + 2), 1 / (total - positives + 2))
    slope, intercept = fit_sigmoid(np.asarray(scores[present], np.float64), targets, copies, 0.0)
    if slope > 0:
        return slope, intercept
    expected = copies @ targets
    return 0.0, math.log(expected / (total - expected))
