"""Log hazard ratios: of each term by itself, or of several together."""

import numpy as np
from scipy.special import stdtr

from panelist.arrays import Bools, Floats, Ints
from panelist.data.reading.cells.raw import chunks
from panelist.kinds.survival.cox import Cox, CoxFits
from panelist.kinds.survival.hazards import martingale_residuals
from panelist.kinds.survival.outcome import Survival
from panelist.validation.questions.associations.linear import Effects
from panelist.validation.questions.associations.sampling import Sampling
from panelist.validation.questions.associations.terms import centred, group_sums

# Among G subjects, a normal marker's sandwich variance falls short of the jackknife's by this / G.
LEVERAGE = 6.0


def cox_effects(
    values: Floats, outcome: Survival, covariates: Floats, sampling: Sampling
) -> Effects:
    """Of a rise of 1 in each term, beside the covariates and among the samples that have it."""
    cox, start = outcome.cox(sampling.sites), np.zeros(1)
    if covariates.size:
        start = np.append(start, cox.fit(covariates.T[None]).coefficients)
    misfit, parts = _misfit(covariates @ start[1:], outcome, sampling.sites), []
    for part in chunks(len(values), 16 * len(outcome) * len(start)):
        own = values[part]
        known, terms = ~np.isnan(own), centred(own)
        sd = _root_mean_square(terms)
        terms -= known * _explained(terms, known, covariates)
        spread = _root_mean_square(terms)
        varies = spread > 1e-6 * sd + 1e-12 * np.abs(np.nan_to_num(own)).max(axis=1)
        spread[~varies] = np.inf
        beside = np.broadcast_to(covariates.T, (len(own), *covariates.T.shape))
        design = np.concatenate([(terms / spread[:, None])[:, None], beside], axis=1)
        fits = cox.fit(design, known, start)
        without = fits.first_height
        if covariates.size and (gappy := ~known.all(axis=1)).any():
            without[gappy] = cox.fit(beside[gappy], known[gappy], start[1:]).height
        gain = (fits.height - without)[:, None]
        found = _judged(cox, design, known, fits, gain, outcome, sampling, misfit)[..., 0]
        found[:2] /= spread
        parts.append(np.where(varies, found, np.nan))
    return Effects(*np.concatenate(parts, axis=1))


def joint_cox_effects(terms: Floats, outcome: Survival, sampling: Sampling) -> Effects:
    """Of a rise of 1 in each of these complete and independent terms, beside all the others."""
    cox, spread = outcome.cox(sampling.sites), terms.std(axis=1)
    design = centred(terms)[None] / spread[:, None]
    fits, others = cox.fit(design), ~np.eye(len(terms), dtype=bool)
    start = fits.coefficients * fits.is_finite
    without = [cox.fit(design * kept[:, None], start=start * kept).height[0] for kept in others]
    known = np.ones((1, len(outcome)), bool)
    found = _judged(cox, design, known, fits, fits.height - [without], outcome, sampling)[:, 0]
    found[:2] /= spread
    return Effects(*found)


def _judged(
    cox: Cox,
    design: Floats,
    known: Bools,
    fits: CoxFits,
    gain: Floats,
    outcome: Survival,
    sampling: Sampling,
    shortfall: Floats | float = 1.0,
) -> Floats:
    """(4, models, terms) The fields of `Effects`; `gain` is each term's in the log likelihood.

    `shortfall` is the factor by which the model's variance is known to be too small.
    """
    by_model = np.diagonal(fits.covariance, 0, 1, 2)
    by_model = np.where(by_model > 0, by_model, np.nan)
    variance, freedom = by_model * sampling.dispersion, np.full(by_model.shape, np.inf)
    if len(np.unique(sampling.subjects)) < len(outcome):
        totals = group_sums(cox.influence(design, fits, known), sampling.subjects)
        variance = np.maximum(np.sum(totals**2, axis=2), 1e-6 * by_model)
        with_event = group_sums(1.0 * (known & outcome.failed), sampling.subjects) > 0
        freedom[:] = np.maximum(with_event.sum(axis=1, keepdims=True) - 1, 1)
        shortfall = 1 + LEVERAGE / freedom
    # Wald's test is fooled by a skewed marker, so the likelihood ratio has to agree with it.
    size = np.abs(fits.coefficients)
    wald, by_ratio = size / np.sqrt(variance), np.sqrt(2 * gain.clip(0))
    by_ratio = by_ratio / np.sqrt(shortfall * np.maximum(variance / by_model, 1))
    statistic = np.where(fits.is_finite, np.minimum(wald, by_ratio), by_ratio)
    estimate = np.where(fits.is_finite, fits.coefficients, np.nan)
    return np.array([estimate, np.sqrt(variance), freedom, 2 * stdtr(freedom, -statistic)])


def _misfit(predictor: Floats, outcome: Survival, sites: Ints) -> float:
    """How much more the martingale residuals vary than they would under proportional hazards."""
    if not predictor.any():
        return 1.0
    relative = np.exp((predictor - predictor.max()).clip(-300))
    residuals = martingale_residuals(outcome.order, np.ones(len(outcome)), sites, relative)
    return max(residuals @ residuals / outcome.failed.sum(), 1.0)


def _root_mean_square(terms: Floats) -> Floats:
    return np.sqrt(np.mean(terms**2, axis=1))


def _explained(terms: Floats, known: Bools, covariates: Floats) -> Floats:
    if not covariates.size:
        return np.zeros_like(terms)
    design = np.column_stack([covariates, np.ones(len(covariates))])
    squares = np.tensordot(1.0 * known, design[:, :, None] * design[:, None], 1)
    squares += 1e-9 * np.eye(design.shape[1])
    return np.linalg.solve(squares, (terms @ design)[..., None])[..., 0] @ design.T
