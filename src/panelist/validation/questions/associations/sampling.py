"""Whether the groups are subjects, whose samples are alike, or sites that hold many subjects."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import chdtri

from panelist.arrays import Bools, Floats, Ints
from panelist.data.dataset import Columns
from panelist.outcomes.base import Outcome
from panelist.validation.questions.associations.terms import Terms, centred

LARGE = 10  # samples
MANY = 20  # groups: so many are enough to judge by, whatever they are
LEAST_WITHIN = 0.1  # of the outcome's variance, inside the sites
# G groups that disagree more than 1 + this / G times what chance gives are judged as subjects.
DISAGREEMENT = 4.0
MOST_TERMS = 2_000  # from which the disagreement is measured


@dataclass(frozen=True, eq=False)
class Sampling:
    sites: Ints  # (samples,) only samples of one site are compared
    subjects: Ints  # (samples,) the independent units
    dispersion: float = 1.0  # the factor on variances for the sites' disagreement

    @classmethod
    def of(cls, features: Columns, outcome: Outcome, groups: Ints) -> Self:
        """A few large groups are sites if the outcome varies inside them, and their associations
        differ little more than those of independent samples would.
        """
        as_subjects, sizes = cls(outcome.cohort_codes, groups), np.bincount(groups)
        usual_size = sizes @ sizes / len(groups)
        if outcome.cohorts is not None or usual_size < LARGE or len(groups) / usual_size >= MANY:
            return as_subjects
        responses = outcome.response(np.ones_like(groups))
        members = [groups == each for each in np.flatnonzero(sizes > 3)]
        within = sum(np.sum(centred(responses[:, rows]) ** 2) for rows in members)
        if within < LEAST_WITHIN * np.sum(centred(responses) ** 2):
            return as_subjects
        some = Terms.of(
            features.take(range(0, len(features), 1 + len(features) // MOST_TERMS))
        ).values
        dispersion = float(np.mean([_disagreement(some, each, members) for each in responses]))
        if dispersion > 1 + DISAGREEMENT * usual_size / len(groups):
            return as_subjects
        return cls(groups, np.arange(len(groups)), max(dispersion, 1.0))

    def take(self, rows: Ints) -> Self:
        return type(self)(self.sites[rows], self.subjects[rows], self.dispersion)

    @property
    def has_sites(self) -> bool:
        return bool(self.sites.any())


def _disagreement(terms: Floats, response: Floats, members: list[Bools]) -> float:
    """The median term's Cochran's Q among the groups' correlations, over what chance gives."""
    correlations, weights = np.zeros((2, len(members), len(terms)))
    for at, rows in enumerate(members):
        known = ~np.isnan(terms[:, rows])
        own, theirs = centred(terms[:, rows]), centred(np.where(known, response[rows], np.nan))
        lengths = np.linalg.norm(own, axis=1) * np.linalg.norm(theirs, axis=1)
        np.divide(np.sum(own * theirs, axis=1), lengths, out=correlations[at], where=lengths > 0)
        weights[at] = (known.sum(axis=1) - 1) * (lengths > 0)
    if not (has_two := (freedom := np.count_nonzero(weights, axis=0) - 1) > 0).any():
        return 1.0
    correlations, weights = correlations[:, has_two], weights[:, has_two]
    common = np.average(correlations, axis=0, weights=weights)
    cochran = np.sum(weights * (correlations - common) ** 2, axis=0)
    return float(np.median(cochran / chdtri(freedom[has_two], 0.5)))
