"""The chance that a case outscores a control of its own set. Equal scores count half."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from panelist.arrays import Array, Floats, Ints
from panelist.kernels.stats.concordance import count_wins
from panelist.kinds.binary.metric import AUC
from panelist.outcomes.base import Tally


def cells_of(sets: Ints, resample: Ints | int = 0) -> Ints:
    """Codes from 0 of each set within each resample, whose scores come from one model."""
    return np.unique(resample * (sets.max(initial=0) + 1) + sets, return_inverse=True)[1]


def pairs_within(y: Ints, sets: Ints) -> tuple[Ints, Ints]:
    """The rows of the case and of the control, for each such pair within a set."""
    rows = pd.DataFrame({"set": sets, "row": np.arange(len(y))})
    pairs = rows[y == 1].merge(rows[y == 0], on="set")
    return pairs["row_x"].to_numpy(), pairs["row_y"].to_numpy()


@dataclass(frozen=True, eq=False)
class WithinSets(AUC):
    """Every pair counts the same, as in R's concordance of a clogit model."""

    name = "concordance within sets"
    sets: Ints  # each lies in one group

    def value(self, scores: Floats, rows: Ints) -> float:
        (wins,), pairs = self._of_cases(scores[None], rows)
        return float(wins.sum() / pairs.sum()) if pairs.any() else self.chance

    def weight(self, rows: Ints) -> float:
        return float(self._of_cases(np.empty((0, len(rows))), rows)[1].sum())

    def tally(self, scores: Floats, row: Ints, resample: Ints) -> Tally:
        starts = np.unique(resample, return_index=True)[1]
        wins, pairs = self._of_cases(scores, row, resample)
        weights, total = np.add.reduceat(pairs, starts), max(pairs.sum(), 1)
        values = np.add.reduceat(wins, starts, axis=1) / np.maximum(weights, 1)
        excess = wins - wins.sum(axis=1, keepdims=True) / total * pairs
        unbiased = np.sqrt(self.units / max(self.units - 1, 1)) / total
        influence = np.array([np.bincount(self.groups[row], each) for each in excess]) * unbiased
        return Tally(np.where(weights > 0, values, self.chance), influence, weights)

    def _of_cases(
        self, scores: Floats, rows: Ints, resample: Ints | int = 0
    ) -> tuple[Floats, Floats]:
        """For each case, the controls that it outscores and those that it has; 0 for a control."""
        y, scores = self.y[rows], np.require(scores, np.float64, ["C", "W"])
        slot = 2 * cells_of(self.sets[rows], resample) + y
        sizes = np.bincount(slot, minlength=(slot.max(initial=0) | 1) + 1)
        wins = count_wins(scores, np.argsort(scores, axis=1), slot, len(sizes), None)
        return wins * y, 1.0 * sizes[slot ^ 1] * y

    @cached_property
    def _sizes(self) -> tuple[Array, Array]:
        """Each set's cases and controls."""
        return np.bincount(self.sets, self.y), np.bincount(self.sets, 1 - self.y)

    @cached_property
    def units(self) -> int:
        cases, controls = self._sizes
        return len(np.unique(self.groups[(cases * controls)[self.sets] > 0]))

    @property
    def design_effect(self) -> float:
        """What the members of a set share cancels in every pair."""
        return 1.0

    def typical_variance(self, value: float) -> float:
        """That of each set's own AUC, which is binomial for a pair."""
        cases, controls = self._sizes
        pairs, shape = cases * controls, (1 - value) / (2 - value) + value / (1 + value)
        shared = pairs @ (1 + ((cases + controls) / 2 - 1) * shape)
        return float(value * (1 - value) * shared / pairs.sum() ** 2)
