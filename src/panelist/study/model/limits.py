"""The limits that one sample is held against, as tables that the calculator reads too."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from panelist.arrays import Bools, Floats
from panelist.study.model.reference import Reference

# Distances outside the training range, in such ranges.
DOUBTFUL = 0.5  # one value gets a flag
FAR = 1.0  # one value is not believed
FAR_TOGETHER = 0.3  # the mean of a row, or the median of a cohort's column
IMPORTANT = 0.1  # a share of the reliance, or a change in the probability
CONVINCING = float(np.log(500))  # a likelihood ratio
FEWEST_WITNESSES = 2  # the values that must speak for another scale
MOST_WITNESSES = 50  # the columns that are asked
SDS_IN_A_RANGE = 4.5
RAREST = 1e-6  # the least share of any band, so that two unlikely readings are alike
# Each cause, and what undoes it.
UNITS: dict[str, Callable[[Floats], Floats]] = {
    "1,000 times too large": lambda values: values / 1000,
    "1,000 times too small": lambda values: values * 1000,
    "logarithms (log2)": np.exp2,
    "logarithms (ln)": np.exp,
    "logarithms (log10)": lambda values: 10**values,
    "unlogged, where the study had log2": np.log2,
    "unlogged, where the study had log10": np.log10,
}
# These would explain almost any stray value, so they only name a cause and never condemn a row.
CAUSES = UNITS | {
    "some 10 times too large": lambda values: values / 10,
    "some 10 times too small": lambda values: values * 10,
    "some 100 times too large": lambda values: values / 100,
    "some 100 times too small": lambda values: values * 100,
}
# The points that condemn a row: for lying outside in most columns, then for each of UNITS.
NEEDED = np.array([0.0, *[CONVINCING] * len(UNITS)])


@dataclass(frozen=True, eq=False)
class Bounds:
    """For each column. NaN bounds nothing."""

    low: Floats
    high: Floats
    faint: Floats  # a smaller magnitude is beyond too, unless it is zero

    @classmethod
    def at(cls, distance: float, reference: Reference, linear: Bools | bool = False) -> Self:
        """So many training ranges outside the range, on the `linear` scale alone if that is set.

        Concentrations spread by factors. So a large value counts on the linear or the log scale,
        whichever is kinder, and a small one on the log scale, where alone it stands out.
        """
        least, most, largest = reference.least, reference.most, reference.largest
        low, high = least - distance * (most - least), most + distance * (most - least)
        # A few values beside many zeros understate their spread.
        floor = np.where((least == 0) | (most == 0), 10, 1)
        with np.errstate(over="ignore", divide="ignore"):
            kinder = largest * np.fmax((largest / reference.middle) ** 2, floor) ** distance
            faint = reference.smallest / np.fmax(largest / reference.smallest, floor) ** distance
        by_factors = ~(reference.is_graded | linear)
        return cls(
            np.where(by_factors & (least < 0) & (low < -largest), np.fmin(low, -kinder), low),
            np.where(by_factors & (most > 0) & (high > largest), np.fmax(high, kinder), high),
            np.where(by_factors & ~(reference.is_signed & (distance >= FAR)), faint, 0),
        )

    def within(self, low: Floats, high: Floats) -> "Bounds":
        return Bounds(np.fmax(self.low, low), np.fmin(self.high, high), self.faint)

    def exclude(self, values: Floats) -> Bools:
        """Which of `values` (columns, rows) lie beyond."""
        is_faint = (values != 0) & (np.abs(values) < self.faint[:, None])
        is_outside = (values < self.low[:, None]) | (values > self.high[:, None])
        return np.isfinite(values) & (is_outside | is_faint)


@dataclass(frozen=True, eq=False)
class Scorecard:
    """The points that a column's value gives to each sign of another scale."""

    edges: Floats  # a value's band is the number of these that it reaches
    points: Floats  # (bands, signs) those of NEEDED, then the rest of CAUSES


@dataclass(frozen=True, eq=False)
class Limits:
    doubtful: Bounds
    far: Bounds
    scorecards: dict[int, Scorecard]  # by column

    @classmethod
    def of(cls, reference: Reference, rescaled: tuple[int, ...] = ()) -> Self:
        """The zero of a `rescaled` column is no longer the assay's, so factors mean nothing."""
        least, most, is_unused = reference.least, reference.most, reference.reliance == 0
        linear = np.isin(np.arange(len(least)), rescaled)
        # However skewed a column is, twice its range deserves a flag, and so does any new grade.
        margin = np.where(reference.is_graded, 0.5, FAR * (most - least))
        doubtful = Bounds.at(DOUBTFUL, reference, linear).within(least - margin, most + margin)
        doubtful = doubtful.within(
            np.where(~linear & (least >= 0), 0, np.nan), np.where(~linear & (most <= 0), 0, np.nan)
        )
        floor = np.where(~linear & reference.is_amount, 0, np.nan)
        far = Bounds.at(FAR, reference, linear).within(floor, np.full(len(least), np.nan))
        for part in (*vars(doubtful).values(), *vars(far).values()):
            part[is_unused] = np.nan
        asked = np.flatnonzero(np.isfinite(reference.sd) & ~reference.is_graded & ~is_unused)
        asked = asked[np.argsort(-reference.reliance[asked], kind="stable")[:MOST_WITNESSES]]
        rungs = [Bounds.at(each, reference, linear) for each in (0.1, 0.3, 0.5, 0.7, 0.9)]
        cards = {at: _scorecard(reference, at, rungs, at in rescaled) for at in asked.tolist()}
        return cls(doubtful, far, cards)

    def points(self, values: Floats) -> Floats:
        """(asked columns, rows, signs) of `values` (columns, rows)."""
        points = np.zeros((len(self.scorecards), values.shape[1], 1 + len(CAUSES)))
        for own, (at, card) in zip(points, self.scorecards.items(), strict=True):
            known = np.isfinite(values[at])
            own[known] = card.points[np.searchsorted(card.edges, values[at, known], "right")]
        return points

    def witnesses(self, values: Floats) -> Bools:
        """The values that together show their row to be on another scale."""
        points, found = self.points(values)[..., : len(NEEDED)], np.zeros(values.shape, bool)
        is_shown = (points.sum(axis=0) > NEEDED) & ((points > 0).sum(axis=0) >= FEWEST_WITNESSES)
        found[list(self.scorecards)] = ((points > 0) & is_shown).any(axis=2)
        return found

    def cause(self, values: Floats, chosen: Bools) -> str | None:
        """The change of units that best explains the `chosen` values, if any does."""
        points = self.points(np.where(chosen, values, np.nan))[..., 1:]
        totals, given = points.sum(axis=(0, 1)), points.any(axis=2).sum()
        return list(CAUSES)[totals.argmax()] if totals.max() > max(CONVINCING, given / 2) else None


def _scorecard(reference: Reference, at: int, rungs: list[Bounds], is_rescaled: bool) -> Scorecard:
    """A cause's points are the log likelihood ratio of the band."""
    sizes = np.geomspace(
        np.clip(_smallest(reference, at) / 3e3, 1e-300, 0.1), reference.largest[at] * 3e3, 100
    )
    low, high, faint = np.array([[each.low[at], each.high[at], each.faint[at]] for each in rungs]).T
    sizes, tiny = np.r_[sizes, faint], np.finfo(float).tiny
    edges = np.unique(np.r_[-sizes, 0, tiny, sizes, low, high])
    ends = np.r_[-np.inf, edges, np.inf]
    with np.errstate(all="ignore"):
        as_given, *undone = (
            np.log(np.diff(_share_below(reference, at, each)).clip(0) + RAREST)
            for each in (ends, *(undo(ends) for undo in CAUSES.values()))
        )
    inside = ((ends[:-1] + ends[1:]) / 2)[:, None]
    distance = np.mean((inside < low) | (inside > high) | (np.abs(inside) < faint), axis=1)
    astray = 100 * reference.reliance[at] * (distance - FAR_TOGETHER)
    has_units = not is_rescaled and reference.smallest[at] > 0
    points = np.column_stack([astray, *((each - as_given) * has_units for each in undone)])
    if reference.least[at] == 0:  # such values pile up at the limit of detection
        is_seen = (ends[1:] > reference.smallest[at]) & (ends[:-1] <= reference.most[at])
        points[is_seen, : len(NEEDED)] = points[is_seen, : len(NEEDED)].clip(max=0)
    points[ends[:-1] == 0] = 0  # zero is the same in most units
    return Scorecard(edges, points.round(2))


def _smallest(reference: Reference, at: int) -> float:
    """An implied reference does not know it for a column with zeros."""
    return reference.smallest[at] or reference.middle[at] / 10


def _share_below(reference: Reference, at: int, values: Floats) -> Floats:
    """Of the study's values, taken as Student's t: on the log scale, unless some are negative."""
    if reference.least[at] < 0:
        return _student((values - reference.mean[at]) / reference.sd[at])
    low, middle, high = np.log([_smallest(reference, at), reference.middle[at], reference.most[at]])
    width = max(high - low, np.log(10) * (reference.least[at] == 0))
    return _student((np.log(values) - middle) * SDS_IN_A_RANGE / width)


def _student(t: Floats) -> Floats:
    """The distribution function for five degrees of freedom, in closed form for speed; 0 at NaN."""
    angle = np.arctan(np.fmax(t, -np.inf) / np.sqrt(5))
    return 0.5 + (angle + np.sin(2 * angle) * (1 / 2 + np.cos(angle) ** 2 / 3)) / np.pi
