"""Cox hazard ratios of a panel's terms. They make no allowance for the terms' selection."""

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.kinds.survival.associations import cox_effects, joint_cox_effects
from panelist.kinds.survival.outcome import Survival
from panelist.validation.questions.associations.ratios import TermRatios, independent, ratios_of
from panelist.validation.questions.associations.sampling import Sampling
from panelist.validation.questions.associations.terms import rises, within_range


def hazard_ratios(terms: Floats, outcome: Survival, sampling: Sampling) -> list[TermRatios]:
    """Of `terms` (terms, samples). Each fit takes the samples that have no gap in its terms."""
    terms, no_covariates = within_range(terms.astype(np.float64)), np.empty((len(outcome), 0))
    rise, counts = rises(terms)[0], np.count_nonzero(~np.isnan(terms), axis=1)
    alone = ratios_of(cox_effects(terms, outcome, no_covariates, sampling), rise, counts)
    (rows, free), together = fittable(terms, outcome), {}
    if free:
        found = joint_cox_effects(terms[free][:, rows], outcome.take(rows), sampling.take(rows))
        ratios = ratios_of(found, rise[free], np.full(len(free), len(rows)))
        together = dict(zip(free, ratios, strict=True))
    return [TermRatios(each, together.get(at)) for at, each in enumerate(alone)]


def fittable(terms: Floats, outcome: Survival) -> tuple[Ints, list[int]]:
    """The samples and the terms of one model of them all; no terms if there is no such model."""
    rows = np.flatnonzero(~np.isnan(terms).any(axis=0))
    complete = outcome.take(rows)
    free = independent(terms[:, rows]) if complete.varies else []
    return rows, free if len(free) < complete.failed.sum() else []
