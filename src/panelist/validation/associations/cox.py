"""A Cox model for each term, all fitted at once."""

import numpy as np

from panelist.arrays import Bools, Floats, Ints
from panelist.data.reading.cells import chunks
from panelist.outcomes.hazards import fit_cox
from panelist.outcomes.survival import RIDGE, Survival
from panelist.validation.associations.linear import Effects
from panelist.validation.associations.terms import centred

NEWTON_STEPS = 12
SETTLED = 0.01  # a step after which the error is about its square
LONGEST_STEP = 3.0  # on any sample's log hazard


def cox_effects(
    values: Floats, outcome: Survival, covariates: Floats, groups: Ints, per_sd: Bools
) -> Effects:
    """Log hazard ratios with Breslow's ties, for a rise of 1 or of one SD.

    The covariates' own model is an offset, and each term is freed of what they explain.
    """
    order = np.argsort(-outcome.time, kind="stable")
    outcome, covariates = outcome.take(order), covariates[order]
    offset = np.zeros(len(order))
    if covariates.size:
        offset = covariates @ fit_cox(covariates, outcome.time, outcome.event, RIDGE).coefficients
    parts = []
    for part in chunks(len(values), 16 * len(order)):
        own = values[part][:, order]
        known, terms = ~np.isnan(own), centred(own)
        count = np.maximum(known.sum(axis=1) - 1, 1)
        sd = np.sqrt(np.sum(terms**2, axis=1) / count)
        terms -= known * _explained(terms, known, covariates)
        spread = np.sqrt(np.sum(terms**2, axis=1) / count)
        varies = spread > 1e-6 * sd + 1e-12 * np.abs(np.nan_to_num(own)).max(axis=1)
        spread[~varies] = np.inf
        found = _fit(terms / spread[:, None], known, offset, outcome, groups[order])
        found[:2] *= np.where(per_sd[part], sd, 1) / spread
        parts.append(np.where(varies, found, np.nan))
    return Effects(*np.concatenate(parts, axis=1))


def _explained(terms: Floats, known: Bools, covariates: Floats) -> Floats:
    if not covariates.size:
        return np.zeros_like(terms)
    design = np.column_stack([covariates, np.ones(len(covariates))])
    squares = np.tensordot(1.0 * known, design[:, :, None] * design[:, None], 1)
    squares += 1e-9 * np.eye(design.shape[1])
    return np.linalg.solve(squares, (terms @ design)[..., None])[..., 0] @ design.T


def _fit(terms: Floats, known: Bools, offset: Floats, outcome: Survival, groups: Ints) -> Floats:
    """Rows are in falling order of time, so a risk set is a run of leading rows."""
    events = np.flatnonzero(outcome.event)
    last = np.searchsorted(-outcome.time, -outcome.time[events], "right") - 1
    counts, reach = known[:, events], LONGEST_STEP / np.maximum(np.abs(terms).max(axis=1), 1)

    def risk_sets(at: Ints | slice) -> tuple[Floats, Floats, Floats, Floats]:
        own = terms[at]
        relative: Floats = np.exp(coefficient[at, None] * own + offset) * known[at]
        total = np.maximum(np.cumsum(relative, axis=1)[:, last], 1e-300)
        mean, square = (np.cumsum(relative * z, axis=1)[:, last] / total for z in (own, own**2))
        return relative, total, mean, np.sum(counts[at] * (square - mean**2), axis=1)

    coefficient, unsettled = np.zeros(len(terms)), np.arange(len(terms))
    for _ in range(NEWTON_STEPS):
        *_, mean, information = risk_sets(unsettled)
        score = np.sum(counts[unsettled] * (terms[unsettled][:, events] - mean), axis=1)
        step = score / np.maximum(information, 1e-9)
        coefficient[unsettled] += step.clip(-reach[unsettled], reach[unsettled])
        unsettled = unsettled[np.abs(step) > SETTLED]
    relative, total, mean, information = risk_sets(slice(None))
    information = np.where(information > 1e-9, information, np.nan)
    steps = np.zeros((3, len(terms), len(events) + 1))
    steps[..., :-1] = counts / total, counts * mean / total, counts * mean**2 / total
    first_met = np.searchsorted(last, np.arange(len(groups)))
    hazard, once, twice = np.cumsum(steps[..., ::-1], axis=2)[..., ::-1][..., first_met] * relative
    residuals = once - terms * hazard
    residuals[:, events] += counts * (terms[:, events] - mean)
    # Leverage brings the sandwich near the jackknife; without it, it runs small among few groups.
    leverage = (
        group_sums(terms**2 * hazard - 2 * terms * once + twice, groups) / information[:, None]
    )
    left_out = group_sums(residuals, groups) / np.maximum(1 - leverage, 0.1)
    variance = np.maximum(1 / information, np.sum(left_out**2, axis=1) / information**2)
    freedom = np.full(len(terms), max(len(np.unique(groups[events])) - 1.0, 1))
    return np.array([coefficient, np.sqrt(variance), freedom])


def group_sums(values: Floats, groups: Ints) -> Floats:
    """(terms, groups) of `values` (terms, samples)."""
    order = np.argsort(groups, kind="stable")
    starts = np.flatnonzero(np.diff(groups[order], prepend=-1))
    return values if len(starts) == len(groups) else np.add.reduceat(values[:, order], starts, 1)
