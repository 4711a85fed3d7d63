"""95% intervals for the true AUC of the model that is fitted to all samples."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr, ndtri

from panelist.arrays import Floats, Ints
from panelist.validation.resamples import groups_of_rarer_class
from panelist.validation.scores import HeldOut

Z = float(ndtri(0.975))
# Refitting adds error that the held-out scores do not show; docs/verdict.md has the evidence.
WIDENING = 1.5
LEARNING = 0.5
PRIOR_GROUPS = 4.0


@dataclass(frozen=True)
class Interval:
    estimate: float
    low: float
    high: float


def auc_intervals(held_out: HeldOut) -> list[Interval]:
    """Each configuration's held-out AUC, valid for one that was named in advance."""
    return [
        auc_interval(held_out, configuration, float(estimate))
        for configuration, estimate in enumerate(held_out.mean_aucs)
    ]


def auc_interval(held_out: HeldOut, configuration: int, estimate: float) -> Interval:
    """The interval around an estimate that is as uncertain as this configuration's AUC."""
    low, high = _score_limits(held_out, configuration, estimate, Z * WIDENING)
    if high > 0.5:
        high = float(ndtr(ndtri(high) / held_out.training_share**LEARNING))
    return Interval(estimate, low, high)


def difference_interval(held_out: HeldOut, a: int, b: int) -> Interval:
    """The AUC of configuration `a` less that of `b`, paired on the same cells."""
    return gain_interval(held_out, a, b, float(held_out.mean_aucs[a] - held_out.mean_aucs[b]))


def gain_interval(held_out: HeldOut, a: int, b: int, estimate: float) -> Interval:
    """The interval around an estimate that is as uncertain as the difference of `a` and `b`."""
    reach = Z * WIDENING * float(np.linalg.norm(held_out.influence[a] - held_out.influence[b]))
    return Interval(estimate, max(estimate - reach, -1.0), min(estimate + reach, 1.0))


def external_auc_interval(score: Floats, y: Ints, groups: Ints) -> Interval:
    """The AUC of a fixed model on a new cohort that holds both classes."""
    cohort = HeldOut(y, groups, np.arange(len(y)), np.zeros(len(y), np.int64), score[None])
    estimate = float(cohort.mean_aucs[0])
    return Interval(estimate, *_score_limits(cohort, 0, estimate, Z))


def _score_limits(
    held_out: HeldOut, configuration: int, estimate: float, errors: float
) -> tuple[float, float]:
    """The true AUCs from which the estimate lies `errors` of their own standard errors away."""
    scale = errors**2 * _design_effect(held_out, configuration)
    positives = int(held_out.y.sum())
    negatives = len(held_out.y) - positives

    def lower_limit(value: float) -> float:
        def excess(truth: float) -> float:
            return (value - truth) ** 2 - scale * _typical_variance(truth, positives, negatives)

        return brentq(excess, 0, value - 1e-9) if value > 1e-6 else 0.0

    return lower_limit(estimate), 1 - lower_limit(1 - estimate)


def _typical_variance(auc: float, positives: int, negatives: int) -> float:
    """Hanley and McNeil's variance for independent samples, in Newcombe's symmetric form."""
    shape = (1 - auc) / (2 - auc) + auc / (1 + auc)
    others = (positives + negatives) / 2 - 1
    return auc * (1 - auc) * (1 + others * shape) / (positives * negatives)


def _design_effect(held_out: HeldOut, configuration: int) -> float:
    """DeLong's variance over the typical one, drawn to a cautious guess where data say little."""
    y, groups = held_out.y, held_out.groups
    positives, negatives = int(y.sum()), int((1 - y).sum())
    imbalance = np.bincount(groups, np.where(y == 1, 1 / positives, -1 / negatives))
    if_groups_were_copies = max(1.0, imbalance @ imbalance / (1 / positives + 1 / negatives))
    auc = float(np.clip(held_out.mean_aucs[configuration], 1e-9, 1 - 1e-9))
    influence = held_out.influence[configuration]
    observed = influence @ influence / _typical_variance(auc, positives, negatives)
    evidence = (groups_of_rarer_class(y, groups) - 1) * 4 * auc * (1 - auc)
    return (evidence * observed + PRIOR_GROUPS * if_groups_were_copies) / (evidence + PRIOR_GROUPS)
