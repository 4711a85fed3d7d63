"""95% intervals for the true AUC of the model that is fitted to all samples.

The constants come from benchmarks/verdict.py; docs/verdict.md explains them.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr, ndtri, stdtrit

from panelist.arrays import Floats, Ints
from panelist.validation.scores import HeldOut

Z = float(ndtri(0.975))
# A sample also trains the models that score the others. This adds error that the scores hide.
TYPICAL_WIDENING = 1.45
DELONG_WIDENING = 1.8
DELONG_WIDENING_ONE_REPEAT = 1.25
DIFFERENCE_WIDENING = 1.1
SETTLING = 0.3  # how fast the widening fades as the AUC nears 1 and the models stop changing
LEARNING = 0.75  # the final model's separation may grow as this power of the training rows
PRIOR_GROUPS = 15  # the worth of the typical variance beside DeLong's
PRIOR_GROUPS_EXTERNAL = 4
UNSEEN_DIFFERENCE = 0.3  # in groups of the rarer class: equal scores so far prove no equality


@dataclass(frozen=True)
class Interval:
    estimate: float
    low: float
    high: float


def auc_intervals(held_out: HeldOut) -> list[Interval]:
    """Each configuration's held-out AUC; no allowance is made for choosing among them."""
    return [
        auc_interval(held_out, configuration, float(estimate))
        for configuration, estimate in enumerate(held_out.mean_aucs)
    ]


def auc_interval(held_out: HeldOut, configuration: int, estimate: float) -> Interval:
    """The interval around an estimate that is as uncertain as this configuration's AUC."""
    settled = max(_mixing(estimate), 0.1) ** SETTLING
    low, high = _score_limits(estimate, settled * _inflation(held_out, configuration), held_out.y)
    if high > 0.5:
        high = float(ndtr(ndtri(high) / held_out.training_share**LEARNING))
    return Interval(estimate, low, high)


def errors_above_chance(held_out: HeldOut, configuration: int, estimate: float) -> float:
    """How far an estimate lies above 0.5, in standard errors under no signal."""
    variance = _inflation(held_out, configuration) * _typical_variance(0.5, held_out.y)
    # The arcsine undoes the crowding of AUCs below 1.
    return math.asin(2 * estimate - 1) / 2 / math.sqrt(variance)


def difference_interval(held_out: HeldOut, a: int, b: int) -> Interval:
    """The AUC of configuration `a` less that of `b`, paired on the same cells."""
    estimate = float(held_out.mean_aucs[a] - held_out.mean_aucs[b])
    reach = Z * float(difference_errors(held_out)[a, b])
    return Interval(estimate, max(estimate - reach, -1.0), min(estimate + reach, 1.0))


def difference_errors(held_out: HeldOut) -> Floats:
    """(configurations, configurations) Standard errors of the differences in AUC."""
    variance = np.diag(held_out.covariance)
    paired = np.maximum(variance[:, None] + variance - 2 * held_out.covariance, 0)
    widened = (DIFFERENCE_WIDENING * _delong_widening(held_out)) ** 2 * paired
    unseen = UNSEEN_DIFFERENCE / held_out.groups_of_rarer_class
    return np.sqrt((widened + unseen**2) * _few_groups(held_out))


def external_auc_interval(score: Floats, y: Ints, groups: Ints) -> Interval:
    """The AUC of a fixed model on a new cohort that holds both classes."""
    cohort = HeldOut(y, groups, np.arange(len(y)), np.zeros(len(y), np.int64), score[None])
    estimate = float(cohort.mean_aucs[0])
    inflation = _pooled_inflation(cohort, 0, 1.0, 1.0, PRIOR_GROUPS_EXTERNAL)
    return Interval(estimate, *_score_limits(estimate, inflation, y))


def _score_limits(estimate: float, inflation: float, y: Ints) -> tuple[float, float]:
    """The true AUCs from which the estimate lies Z of their own standard errors away."""

    def lower_limit(value: float) -> float:
        def excess(truth: float) -> float:
            return (value - truth) ** 2 - Z**2 * inflation * _typical_variance(truth, y)

        return brentq(excess, 0, value - 1e-9, xtol=1e-9) if value > 1e-6 else 0.0

    return lower_limit(estimate), 1 - lower_limit(1 - estimate)


def _typical_variance(auc: float, y: Ints) -> float:
    """Hanley and McNeil's variance for independent samples, in Newcombe's symmetric form."""
    positives = int(np.count_nonzero(y))
    shape = (1 - auc) / (2 - auc) + auc / (1 + auc)
    return auc * (1 - auc) * (1 + (len(y) / 2 - 1) * shape) / (positives * (len(y) - positives))


def _inflation(held_out: HeldOut, configuration: int) -> float:
    """The variance of a held-out AUC over the typical one."""
    widening = _delong_widening(held_out)
    return _pooled_inflation(held_out, configuration, widening, TYPICAL_WIDENING, PRIOR_GROUPS)


def _pooled_inflation(
    held_out: HeldOut, configuration: int, delong: float, typical: float, prior_groups: float
) -> float:
    """Pool DeLong's variance with the typical one, each widened by the factor of its name.

    DeLong's follows the data, but is erratic when few groups of the rarer class are misranked.
    """
    y = held_out.y
    shares = np.where(y == 1, 1 / y.sum(), -1 / (1 - y).sum())
    imbalance = np.bincount(held_out.groups, shares)
    if_groups_were_copies = max(1.0, float(imbalance @ imbalance / (shares @ shares)))
    auc = float(np.clip(held_out.mean_aucs[configuration], 1e-9, 1 - 1e-9))
    observed = float(held_out.covariance[configuration, configuration]) / _typical_variance(auc, y)
    evidence = (held_out.groups_of_rarer_class - 1) * _mixing(auc)
    pooled = evidence * delong**2 * observed + prior_groups * typical**2 * if_groups_were_copies
    return pooled / (evidence + prior_groups) * _few_groups(held_out)


def _mixing(auc: float) -> float:
    """1 where the scores leave the classes mixed, 0 where they separate them."""
    return 4 * auc * (1 - auc)


def _delong_widening(held_out: HeldOut) -> float:
    """Repeats average away much of DeLong's variance, but little of the true one."""
    repeats = len(held_out.row) / np.count_nonzero(np.bincount(held_out.row))
    return DELONG_WIDENING - (DELONG_WIDENING - DELONG_WIDENING_ONE_REPEAT) / float(repeats)


def _few_groups(held_out: HeldOut) -> float:
    """The factor on a variance that turns the normal quantile into Student's."""
    groups = np.count_nonzero(np.bincount(held_out.groups))
    return (float(stdtrit(max(groups - 1, 4), 0.975)) / Z) ** 2
