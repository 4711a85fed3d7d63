"""Cox hazard ratios of a panel's terms. They make no allowance for the terms' selection."""

import numpy as np
from msgspec import Struct

from panelist.arrays import Floats, Ints
from panelist.kinds.survival.associations import cox_effects, joint_cox_effects
from panelist.kinds.survival.outcome import Survival
from panelist.validation.questions.associations.linear import Effects
from panelist.validation.questions.associations.sampling import Sampling
from panelist.validation.questions.associations.terms import rises, within_range

LARGEST_LOG = 100.0  # a limit beyond this says nothing


class HazardRatio(Struct, frozen=True):
    ratio: float  # for a rise of `per`
    low: float
    high: float
    p: float
    per: float  # the SD; for a term with two values, the step between them
    coefficient: float  # the log ratio for a rise of 1
    error: float  # its standard error
    samples: int | None = None  # that the fit had


class TermHazard(Struct, frozen=True):
    """None where a term is constant, follows from earlier ones, or has no finite ratio."""

    univariable: HazardRatio | None
    panel: HazardRatio | None  # beside all the other terms


def hazard_ratios(terms: Floats, outcome: Survival, sampling: Sampling) -> list[TermHazard]:
    """Of `terms` (terms, samples). Each fit takes the samples that have no gap in its terms."""
    terms, no_covariates = within_range(terms.astype(np.float64)), np.empty((len(outcome), 0))
    rise, counts = rises(terms)[0], np.count_nonzero(~np.isnan(terms), axis=1)
    alone = _ratios(cox_effects(terms, outcome, no_covariates, sampling), rise, counts)
    (rows, free), together = fittable(terms, outcome), {}
    if free:
        found = joint_cox_effects(terms[free][:, rows], outcome.take(rows), sampling.take(rows))
        ratios = _ratios(found, rise[free], np.full(len(free), len(rows)))
        together = dict(zip(free, ratios, strict=True))
    return [TermHazard(each, together.get(at)) for at, each in enumerate(alone)]


def fittable(terms: Floats, outcome: Survival) -> tuple[Ints, list[int]]:
    """The samples and the terms of one model of them all; no terms if there is no such model."""
    rows = np.flatnonzero(~np.isnan(terms).any(axis=0))
    complete = outcome.take(rows)
    free = _independent(terms[:, rows]) if complete.varies else []
    return rows, free if len(free) < complete.failed.sum() else []


def _ratios(found: Effects, rise: Floats, samples: Ints) -> list[HazardRatio | None]:
    logs = (found.with_limits() * rise).T
    others = np.column_stack([found.p, rise, found.estimate, found.error]).tolist()
    return [
        HazardRatio(*[*np.exp(own).tolist(), *more, count])
        if (np.abs(own) < LARGEST_LOG).all()
        else None
        for own, more, count in zip(logs, others, samples.tolist(), strict=True)
    ]


def _independent(terms: Floats) -> list[int]:
    """The terms that no constant and earlier ones explain, as they do a category's last level."""
    free, basis = [], np.empty((0, terms.shape[1]))
    for at in np.flatnonzero(np.ptp(terms, axis=1)):
        centred = terms[at] - terms[at].mean()
        rest = centred - basis @ centred @ basis
        if np.linalg.norm(rest) > 1e-5 * np.linalg.norm(centred):
            free.append(int(at))
            basis = np.vstack([basis, rest / np.linalg.norm(rest)])
    return free
