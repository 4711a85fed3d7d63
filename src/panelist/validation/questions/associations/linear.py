"""Each term's regression on a response and the covariates, with Smyth's moderated variances.

Sites are covariates. With repeated samples there are two independent regressions, between the
subjects' means and within subjects. A subject is one observation in each.
"""

from typing import NamedTuple

import numpy as np
import scipy
from scipy.special import chdtri, digamma, polygamma, stdtr, stdtrit

from panelist.arrays import Floats, Ints
from panelist.data.reading.cells.raw import chunks
from panelist.validation.questions.associations.sampling import Sampling
from panelist.validation.questions.associations.terms import centred

RIDGE = 1e-9  # lets a design of less than full rank be inverted, and shows its rank
FEWEST_TO_MODERATE = 20
LEAST_PRIOR_FREEDOM = 1.0  # variances that differ more than this allows are in different units
IMPLAUSIBLE = 1e-6  # moderation stays where a term's own variance has at least this chance


class Effects(NamedTuple):
    """(terms,) NaN where a term cannot be tested."""

    estimate: Floats
    error: Floats
    freedom: Floats
    p: Floats

    def with_limits(self) -> Floats:
        """(3, terms) The estimate and its 95% limits, which hold 0 wherever p is above 0.05."""
        distinct, place = np.unique(self.freedom, return_inverse=True)
        reach, size = stdtrit(distinct, 0.975)[place] * self.error, np.abs(self.estimate)
        if (overstates := (self.p > 0.05) & (reach < size)).any():
            freedom, tail = self.freedom[overstates], np.minimum(self.p[overstates] / 2, 0.499)
            reach[overstates] = size[overstates] * stdtrit(freedom, 0.025) / stdtrit(freedom, tail)
        return self.estimate + np.outer([0, -1, 1], reach)


def linear_effects(
    values: Floats, response: Floats, covariates: Floats, sampling: Sampling, family: Ints
) -> Effects:
    """Terms of one `family` share a prior for their variances; family −1 has none."""
    groups = sampling.subjects
    covariates = np.column_stack(
        [covariates, sampling.sites[:, None] == np.unique(sampling.sites)[1:]]
    )
    order, unit = np.argsort(groups, kind="stable"), response.std() or 1.0
    design = np.column_stack([(response - response.mean()) / unit, covariates, np.ones(len(order))])
    starts = np.flatnonzero(np.diff(groups[order], prepend=-1))
    parts = [
        _strata(values[part][:, order], design[order], starts)
        for part in chunks(len(values), 4 * design.size)
    ]
    estimate, unscaled, variance, freedom = np.concatenate(parts, axis=2).transpose(1, 0, 2)
    for stratum in range(len(estimate)):
        for each in np.unique(family[family >= 0]):
            own = stratum, (family == each) & (freedom[stratum] > 0)
            variance[own], freedom[own] = _moderated(variance[own], freedom[own])
    is_fitted = freedom > 0
    precision = np.divide(1, unscaled * variance, out=np.zeros(freedom.shape), where=is_fitted)
    total = np.where(is_fitted.any(axis=0), precision.sum(axis=0), np.nan)
    say, freedom = precision / total, np.maximum(freedom, 1)
    # Meier's allowance for weights that are themselves estimates. Satterthwaite's freedom would
    # be too high in the far tail, where a small stratum's variance is low by chance.
    allowance = 1 + 4 * np.sum(say * (1 - say) / freedom, axis=0)
    error = np.sqrt(sampling.dispersion * allowance / total) / unit
    estimate, freedom = np.sum(say * estimate, axis=0) / unit, 1 / np.sum(say / freedom, 0)
    return Effects(estimate, error, freedom, 2 * stdtr(freedom, -np.abs(estimate) / error))


def _strata(values: Floats, design: Floats, starts: Ints) -> Floats:
    """(strata, 4, terms) Rows are sorted by group."""
    known, least = np.where(np.isnan(values), 0.0, 1.0), 1e-24 * np.nansum(values**2, axis=1)
    values = centred(values)
    if len(starts) == len(design):
        return _regress(values, design[None], known, least)[None]

    def summed(each: Floats) -> Floats:
        return np.add.reduceat(each, starts, axis=1)

    group = np.searchsorted(starts, np.arange(len(design)), "right") - 1
    members = summed(known)
    size = np.maximum(members, 1)
    means, design_means = summed(values) / size, summed(known[..., None] * design) / size[..., None]
    deviations, repeats = known * (values - means[:, group]), np.sum(size - 1, axis=1)
    within = np.sum(deviations**2, axis=1) / np.maximum(repeats, 1)
    overall = np.sum(values**2, axis=1) / np.maximum(known.sum(axis=1) - 1, 1)
    unshared = np.minimum(within / np.maximum(overall, 1e-300), 1)[:, None]
    between = _regress(means, design_means, (members > 0) / (1 - unshared + unshared / size), least)

    # A group's contrast runs along its own differences in the response.
    direction = known * (design[:, 0] - design_means[:, group, 0])
    length = np.sqrt(summed(direction**2))
    varies = length > 1e-7
    if not varies.any():
        return np.stack([between, np.zeros_like(between)])
    direction *= (varies / np.maximum(length, 1e-7))[:, group]
    contrasts = summed(direction * values), summed(direction[..., None] * design[:, :-1])
    return np.stack([between, _regress(*contrasts, varies.astype(np.float64), least)])


def _regress(values: Floats, design: Floats, weights: Floats, least: Floats) -> Floats:
    """The first coefficient, its unscaled variance, the residual variance and its freedom."""
    weighted, width = (design * weights[..., None]).transpose(0, 2, 1), design.shape[2]
    inverse = np.linalg.inv(weighted @ design + RIDGE * np.eye(width))
    coefficients = inverse @ (weighted @ values[..., None])
    squares = np.sum(weights * (values - (design @ coefficients)[..., 0]) ** 2, axis=1)
    rank = np.round(width - RIDGE * np.trace(inverse, axis1=1, axis2=2))
    unscaled, total = inverse[:, 0, 0], np.sum(weights * values**2, axis=1)
    # A term that the covariates explain wholly is no marker; one that the response does, is.
    explained = coefficients[:, 0, 0] ** 2 / unscaled
    can_test = (RIDGE * unscaled < 1e-5) & (total > least) & (squares + explained > 1e-12 * total)
    freedom = np.maximum(np.count_nonzero(weights, axis=1) - rank, 0) * can_test
    variance = np.maximum(squares, 1e-12 * total) / np.maximum(freedom, 1)
    return np.array([coefficients[:, 0, 0], unscaled, variance, freedom])


def _moderated(variance: Floats, freedom: Floats) -> tuple[Floats, Floats]:
    """The prior is a scaled inverse χ² with the mean and spread of the log variances."""
    if len(variance) < FEWEST_TO_MODERATE:
        return variance, freedom
    distinct, place = np.unique(freedom, return_inverse=True)
    half = distinct / 2
    logs = np.log(np.maximum(variance, 1e-5 * np.median(variance)))
    logs -= (digamma(half) - np.log(half))[place]
    excess = logs.var(ddof=1) - polygamma(1, half)[place].mean()
    if excess >= polygamma(1, LEAST_PRIOR_FREEDOM / 2):
        return variance, freedom
    prior = 2 * scipy.optimize.brentq(lambda x: polygamma(1, x) - max(excess, 1e-6), 0.1, 1e7)
    typical = np.exp(logs.mean() + digamma(prior / 2) - np.log(prior / 2))
    pooled = (prior * typical + freedom * variance) / (prior + freedom)
    low, high = ((distinct / chdtri(distinct, p))[place] for p in (IMPLAUSIBLE, 1 - IMPLAUSIBLE))
    is_alike = (variance * low <= pooled) & (pooled <= variance * high)
    total = np.minimum(prior + freedom, freedom.sum())
    return np.where(is_alike, pooled, variance), np.where(is_alike, total, freedom)
