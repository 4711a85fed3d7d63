"""The AUC as the metric of a study."""

from dataclasses import dataclass

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.kernels.stats.concordance import count_wins
from panelist.outcomes.auc import Concordance, auc
from panelist.outcomes.base import Tally


def groups_by_class(y: Ints, groups: Ints) -> Ints:
    """The number of groups in which each of the two classes occurs."""
    return np.array([np.count_nonzero(np.bincount(groups[y == label])) for label in (0, 1)])


@dataclass(frozen=True, eq=False)
class AUC(Concordance):
    name = "AUC"
    y: Ints
    groups: Ints

    def value(self, scores: Floats, rows: Ints) -> float:
        return auc(scores, self.y[rows])

    def tally(self, scores: Floats, row: Ints, resample: Ints) -> Tally:
        """The influence is DeLong's, with groups as the units."""
        y, group = self.y[row], self.groups[row]
        _, starts, number = np.unique(resample, return_index=True, return_inverse=True)
        slot = 2 * number + y  # a class within a resample
        sizes = np.bincount(slot, minlength=2 * len(starts))
        if not sizes.all():
            raise ValueError("Every resample must hold out both classes.")
        own, rivals = sizes[slot], sizes[slot ^ 1]
        scores = np.require(scores, np.float64, ["C", "W"])
        concordant = count_wins(scores, np.argsort(scores, axis=1), slot, len(sizes), None)
        np.subtract(rivals, concordant, out=concordant, where=y == 0)
        # Each pair is counted from both of its samples.
        values = np.add.reduceat(concordant, starts, axis=1) / 2 / sizes.reshape(-1, 2).prod(axis=1)

        # A pair within one group would otherwise count twice towards that group.
        together = np.unique(number * (group.max() + 1) + group, return_inverse=True)[1]
        side = 2 * together + y
        rivals_in_group = np.bincount(side, minlength=2 * together.max() + 2)[side ^ 1]
        units = groups_by_class(y, group)
        unbiased = np.sqrt(units / np.maximum(units - 1, 1))[y]
        weight = unbiased * (1 - rivals_in_group / rivals / 2) / (own * len(starts))
        influence = [
            np.bincount(group, weight * (each / rivals - mean))
            for each, mean in zip(concordant, values.mean(axis=1), strict=True)
        ]
        return Tally(values, np.array(influence))

    @property
    def units(self) -> int:
        return int(groups_by_class(self.y, self.groups).min())

    @property
    def design_effect(self) -> float:
        shares = np.where(self.y == 1, 1 / self.y.sum(), -1 / (1 - self.y).sum())
        imbalance = np.bincount(self.groups, shares)
        return max(1.0, float(imbalance @ imbalance / (shares @ shares)))

    def typical_variance(self, value: float) -> float:
        """Hanley and McNeil's, in Newcombe's symmetric form."""
        count, positives = len(self.y), int(np.count_nonzero(self.y))
        shape = (1 - value) / (2 - value) + value / (1 + value)
        pairs = positives * (count - positives)
        return value * (1 - value) * (1 + (count / 2 - 1) * shape) / pairs
