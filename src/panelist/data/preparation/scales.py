"""Putting cohorts on one scale.

Only a column that differs between cohorts is moved, so that most samples can be scored alone. What
a training cohort's share of cases does to its mean stays, so that a control looks alike everywhere.
"""

from dataclasses import dataclass, fields
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csc_array
from scipy.special import chdtri

from panelist.arrays import Bools, Floats, Ints
from panelist.data.preparation import strays
from panelist.data.reading.cells.raw import chunks
from panelist.outcomes.base import Tolerance

FEWEST_SAMPLES = 10  # from which a new cohort shows its own scale
BY_CHANCE = 0.002
BEYOND_CHANCE = 3.0  # standard errors
SHIFT = 0.2  # SDs: cohorts that scatter less are alike
LOCAL_SHIFT = 0.5  # SDs: where they scatter more, a value means little without its cohort
SPREAD_RATIO = 2.0  # a share of cases changes an SD by less
FARTHEST_OUTCOME = 2.5  # SDs of the response, at which a whole cohort may lie


class Moments(NamedTuple):
    """Of each column's finite values, with strays at their limits."""

    known: Floats  # their number
    mean: Floats
    sd: Floats
    doubt: Floats  # the variance of log(sd)
    covariance: Floats  # (columns, responses)

    @classmethod
    def of(cls, values: Floats, weights: Floats, responses: Floats) -> Self:
        """It consumes `values`."""
        known, values = np.isfinite(values), np.ascontiguousarray(values)
        values[~known] = np.nan
        strays.limit(values, weights, np.zeros(len(values), np.int64), Tolerance())
        count = known @ weights
        low, high = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
        mean = np.where(known, values, 0) @ weights / count.clip(1)
        values -= mean[:, None]
        values[~known | (low == high)[:, None]] = 0
        covariance = values @ (responses * weights).T
        values *= values
        variance = values @ weights / (count - 1).clip(1)
        values /= np.where(variance > 0, variance, 1)[:, None]
        kurtosis = (values * values) @ weights / count.clip(1)
        doubt = (kurtosis - 1).clip(2) / (4 * (count - 1).clip(1))
        return cls(count, mean, np.sqrt(variance), doubt, covariance)

    def log_stretch(self, sd: Floats) -> Floats:
        """Of its SD over the common one, as far as that is beyond chance."""
        varies = (self.sd > 0) & (sd > 0)
        ratio = np.log(np.divide(self.sd, sd, out=np.ones_like(self.sd), where=varies))
        return ratio * (1 - 4 * self.doubt / (ratio**2).clip(1e-12)).clip(0)

    def is_stretched(self, sd: Floats) -> Bools:
        size = np.abs(self.log_stretch(sd))
        return size > np.maximum(np.log(SPREAD_RATIO), BEYOND_CHANCE * np.sqrt(self.doubt))


@dataclass(frozen=True, eq=False)
class CohortScales:
    """A value of a cohort is `offset + stretch × its value on the common scale`."""

    mean: Floats  # (columns,) of the common scale
    sd: Floats  # within cohorts; 0 for a column that is never moved, such as a code
    reach: Floats  # how far a cohort's outcomes alone can take its mean
    is_local: Bools  # each training cohort had a scale of its own, further off than that
    offset: Floats  # (columns, cohorts)
    stretch: Floats

    @classmethod
    def fit(
        cls, values: Floats, is_number: Bools, cohorts: Ints, responses: Floats, weights: Ints
    ) -> Self:
        """To the rows of positive weight."""
        members = [np.flatnonzero((cohorts == at) * weights) for at in range(cohorts.max() + 1)]
        parts = [
            cls._fit(values[part], is_number[part], members, responses, weights.astype(np.float64))
            for part in chunks(*values.shape)
        ]
        return cls.joined(parts)

    @classmethod
    def _fit(
        cls,
        values: Floats,
        is_number: Bools,
        members: list[Ints],
        responses: Floats,
        weights: Floats,
    ) -> Self:
        trained = [at for at, rows in enumerate(members) if len(rows)]
        everyone = np.concatenate(members)
        z = _z_scores(responses[:, everyone], weights[everyone])
        of_cohort = np.split(z, np.cumsum([len(members[at]) for at in trained])[:-1], axis=1)
        each, levels, squares = [], [], np.zeros((len(z), len(z)))
        for at, own in zip(trained, of_cohort, strict=True):
            rows = members[at]
            levels.append(np.average(own, axis=1, weights=weights[rows]))
            within = own - levels[-1][:, None]
            squares += within * weights[rows] @ within.T
            each.append(Moments.of(values.take(rows, axis=1), weights[rows], within))
        found = Moments(*(np.stack(part, axis=1) for part in zip(*each, strict=True)))
        count, total = found.known, found.known.sum(axis=1).clip(1)
        mean = np.sum(count * found.mean, axis=1) / total
        say = count * (found.sd > 0)
        logs = np.log(np.where(say > 0, found.sd, 1))
        sd = np.exp(np.sum(say * logs, axis=1) / say.sum(axis=1).clip(1))
        sd *= is_number & ~_are_codes(values, everyone) & say.any(axis=1)
        stretch = np.exp(found.log_stretch(sd[:, None]))
        slopes = np.sum(found.covariance / stretch[..., None], axis=1) @ np.linalg.pinv(
            squares, rcond=1e-8
        )
        expected = slopes @ np.transpose(levels)
        unit = np.where(sd > 0, sd, np.inf)[:, None]
        shift = (found.mean - mean[:, None]) / unit
        unexplained = shift - expected / unit
        differs = _scatter(shift, count) & _scatter(unexplained, count)
        is_stretched = found.is_stretched(sd[:, None]).any(axis=1)
        extremes = np.unique(z.clip(-FARTHEST_OUTCOME, FARTHEST_OUTCOME), axis=1)
        reach = np.abs(slopes @ extremes).max(axis=1)
        scatter = np.sqrt(np.sum(count * unexplained**2, axis=1) / total)
        is_local = is_stretched | (
            differs & (scatter > np.maximum(reach / unit[:, 0], LOCAL_SHIFT))
        )
        differs |= is_stretched
        offset, stretch = np.zeros((len(sd), len(members))), np.ones((len(sd), len(members)))
        offset[:, trained], stretch[:, trained] = _line(
            found, mean[:, None] + expected, sd[:, None], differs[:, None]
        )
        return cls(mean, sd, reach, is_local, offset, stretch)

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        names = (field.name for field in fields(cls))
        return cls(*(np.concatenate([getattr(each, name) for each in parts]) for name in names))

    @classmethod
    def idle(cls, columns: int, cohorts: int) -> Self:
        """For columns that are never moved."""
        nothing, lines = np.zeros(columns), np.zeros((columns, cohorts))
        return cls(nothing, nothing, nothing, nothing > 0, lines, lines + 1)

    def take(self, columns: Ints) -> Self:
        return type(self)(*(getattr(self, field.name)[columns] for field in fields(self)))

    def line_of(self, cohort: int) -> tuple[Floats, Floats]:
        return self.offset[:, cohort], self.stretch[:, cohort]

    def line_of_new(self, values: Floats) -> tuple[Floats, Floats]:
        """The offset and stretch of a cohort that training never saw, from its `values` alone.

        A column that is not local is moved only if no outcomes could put it where it is.
        """
        count = values.shape[1]
        found = Moments.of(values.copy(), np.ones(count), np.empty((0, count)))
        margin = self.sd * np.maximum(SHIFT, BEYOND_CHANCE / np.sqrt(found.known.clip(1)))
        is_apart = np.abs(found.mean - self.mean) > self.reach + margin
        moves = (self.is_local | is_apart | found.is_stretched(self.sd)) & (self.sd > 0)
        return _line(found, self.mean, self.sd, moves & (found.known >= FEWEST_SAMPLES))

    def apply(self, values: Floats, cohorts: Ints, weights: Ints) -> None:
        """In place. A cohort without a row of positive weight is a new one."""
        for code in np.unique(cohorts).tolist():
            rows = np.flatnonzero(cohorts == code)
            for part in chunks(len(values), len(rows)):
                own, scales = values[part].take(rows, axis=1), self.take(np.r_[part])
                line = scales.line_of(code) if weights[rows].any() else scales.line_of_new(own)
                values[part, rows] = on_common_scale(own, *line)

    def check(self, columns: int, cohorts: int) -> None:
        shapes = [getattr(self, field.name).shape for field in fields(self)]
        if shapes != [(columns,)] * 4 + [(columns, cohorts)] * 2:
            raise ValueError("the cohorts' scales do not match the columns")


def on_common_scale(values: Floats, offset: Floats, stretch: Floats) -> Floats:
    return (values - offset[:, None]) / stretch[:, None]


def centre_within(terms: Floats, sets: Ints, weights: Ints) -> None:
    """Give complete `terms` a mean of 0 in every cohort or matched set, in place."""
    sets = np.unique(sets, return_inverse=True)[1]
    totals = np.maximum(np.bincount(sets, weights), 1)
    shares = csc_array((weights / totals[sets], sets, np.arange(len(sets) + 1)))
    for part in chunks(*terms.shape):
        size = np.abs(terms[part]).max(axis=1, initial=0)
        terms[part] -= (shares @ terms[part].T).T[:, sets]
        # Of a term that only names the set, rounding errors remain.
        left = np.abs(terms[part]).max(axis=1, initial=0, where=weights > 0)
        terms[part][left <= 1e-12 * size] = 0


def _line(found: Moments, mean: Floats, sd: Floats, moves: Bools) -> tuple[Floats, Floats]:
    moves = moves & (found.known > 0)
    stretch = np.exp(found.log_stretch(sd) * moves)
    return (found.mean - stretch * mean) * moves, stretch


def _scatter(shifts: Floats, count: Floats) -> Bools:
    """Whether the cohorts' means, in SDs, differ by enough and beyond chance."""
    total, freedom = count.sum(axis=1).clip(1), (np.count_nonzero(count, axis=1) - 1).clip(1)
    centred = shifts - (np.sum(count * shifts, axis=1) / total)[:, None]
    squares = np.sum(count * centred**2, axis=1)
    bar = chdtri(np.arange(1, count.shape[1] + 1), BY_CHANCE)[freedom - 1]
    return (squares > bar) & (squares - freedom > SHIFT**2 * total)


def _z_scores(responses: Floats, weights: Floats) -> Floats:
    centred = responses - np.average(responses, axis=1, weights=weights, keepdims=True)
    sd = np.sqrt(np.average(centred**2, axis=1, weights=weights, keepdims=True))
    return centred / np.where(sd > 0, sd, 1)


def _are_codes(values: Floats, rows: Ints) -> Bools:
    """Yes and no, or doses of an allele, mean the same everywhere."""
    found = np.ones(len(values), bool)
    for some in (rows[:8], rows):
        own = values[found][:, some]
        found[found] = ((own == 0) | (own == 1) | (own == 2) | np.isnan(own)).all(axis=1)
    return found
