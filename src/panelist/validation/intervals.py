"""95% intervals for the true performance of the model that is fitted to all samples."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import scipy
from scipy.special import ndtri, stdtrit

from panelist.arrays import Floats, Ints
from panelist.outcomes.base import Metric, Outcome
from panelist.validation import constants
from panelist.validation.scores import HeldOut

Z = float(ndtri(0.975))


@dataclass(frozen=True)
class Interval:
    estimate: float
    low: float
    high: float


def intervals(held_out: HeldOut) -> list[Interval]:
    """Each configuration's held-out performance; no allowance is made for choosing among them."""
    return [
        interval(held_out, configuration, float(estimate))
        for configuration, estimate in enumerate(held_out.means)
    ]


def interval(
    held_out: HeldOut, configuration: int, estimate: float, reach: float = 1.0
) -> Interval:
    """The interval around an estimate whose error is `reach` times this configuration's."""

    def around(table: HeldOut) -> Interval:
        shift = float(table.means[configuration] - held_out.means[configuration])
        return _interval(table, configuration, min(estimate + shift, table.metric.most), reach)

    return _with_and_without_extremes(held_out, around, held_out.metric.chance)


def _with_and_without_extremes(
    held_out: HeldOut, of: Callable[[HeldOut], Interval], nothing: float
) -> Interval:
    """No limit may rest on a few samples, so it must hold among the others too."""
    whole, rest = of(held_out), held_out.without_extremes
    if rest is None:
        return whole
    if not rest.outcome.can_fit(np.ones(len(rest.outcome))):
        return replace(whole, low=min(whole.low, nothing))
    others = of(rest)
    # Models that a wild outcome misled can be wrong without bound; that is merely useless.
    low = min(whole.low, max(others.low, nothing - 1))
    return Interval(whole.estimate, low, max(whole.high, others.high))


def _interval(held_out: HeldOut, configuration: int, estimate: float, reach: float) -> Interval:
    metric = held_out.metric
    settled = max(metric.mixing(estimate), 0.1) ** constants.SETTLING
    inflation = reach**2 * settled * _inflation(held_out, configuration)
    low, high = _score_limits(metric, estimate, inflation)
    if high > metric.chance:
        high = metric.sharpened(high, held_out.training_share**constants.LEARNING)
    return Interval(estimate, low, high)


def errors_above_chance(held_out: HeldOut, configuration: int, estimate: float) -> float:
    """In standard errors under no signal."""
    metric = held_out.metric
    variance = _inflation(held_out, configuration) * metric.typical_variance(metric.chance)
    return metric.above_chance(estimate) / math.sqrt(variance)


def difference_interval(held_out: HeldOut, a: int, b: int) -> Interval:
    """The performance of configuration `a` less that of `b`, paired on the same predictions."""
    span = held_out.metric.most - held_out.metric.least

    def paired(table: HeldOut) -> Interval:
        estimate = float(table.means[a] - table.means[b])
        reach = Z * float(difference_errors(table)[a, b])
        return Interval(estimate, max(estimate - reach, -span), min(estimate + reach, span))

    return _with_and_without_extremes(held_out, paired, 0.0)


def difference_errors(held_out: HeldOut) -> Floats:
    """(configurations, configurations) Standard errors of the differences."""
    variance = np.diag(held_out.covariance)
    paired = np.maximum(variance[:, None] + variance - 2 * held_out.covariance, 0)
    widened = (constants.DIFFERENCE_WIDENING * _delong_widening(held_out)) ** 2 * paired
    unseen = constants.UNSEEN_DIFFERENCE / held_out.metric.units
    return np.sqrt((widened + unseen**2) * _few_groups(held_out))


def external_interval(score: Floats, outcome: Outcome, groups: Ints) -> Interval:
    """The performance of a fixed model on a new cohort."""
    count = len(groups)
    cohort = HeldOut(outcome, groups, np.arange(count), np.zeros(count, np.int64), score[None])

    def fixed(table: HeldOut) -> Interval:
        estimate = float(table.means[0])
        inflation = _pooled_inflation(table, 0, 1.0, 1.0, constants.PRIOR_GROUPS_EXTERNAL)
        return Interval(estimate, *_score_limits(table.metric, estimate, inflation))

    return _with_and_without_extremes(cohort, fixed, cohort.metric.chance)


def _score_limits(metric: Metric, estimate: float, inflation: float) -> tuple[float, float]:
    """The true values from which the estimate lies Z of their own standard errors away."""

    def limit(bound: float, inward: int) -> float:
        reach = inward * (estimate - bound)

        def excess(step: float) -> float:
            variance = inflation * metric.typical_variance(bound + inward * step)
            return (reach - step) ** 2 - Z**2 * variance

        if reach <= 1e-6 or excess(0) <= 0:
            return bound
        return bound + inward * scipy.optimize.brentq(excess, 0, reach - 1e-9, xtol=1e-9)

    least = metric.least
    if math.isinf(least):
        least = estimate - 1
        while (estimate - least) ** 2 <= Z**2 * inflation * metric.typical_variance(least):
            least -= estimate - least
    return limit(least, 1), limit(metric.most, -1)


def _inflation(held_out: HeldOut, configuration: int) -> float:
    """The variance of a held-out figure over the typical one."""
    widenings = _delong_widening(held_out), constants.TYPICAL_WIDENING
    return _pooled_inflation(held_out, configuration, *widenings, constants.PRIOR_GROUPS)


def _pooled_inflation(
    held_out: HeldOut, configuration: int, delong: float, typical: float, prior_groups: float
) -> float:
    """Pool the observed variance with the typical one, each widened by the factor of its name.

    DeLong's follows the data, but is erratic when few groups are misranked.
    """
    metric = held_out.metric
    value = float(np.clip(held_out.means[configuration], metric.least + 1e-9, metric.most - 1e-9))
    variance = float(held_out.covariance[configuration, configuration])
    observed = variance / metric.typical_variance(value)
    evidence = (metric.units - 1) * metric.mixing(value)
    pooled = evidence * delong**2 * observed + prior_groups * typical**2 * metric.design_effect
    return pooled / (evidence + prior_groups) * _few_groups(held_out)


def _delong_widening(held_out: HeldOut) -> float:
    """Repeats average away much of DeLong's variance, but little of the true one."""
    repeats = len(held_out.row) / np.count_nonzero(np.bincount(held_out.row))
    many, one = constants.DELONG_WIDENING, constants.DELONG_WIDENING_ONE_REPEAT
    return many - (many - one) / float(repeats)


def _few_groups(held_out: HeldOut) -> float:
    """The factor on a variance that turns the normal quantile into Student's."""
    groups = np.count_nonzero(np.bincount(held_out.groups))
    return (float(stdtrit(max(groups - 1, 4), 0.975)) / Z) ** 2
