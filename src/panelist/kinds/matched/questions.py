"""Matched sets, in the questions after the panel."""

import numpy as np

from panelist.arrays import Array, Floats
from panelist.data.dataset import Dataset
from panelist.data.reading.cells.raw import chunks
from panelist.kinds.matched.metric import pairs_within
from panelist.kinds.matched.odds_ratios import conditional_effects
from panelist.kinds.matched.outcome import Matched
from panelist.outcomes.base import Order, Outcome, of_kind
from panelist.validation import constants
from panelist.validation.measures.shares import wilson
from panelist.validation.questions.associations.sampling import Sampling
from panelist.validation.questions.associations.terms import (
    Terms,
    as_ratios,
    covariate_basis,
    group_sums,
)
from panelist.validation.questions.kind import Kind


class MatchedQuestions(Kind):
    def effects(
        self, dataset: Dataset, terms: Terms, sampling: Sampling
    ) -> tuple[Floats, Floats, Array]:
        outcome, covariates = of_kind(dataset.target, Matched), covariate_basis(dataset.covariates)
        found = conditional_effects(terms.values, outcome, covariates.T, sampling)
        ratios, per = as_ratios(found.with_limits(), terms)
        return ratios, found.p, "odds ratio" + per

    def concordances(
        self, values: Floats, outcome: Outcome, order: Order, sampling: Sampling
    ) -> Floats:
        own = of_kind(outcome, Matched)
        case, control = pairs_within(own.y, own.sets)
        # The rows of a site are subjects of their own, but the pairs of a set are never apart.
        is_by_row = len(np.unique(sampling.subjects)) == len(own)
        unit, parts = (own.sets if is_by_row else sampling.subjects)[case], []
        for part in chunks(len(values), 8 * len(case)):
            signs = np.sign(values[part][:, case] - values[part][:, control])
            wins = group_sums(np.nan_to_num(signs + 1) / 2, unit)
            pairs = group_sums(1.0 * ~np.isnan(signs), unit)
            total = np.where(pairs.any(axis=1), pairs.sum(axis=1), np.nan)
            value, units = wins.sum(axis=1) / total, np.count_nonzero(pairs, axis=1)
            observed = np.sum((wins - value[:, None] * pairs) ** 2, axis=1) / total**2
            # The observed variance is steadied by that of one pair for each unit.
            prior = constants.PRIOR_GROUPS_EXTERNAL
            pooled = (4 * units * observed + prior / units.clip(1)) / (
                4 * units * value * (1 - value) + prior
            )
            parts.append([value, *wilson(value, 1 / (sampling.dispersion * pooled))])
        return np.concatenate(parts, axis=1)


KIND = MatchedQuestions()
