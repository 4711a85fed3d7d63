"""The figures of several cohorts as one, by random effects."""

import math
from collections.abc import Sequence
from dataclasses import astuple
from typing import NamedTuple

import numpy as np
import scipy
from scipy.special import expit, logit, stdtrit

from panelist.arrays import Floats
from panelist.outcomes.base import Metric
from panelist.validation.intervals import Interval, Z

FEWEST_TO_PREDICT = 3


class Pooled(NamedTuple):
    estimate: float
    low: float
    high: float
    prediction_low: float | None = None
    prediction_high: float | None = None


def pooled(figures: Sequence[Interval], samples: Sequence[int], metric: type[Metric]) -> Pooled:
    """On the logit scale, or for a metric without a least value, on that of log(1 − value)."""
    if len(figures) == 1:
        return Pooled(*astuple(figures[0]))
    edge = 0.5 / np.array(samples)  # a perfect figure counts as half a sample short of it
    given = np.array([[each.estimate, each.low, each.high] for each in figures]).T
    within = given.clip(metric.least + edge, metric.most - edge)
    is_share = math.isfinite(metric.least)
    estimate, low, high = logit(within) if is_share else -np.log1p(-within)
    sides = np.count_nonzero(within[1:] == given[1:], axis=0) == 2
    reach = np.where(sides, (high - low) / 2, np.maximum(estimate - low, high - estimate))
    # Both limits at the edge: as precise as so many samples can be.
    found = random_effects(estimate, (np.where(reach > 0, reach, Z) / Z) ** 2)
    back = expit if is_share else lambda value: -np.expm1(-value)
    return Pooled(*(float(back(each)) for each in found if each is not None))


def random_effects(effects: Floats, variances: Floats) -> Pooled:
    """REML, and Hartung and Knapp's interval, which is never made narrower than the usual one.

    Two cohorts cannot show how cohorts scatter, so they get the usual interval and no more.
    """
    between, count = _variance_between(effects, variances), len(effects)
    weights = 1 / (variances + between)
    mean, variance = float(np.average(effects, weights=weights)), float(1 / weights.sum())
    if count < FEWEST_TO_PREDICT:
        return Pooled(mean, mean - Z * variance**0.5, mean + Z * variance**0.5)
    variance *= max(float(weights @ (effects - mean) ** 2) / (count - 1), 1.0)
    # REML often finds no scatter among a few cohorts, and its prediction then holds only 86%.
    between = max(between, _sidik_jonkman(effects, variances))
    near, far = stdtrit(count - 1, 0.975) * np.sqrt([variance, variance + between])
    return Pooled(mean, mean - near, mean + near, mean - far, mean + far)


def _sidik_jonkman(effects: Floats, variances: Floats) -> float:
    weights = 1 / (variances + effects.var())
    squares = weights @ (effects - np.average(effects, weights=weights)) ** 2
    return float(effects.var() * squares / (len(effects) - 1))


def _variance_between(effects: Floats, variances: Floats) -> float:
    def deviance(between: float) -> float:
        weights = 1 / (variances + between)
        squares = weights @ (effects - np.average(effects, weights=weights)) ** 2
        return float(squares + np.log(weights.sum()) - np.log(weights).sum())

    bounds = 0, 2 * np.ptp(effects) ** 2 + 1e-9
    best = scipy.optimize.minimize_scalar(deviance, bounds=bounds, options={"xatol": 1e-9}).x
    return min(0.0, float(best), key=deviance)
