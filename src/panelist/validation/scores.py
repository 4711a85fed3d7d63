"""The table of held-out scores, of which every statistic of performance is a function."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.kernels.concordance import count_wins
from panelist.validation.resamples import groups_by_class


@dataclass(frozen=True, eq=False)
class HeldOut:
    """A cell is a sample held out of a resample. Every resample holds out both classes."""

    y: Ints  # (samples,) 0 or 1
    groups: Ints  # (samples,) codes from 0
    row: Ints  # (cells,) the cell's sample
    resample: Ints  # (cells,) rising
    scores: Floats  # (configurations, cells) higher means positive

    def __post_init__(self) -> None:
        if self.scores.shape[1:] != self.row.shape or self.resample.shape != self.row.shape:
            raise ValueError("row, resample and each configuration's scores need one entry a cell.")
        if (np.diff(self.resample) < 0).any():
            raise ValueError("Cells must be sorted by resample.")
        if np.isnan(self.scores).any():
            raise ValueError("A held-out score is NaN.")
        if not self._class_sizes.all():
            raise ValueError("Every resample must hold out both classes.")

    def take(self, configurations: Sequence[int] | Ints) -> Self:
        return replace(self, scores=self.scores[np.asarray(configurations, np.int64)])

    @cached_property
    def aucs(self) -> Floats:
        """(configurations, resamples) Ties count half; an AUC below 0.5 is never flipped."""
        starts = np.unique(self.resample, return_index=True)[1]
        # Each pair is counted from both of its cells.
        concordant = np.add.reduceat(self._concordant, starts, axis=1) / 2
        return concordant / self._class_sizes.reshape(-1, 2).prod(axis=1)

    @cached_property
    def mean_aucs(self) -> Floats:
        """(configurations,) The held-out AUC."""
        return self.aucs.mean(axis=1)

    @cached_property
    def covariance(self) -> Floats:
        """DeLong's covariance of `mean_aucs`, with groups as the units and the models as fixed."""
        y, group = self.y[self.row], self.groups[self.row]
        own, rivals = self._class_sizes[self._slot], self._class_sizes[self._slot ^ 1]
        # A pair within one group would otherwise count twice towards that group.
        together = np.unique(self._slot // 2 * (group.max() + 1) + group, return_inverse=True)[1]
        side = 2 * together + y
        rivals_in_group = np.bincount(side, minlength=2 * together.max() + 2)[side ^ 1]
        units = groups_by_class(y, group)
        unbiased = np.sqrt(units / np.maximum(units - 1, 1))[y]
        weight = unbiased * (1 - rivals_in_group / rivals / 2) / (own * self.aucs.shape[1])
        influence = np.array(
            [
                np.bincount(group, weight * (concordant / rivals - auc))
                for concordant, auc in zip(self._concordant, self.mean_aucs, strict=True)
            ]
        )
        return influence @ influence.T

    @cached_property
    def groups_of_rarer_class(self) -> int:
        return int(groups_by_class(self.y, self.groups).min())

    @property
    def training_share(self) -> float:
        """The share of distinct samples that a resample trains on."""
        return 1 - len(self.row) / (len(self.y) * self.aucs.shape[1])

    @cached_property
    def _slot(self) -> Ints:
        return 2 * np.unique(self.resample, return_inverse=True)[1] + self.y[self.row]

    @cached_property
    def _class_sizes(self) -> Ints:
        """Cells in each slot, which is a class within a resample."""
        return np.bincount(self._slot, minlength=(self._slot.max() | 1) + 1)

    @cached_property
    def _concordant(self) -> Floats:
        """How many of a cell's pairs with its resample's other class are in the right order."""
        scores = np.require(self.scores, np.float64, ["C", "W"])
        wins = count_wins(scores, np.argsort(scores, axis=1), self._slot, len(self._class_sizes))
        rivals = self._class_sizes[self._slot ^ 1]
        return np.subtract(rivals, wins, out=wins, where=self.y[self.row] == 0)
