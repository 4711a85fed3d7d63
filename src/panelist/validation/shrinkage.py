"""How far some samples support a change to the level and the slope of a model's predictions."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy
from scipy.special import softmax

from panelist.arrays import Floats


class Hypothesis(NamedTuple):
    chance: float  # before the samples are seen
    level: float  # the SD of its change, in log odds or the like
    slope: float  # the SD of the logarithm of its factor


HYPOTHESES = (
    Hypothesis(0.5, 0.0, 0.0),
    Hypothesis(0.2, 1.0, 0.0),
    Hypothesis(0.2, 1.0, 0.5),
    Hypothesis(0.1, 5.0, 1.5),
)
STEP = 1e-3  # in prior SDs, for the curvature
STEEPEST = 20.0  # the logarithm of a factor


class Change(NamedTuple):
    level: Floats
    factor: float  # on the slope, and so above 0
    chance: float  # that there is any


def supported_change(log_likelihood: Callable[[Floats, float], float], levels: int = 1) -> Change:
    """The hypotheses' best changes, averaged by their chances given the samples.

    `log_likelihood` takes a change of each level, and a factor on the slope.
    """
    unchanged = log_likelihood(np.zeros(levels), 1.0)

    def gain(point: Floats) -> float:
        return log_likelihood(point[1:], np.exp(min(point[0], STEEPEST))) - unchanged

    points, evidence = zip(
        *(_mode(gain, np.r_[each.slope, [each.level] * levels]) for each in HYPOTHESES), strict=True
    )
    chances = softmax(np.log([each.chance for each in HYPOTHESES]) + evidence)
    point = chances @ np.array(points)
    return Change(point[1:], float(np.exp(point[0])), float(1 - chances[0]))


def _mode(gain: Callable[[Floats], float], sd: Floats) -> tuple[Floats, float]:
    """Under a normal prior, with the logarithm of the evidence by Laplace's approximation."""
    if not len(free := np.diag(sd)[sd > 0]):
        return sd, 0.0

    def loss(z: Floats) -> float:
        return float(z @ z / 2 - gain(z @ free))

    best = scipy.optimize.minimize(loss, np.zeros(len(free)), method="L-BFGS-B")
    differences = scipy.optimize.approx_fprime
    curvature = differences(best.x, lambda z: differences(z, loss, STEP), STEP)
    # The prior alone has a curvature of 1.
    widths = np.linalg.eigvalsh(np.atleast_2d(curvature)).clip(1)
    return best.x @ free, float(-best.fun - np.log(widths).sum() / 2)
