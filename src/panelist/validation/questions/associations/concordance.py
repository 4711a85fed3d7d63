"""Each term's own share of pairs in the right order, among the samples that have it."""

import numpy as np

from panelist.arrays import Floats
from panelist.data.reading.cells.raw import chunks
from panelist.outcomes.base import Order
from panelist.outcomes.harrell import count_pairs
from panelist.validation import constants
from panelist.validation.measures.shares import wilson
from panelist.validation.questions.associations.sampling import Sampling
from panelist.validation.questions.associations.terms import group_sums


def concordances(values: Floats, order: Order, sampling: Sampling) -> Floats:
    """(3, terms) The estimate and its limits. A high value should go with an early event."""
    parts = chunks(len(values), 16 * len(order.time))
    return np.concatenate([_concordances(values[part], order, sampling) for part in parts], axis=1)


def _concordances(values: Floats, order: Order, sampling: Sampling) -> Floats:
    groups = sampling.subjects
    gaps, rest = np.isnan(values), (order, sampling.sites)
    pairs = count_pairs(np.where(gaps, np.inf, values), *rest)
    first, second = (np.tile(each, (len(values), 1)) for each in (pairs.first, pairs.second))
    right = pairs.concordant_first + pairs.concordant_second
    if len(gappy := np.flatnonzero(gaps.any(axis=1))):
        # Scored by whether it is a gap, a known value ties with the known and loses to the rest.
        tied = count_pairs(1.0 * gaps[gappy], *rest)
        first[gappy] = 2 * tied.concordant_first
        second[gappy] = 2 * (pairs.second - tied.concordant_second)
        right[gappy] -= pairs.second - second[gappy]
        first, second, right = first * ~gaps, second * ~gaps, right * ~gaps
    total = np.where(first.any(axis=1), first.sum(axis=1), np.nan)
    value = right.sum(axis=1) / (2 * total)
    influence = group_sums(right - value[:, None] * (first + second), groups)
    observed = np.sum(influence**2, axis=1) / total**2
    # As for a model in a new cohort, a typical variance steadies the observed one.
    at_chance = (np.sum(group_sums(first - second, groups) ** 2, axis=1) + total) / (12 * total**2)
    typical = 6 * at_chance * ((1 - value) / (2 - value) + value / (1 + value))
    units = len(np.unique(groups[order.event == 1]))
    mixing, prior = value * (1 - value), constants.PRIOR_GROUPS_EXTERNAL
    pooled = (4 * units * observed + prior * typical) / (4 * units * mixing + prior)
    return np.array([value, *wilson(value, 1 / (sampling.dispersion * pooled))])
