"""A continuous outcome, in the questions after the panel."""

from panelist.arrays import Array, Floats
from panelist.data.dataset import Dataset
from panelist.kinds.continuous.outcome import Continuous
from panelist.outcomes.base import of_kind
from panelist.validation.questions.associations.sampling import Sampling
from panelist.validation.questions.associations.terms import Terms
from panelist.validation.questions.kind import Kind


class ContinuousQuestions(Kind):
    def effects(
        self, dataset: Dataset, terms: Terms, sampling: Sampling
    ) -> tuple[Floats, Floats, Array]:
        effects, p, scale = super().effects(dataset, terms, sampling)
        is_logged = of_kind(dataset.target, Continuous).floor
        return effects, p, scale + (" per tenfold outcome" if is_logged else " per unit of outcome")


KIND = ContinuousQuestions()
