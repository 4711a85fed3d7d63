"""Filling gaps from training rows, blind to the outcome."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from panelist.arrays import Bools, Floats, Ints
from panelist.kernels.stats.gaps import (
    fill_from_nearest,
    fill_with_draws,
    learn_fillers,
    settle_values,
)


@dataclass(frozen=True, eq=False)
class Donors:
    """The training rows themselves, for nearest-neighbour imputation."""

    values: Floats  # (columns, rows), with their own gaps
    weights: Ints
    precision: Floats  # (columns,) what a squared difference counts


@dataclass(frozen=True, eq=False)
class Imputer:
    """Fills a gap with the nearest donor's value, or else with the mean or commonest level."""

    fillers: Floats  # (columns, 3): low, typical, high
    level_start: Ints  # (columns + 1,) where each column's levels start in `seen`
    seen: Bools  # a level that no training row has is treated as a gap
    donors: Donors | None

    @classmethod
    def fit(
        cls, values: Floats, weights: Ints, levels: Ints, nearest: bool, low: Bools | bool = False
    ) -> Self:
        """Learn from `values` (columns, rows); `levels` is 0 for a numeric column.

        The gaps of `low` columns are taken as not detected, and are so marked in `values`.
        """
        level_start = np.zeros(len(levels) + 1, np.int64)
        levels.cumsum(out=level_start[1:])
        fillers, seen = learn_fillers(values, weights.astype(np.float64), level_start)
        if low is not False and (is_low := low & (levels == 0)).any():
            values[is_low[:, None] & np.isnan(values)] = -np.inf
            fillers[is_low, 1] = fillers[is_low, 0]
        if not nearest:
            return cls(fillers, level_start, seen, None)
        offered = values.copy()
        settle_values(offered, fillers, level_start, seen)
        squares = np.nansum((offered - fillers[:, 1:2]) ** 2 * weights, axis=1)
        varies = np.fmax.reduce(offered, axis=1) > np.fmin.reduce(offered, axis=1)
        known = ~np.isnan(offered) @ weights
        precision = np.divide(known, squares, out=np.zeros(len(levels)), where=varies)
        precision[levels > 0] = 2.0
        return cls(fillers, level_start, seen, Donors(offered, weights, precision))

    def fill(self, values: Floats, weights: Ints | None = None) -> None:
        """Complete `values` (columns, rows) in place. No row's result depends on another's.

        With `weights` these are the training rows, whose gaps get draws from their column: a
        classifier could tell a mean from a measurement, and learn which class has more gaps.
        """
        # Loading a first kernel would be a quarter of the wait for one sample's score.
        if weights is None and not self.seen.size and np.isfinite(values).all():
            return
        if not settle_values(values, self.fillers, self.level_start, self.seen):
            return
        if donors := self.donors:
            fill_from_nearest(
                values, donors.values, donors.weights, donors.precision, self.level_start
            )
        if weights is not None:
            fill_with_draws(values, weights)
        np.copyto(values, self.fillers[:, 1:2], where=np.isnan(values))

    def first(self, columns: int) -> Self:
        """That of the first columns alone, which is only so without donors."""
        starts = self.level_start[: columns + 1]
        return type(self)(self.fillers[:columns], starts, self.seen[: starts[-1]], None)

    def check(self, levels: Ints) -> None:
        """Raise ValueError unless the kernels can safely fill columns with these levels."""
        fits = (
            np.array_equal(self.level_start, np.r_[0, np.cumsum(levels)])
            and self.fillers.shape == (len(levels), 3)
            and self.seen.shape == (levels.sum(),)
        )
        if fits and (donors := self.donors):
            fits = (
                donors.values.shape == (len(levels), len(donors.weights))
                and donors.precision.shape == levels.shape
                and not (donors.values[levels > 0] < 0).any()
                and not (donors.values[levels > 0] >= levels[levels > 0, None]).any()
            )
        if not fits:
            raise ValueError("the imputer does not match the columns")
