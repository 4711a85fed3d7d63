"""Intervals for what a model does at its threshold, and for its calibration.

Every array has an entry for each prediction. The estimates are those of the kinds' measures.
"""

import numpy as np
from msgspec import Struct
from scipy.special import expit, logit

from panelist.arrays import Array, Floats, Ints
from panelist.kernels.glm.sigmoid import fit_sigmoid
from panelist.validation.intervals import Interval
from panelist.validation.measures.shares import Predictions

DRAWS = 4000


class ThresholdIntervals(Struct, frozen=True):
    sensitivity: Interval
    specificity: Interval
    ppv: Interval | None  # None if nobody is called positive
    npv: Interval | None


class ProbabilityIntervals(Struct, frozen=True):
    brier: Interval
    slope: Interval | None  # None unless the classes' probabilities overlap
    intercept: Interval | None


def threshold_intervals(
    whose: Predictions, y: Ints, called: Array, prevalence: float | None = None, luck: float = 0.0
) -> ThresholdIntervals:
    """A stated `prevalence` counts as known. `luck` is what the winner's AUC was corrected by."""
    rng, found, draws = np.random.default_rng(0), [], []
    for label in (1, 0):
        own, right = whose.take(y == label), called[y == label] == label
        share, worth = own.share(right), own.worth(right)
        found.append(Interval(share.estimate, max(share.low - luck, 0.0), share.high))
        draws.append(_plausible(share.estimate, worth, rng))
    prevalences: Floats | float | None = prevalence
    if prevalence is None or prevalences is None:
        prevalence = float(y.mean())
        prevalences = _plausible(prevalence, whose.worth(y) * whose.widening**2, rng)

    def predictive(own: int, share: float, shares: Floats | float) -> Interval | None:
        right, wrong = share * found[own].estimate, (1 - share) * (1 - found[1 - own].estimate)
        if not right + wrong:
            return None
        estimate, limits = right / (right + wrong), []
        for lost, tail in ((luck, 0.025), (0.0, 0.975)):
            hit, other = (np.maximum(draws[each] - lost, 0) for each in (own, 1 - own))
            values = shares * hit / (shares * hit + (1 - shares) * (1 - other) + 1e-300)
            limits.append(float(np.quantile(values, tail)))
        return Interval(estimate, min(limits[0], estimate), max(limits[1], estimate))

    ppv, npv = (
        predictive(0, prevalence, prevalences),
        predictive(1, 1 - prevalence, 1 - prevalences),
    )
    return ThresholdIntervals(found[0], found[1], ppv, npv)


def probability_intervals(whose: Predictions, y: Ints, probability: Floats) -> ProbabilityIntervals:
    brier = whose.loss((probability - y) ** 2)
    log_odds = logit(np.clip(probability, 1e-12, 1 - 1e-12), dtype=np.float64)
    negatives, positives = log_odds[y == 0], log_odds[y == 1]
    if not (positives.min() < negatives.max() and negatives.min() < positives.max()):
        return ProbabilityIntervals(brier, None, None)
    line = np.array(fit_sigmoid(log_odds, y.astype(np.float64), np.ones(len(y)), 0.0))
    design = np.column_stack([log_odds, np.ones(len(y))])
    fitted = expit(design @ line)
    inverse = np.linalg.pinv(design.T * (fitted * (1 - fitted)) @ design)
    influence = inverse @ design.T * (y - fitted)
    by_model = np.diag(inverse) * len(y) / len(np.unique(whose.row))
    slope, intercept = map(whose.around, line, influence, by_model)
    return ProbabilityIntervals(brier, slope, intercept)


def _plausible(share: float, count: float, rng: np.random.Generator) -> Floats:
    """Draws from Jeffreys' posterior."""
    return rng.beta(count * share + 0.5, count * (1 - share) + 0.5, DRAWS)
