"""Conditional odds ratios: of each term by itself, or of several together."""

import numpy as np
from scipy.special import stdtr

from panelist.arrays import Bools, Floats
from panelist.data.reading.cells.raw import chunks
from panelist.kinds.matched.conditional import Conditional
from panelist.kinds.matched.outcome import Matched
from panelist.kinds.survival.cox import CoxFits
from panelist.validation.questions.associations.linear import Effects
from panelist.validation.questions.associations.ratios import TermRatios, independent, ratios_of
from panelist.validation.questions.associations.sampling import Sampling
from panelist.validation.questions.associations.terms import group_sums, rises, within_range


def conditional_effects(
    values: Floats, outcome: Matched, covariates: Floats, sampling: Sampling
) -> Effects:
    """Of a rise of 1 in each term, beside the covariates and among the samples that have it.

    `covariates` are (terms, samples) and complete.
    """
    model, covariates = Conditional(outcome.y, outcome.sets), _within(covariates, outcome)[0]
    covariates, start, parts = covariates[independent(covariates)], np.zeros(1), []
    if len(covariates):
        start = np.append(start, model.fit(covariates[None]).coefficients)
    basis = np.linalg.qr(covariates.T)[0]
    states = len(start) ** 2 * int(np.bincount(outcome.sets, outcome.y).max())
    for part in chunks(len(values), 16 * len(outcome) * states):
        known, (terms, spread) = ~np.isnan(values[part]), _within(values[part], outcome)
        is_new = np.mean((terms - terms @ basis @ basis.T) ** 2, axis=1) > 1e-10
        beside = np.broadcast_to(covariates, (len(terms), *covariates.shape))
        design = np.concatenate([(terms * is_new[:, None])[:, None], beside], axis=1)
        fits = model.fit(design, known, start)
        without = fits.first_height
        if len(covariates) and (again := ~known.all(axis=1) & ~fits.is_finite[:, 0]).any():
            without[again] = model.fit(beside[again], known[again], start[1:]).height
        gain = (fits.height - without)[:, None]
        found = _judged(model, design, known, fits, gain, outcome, sampling)[..., 0]
        found[:2] /= spread
        parts.append(np.where(is_new, found, np.nan))
    return Effects(*np.concatenate(parts, axis=1))


def odds_ratios(terms: Floats, outcome: Matched, sampling: Sampling) -> list[TermRatios]:
    """Of `terms` (terms, samples). Each fit takes the samples that have no gap in its terms."""
    terms = within_range(terms.astype(np.float64))
    rise, known = rises(terms)[0], ~np.isnan(terms)
    alone = conditional_effects(terms, outcome, terms[:0], sampling)
    rows, together = np.flatnonzero(known.all(axis=0)), {}
    if (complete := outcome.take(rows)).varies:
        design, spread = _within(terms[:, rows], complete)
        if 0 < len(free := independent(design)) < complete.y.sum():
            model, design = Conditional(complete.y, complete.sets), design[free][None]
            fits, own = model.fit(design), sampling.take(rows)
            found = _judged(model, design, known[:1, rows], fits, np.nan, complete, own)[:, 0]
            found[:2] /= spread[free]
            ratios = ratios_of(Effects(*found), rise[free], np.full(len(free), len(rows)))
            together = dict(zip(free, ratios, strict=True))
    singly = ratios_of(alone, rise, known.sum(axis=1))
    return [TermRatios(each, together.get(at)) for at, each in enumerate(singly)]


def _within(values: Floats, outcome: Matched) -> tuple[Floats, Floats]:
    """Each term less its set's mean, with 0 for a gap, in units of the spread that comes second.

    That is infinite where a term is constant within sets.
    """
    known, place = ~np.isnan(values), np.unique(outcome.sets, return_inverse=True)[1]
    filled, sizes = np.where(known, values, 0.0), np.bincount(place)
    order, starts = np.argsort(place, kind="stable"), sizes.cumsum() - sizes
    sums, counts = (np.add.reduceat(each[:, order], starts, 1) for each in (filled, 1.0 * known))
    centred = (filled - (sums / np.maximum(counts, 1))[:, place]) * known
    spread = np.sqrt(np.mean(centred**2, axis=1))
    spread[spread <= 1e-12 * np.abs(filled).max(axis=1)] = np.inf
    return centred / spread[:, None], spread


def _judged(
    model: Conditional,
    design: Floats,
    known: Bools,
    fits: CoxFits,
    gain: Floats | float,
    outcome: Matched,
    sampling: Sampling,
) -> Floats:
    """(4, models, terms) The fields of `Effects`. The test is Wald's, but for a term with no finite
    ratio, which is judged by its `gain` in the log likelihood."""
    by_model = np.where(fits.is_finite, np.diagonal(fits.covariance, 0, 1, 2), np.nan)
    variance, freedom = by_model * sampling.dispersion, np.full(by_model.shape, np.inf)
    subjects, sets = len(np.unique(sampling.subjects)), len(np.unique(outcome.sets))
    if subjects < sets:  # sets that share people may repeat each other
        totals = group_sums(model.influence(design, fits, known), sampling.subjects)
        variance, freedom[:] = np.maximum(variance, np.sum(totals**2, axis=2)), max(subjects - 1, 1)
    estimate = np.where(fits.is_finite, fits.coefficients, np.nan)
    by_ratio = np.sqrt(2 * np.maximum(gain, 0) * min(subjects / sets, 1))
    statistic = np.where(fits.is_finite, np.abs(estimate) / np.sqrt(variance), by_ratio)
    return np.array([estimate, np.sqrt(variance), freedom, 2 * stdtr(freedom, -statistic)])
