"""Survival, in the questions after the panel."""

import numpy as np

from panelist.arrays import Array, Floats
from panelist.data.dataset import Dataset
from panelist.kinds.survival.associations import cox_effects
from panelist.kinds.survival.outcome import Survival
from panelist.outcomes.base import of_kind
from panelist.validation.questions.associations.sampling import Sampling
from panelist.validation.questions.associations.terms import Terms, covariate_basis, rises
from panelist.validation.questions.kind import Kind


class SurvivalQuestions(Kind):
    ratio = "hazard ratio"

    def effects(
        self, dataset: Dataset, terms: Terms, sampling: Sampling
    ) -> tuple[Floats, Floats, Array]:
        outcome, covariates = of_kind(dataset.target, Survival), covariate_basis(dataset.covariates)
        found = cox_effects(terms.values, outcome, covariates, sampling)
        rise, is_step = rises(terms.values)
        is_dose = np.array(terms.unit, object) == "alleles"
        per = np.select([is_dose, is_step], [" per allele", ""], " per SD").astype(object)
        logs = found.with_limits() * np.where(is_dose, 1, rise)
        return np.exp(logs.clip(-100, 100)), found.p, self.ratio + per


KIND = SurvivalQuestions()
