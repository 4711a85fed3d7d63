"""What the questions need of a kind of outcome. Each has it in its `questions.py`."""

from typing import Any

import numpy as np

from panelist.arrays import Array, Bools, Floats
from panelist.data.dataset import Dataset
from panelist.data.preparation.normalisation import NORMALISERS
from panelist.kinds import part
from panelist.outcomes.base import Order, Outcome
from panelist.validation.intervals import Interval
from panelist.validation.measures.parts import Part
from panelist.validation.questions.associations.concordance import concordances
from panelist.validation.questions.associations.linear import Effects, linear_effects
from panelist.validation.questions.associations.sampling import Sampling
from panelist.validation.questions.associations.terms import Terms, covariate_basis
from panelist.validation.scores import HeldOut


class Kind:
    def effects(
        self, dataset: Dataset, terms: Terms, sampling: Sampling
    ) -> tuple[Floats, Floats, Array]:
        """(3, responses × terms) The effects with their limits; their p; and each term's scale."""
        outcome, unit = dataset.target, np.array(terms.unit, object)
        scale = np.where(unit == "", "difference", "difference in " + unit)
        assay = np.zeros(len(dataset.features), np.int64)
        for number, each in enumerate(dataset.assays, 1):
            assay[each.columns] = number
            if each.holds in NORMALISERS:
                scale[np.isin(terms.column, each.columns)] = "log2 fold change"
        family = np.where(unit == "", assay[terms.column], -1)
        covariates = covariate_basis(dataset.covariates)
        each_response = [
            linear_effects(terms.values, each, covariates, sampling, family)
            for each in outcome.response(np.ones(len(outcome), np.int64))
        ]
        found = Effects(*np.concatenate(each_response, axis=1))
        return found.with_limits(), found.p, scale

    def concordances(
        self, values: Floats, outcome: Outcome, order: Order, sampling: Sampling
    ) -> Floats:
        """(3, terms) Each term's own, with its limits, for one of the outcome's orders."""
        return concordances(values, order, sampling)

    def in_subgroup(self, table: HeldOut, among: Bools, called: Array) -> dict[str, Any]:
        """Further fields of a `Subgroup`, from the model's calls."""
        return {}

    def beside_test(
        self, paired: Part, pooled: Floats, values: Floats, panel: Interval
    ) -> dict[str, Any]:
        """Further fields of a `Versus`. For each prediction, `pooled` is the panel's on one scale
        for all resamples, and `values` the test's as measured.
        """
        return {}


def kind_of(outcome: Outcome) -> Kind:
    return part(outcome.kind, "questions")
