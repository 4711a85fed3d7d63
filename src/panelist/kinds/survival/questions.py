"""Survival, in the questions after the panel."""

from panelist.arrays import Array, Floats
from panelist.data.dataset import Dataset
from panelist.kinds.survival.associations import cox_effects
from panelist.kinds.survival.outcome import Survival
from panelist.outcomes.base import of_kind
from panelist.validation.questions.associations.sampling import Sampling
from panelist.validation.questions.associations.terms import Terms, as_ratios, covariate_basis
from panelist.validation.questions.kind import Kind


class SurvivalQuestions(Kind):
    ratio = "hazard ratio"

    def effects(
        self, dataset: Dataset, terms: Terms, sampling: Sampling
    ) -> tuple[Floats, Floats, Array]:
        outcome, covariates = of_kind(dataset.target, Survival), covariate_basis(dataset.covariates)
        found = cox_effects(terms.values, outcome, covariates, sampling)
        ratios, per = as_ratios(found.with_limits(), terms)
        return ratios, found.p, self.ratio + per


KIND = SurvivalQuestions()
