"""Cox hazard ratios of a panel's terms. They make no allowance for the terms' selection."""

import math

import numpy as np
from msgspec import Struct
from scipy.special import stdtr, stdtrit

from panelist.arrays import Floats, Ints
from panelist.outcomes.hazards import fit_cox
from panelist.outcomes.survival import Survival

LARGEST_LOG = 100.0  # a limit beyond this says nothing


class HazardRatio(Struct, frozen=True):
    ratio: float  # for a rise of `per`
    low: float
    high: float
    p: float
    per: float  # the SD; for a term with two values, the step between them
    coefficient: float  # the log ratio for a rise of 1
    error: float  # its standard error


class TermHazard(Struct, frozen=True):
    """None where a term is constant, follows from earlier ones, or has no finite ratio."""

    univariable: HazardRatio | None
    panel: HazardRatio | None  # beside all the other terms


def hazard_ratios(terms: Floats, outcome: Survival, groups: Ints) -> list[TermHazard]:
    """Of `terms` (terms, samples). Each fit takes the samples that have no gap in its terms."""
    return [
        TermHazard(_ratios(term[None], outcome, groups)[0], together)
        for term, together in zip(terms, _ratios(terms, outcome, groups), strict=True)
    ]


def _ratios(terms: Floats, outcome: Survival, groups: Ints) -> list[HazardRatio | None]:
    ratios: list[HazardRatio | None] = [None] * len(terms)
    rises = [_rise(term) for term in terms]
    complete = np.flatnonzero(np.isfinite(terms).all(axis=0))
    terms, outcome = np.asarray(terms[:, complete], np.float64), outcome.take(complete)
    group = np.unique(groups[complete], return_inverse=True)[1]
    if not outcome.can_fit(np.ones(len(outcome))) or not group.any():
        return ratios
    free = _independent(terms)
    if not 0 < len(free) < outcome.event.sum():
        return ratios
    spread = terms[free].std(axis=1)
    fit = fit_cox((terms[free].T - terms[free].mean(axis=1)) / spread, outcome.time, outcome.event)
    variance, freedom = np.diag(fit.covariance), math.inf
    if group.max() + 1 < len(group):
        variance = np.array([np.sum(np.bincount(group, each) ** 2) for each in fit.influence.T])
        freedom = int(group.max())
    for at in np.flatnonzero(fit.is_finite & (variance > 0)):
        coefficient, error = fit.coefficients[at], math.sqrt(variance[at])
        ratios[free[at]] = _ratio(
            float(coefficient / spread[at]), float(error / spread[at]), rises[free[at]], freedom
        )
    return ratios


def _ratio(coefficient: float, error: float, per: float, freedom: float) -> HazardRatio | None:
    reach = float(stdtrit(freedom, 0.975)) * error
    if (abs(coefficient) + reach) * per > LARGEST_LOG:
        return None
    ratio, low, high = (math.exp(per * (coefficient + side * reach)) for side in (0, -1, 1))
    p = 2 * float(stdtr(freedom, -abs(coefficient) / error))
    return HazardRatio(ratio, low, high, p, per, coefficient, error)


def _rise(term: Floats) -> float:
    known = term[np.isfinite(term)]
    levels = np.unique(known)
    return float(known.std(ddof=1) if len(levels) > 2 else np.diff(levels).sum())


def _independent(terms: Floats) -> list[int]:
    """The terms that no constant and earlier ones explain, as they do a category's last level."""
    free, basis = [], np.empty((0, terms.shape[1]))
    for at in np.flatnonzero(np.ptp(terms, axis=1)):
        centred = terms[at] - terms[at].mean()
        rest = centred - basis @ centred @ basis
        if np.linalg.norm(rest) > 1e-5 * np.linalg.norm(centred):
            free.append(int(at))
            basis = np.vstack([basis, rest / np.linalg.norm(rest)])
    return free
