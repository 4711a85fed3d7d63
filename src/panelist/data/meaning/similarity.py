"""How alike two samples are, once what many samples share is taken out. Blind to the outcome."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from panelist.arrays import Array, Floats, Ints

_FEWEST_FEATURES = 4
_NEIGHBOUR = 7
_ABOVE_NEIGHBOUR = 4.5
_GLANCE = 2_000
_LIGHT = 4  # flattening so few axes spares those of a handful of large families
_CUTS = (1, 1.5, 2, 2.5, 3, 4, 5, 7, 10, 15)
MOST_CLUSTERED = 2_000
_SEPARATION = 0.95  # sets of strangers reach 0.2 to 0.7


def principal_components(scores: Floats) -> Floats:
    """(samples, axes) of `scores` (columns, samples), the largest axis last."""
    if len(scores) < scores.shape[1]:
        return scores.T @ np.linalg.eigh(scores @ scores.T)[1]
    variances, axes = np.linalg.eigh(scores.T @ scores)
    return axes * np.sqrt(np.maximum(variances, 0))


@dataclass(frozen=True, eq=False)
class Similarity:
    """The cosine of two samples, as a robust z among all pairs."""

    points: Floats  # (samples, axes), of unit length
    centre: float
    spread: Floats  # (samples,) Those of one cohort share much, and so scatter more.

    @classmethod
    def views(cls, components: Floats, cohorts: Ints) -> list[Self]:
        """With the top quarter of the principal axes flattened, and then with fewer."""
        if components.shape[1] < _FEWEST_FEATURES:
            return []
        variances = np.vecdot(components.T, components.T)
        variances = np.maximum(variances, 1e-9 * variances[-1])
        quarter = len(variances) // 4
        depths = sorted({quarter, quarter // 4, min(_LIGHT, quarter)}, reverse=True)
        return [
            cls._of(components * np.sqrt(np.minimum(1, variances[-1 - depth] / variances)), cohorts)
            for depth in depths
        ]

    @classmethod
    def _of(cls, points: Floats, cohorts: Ints) -> Self:
        points /= np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-9)
        centre, overall = _median_and_spread(points)
        spread = np.full(len(points), overall)
        for code in np.flatnonzero(np.bincount(cohorts) > _NEIGHBOUR) if cohorts.any() else ():
            spread[cohorts == code] = max(_median_and_spread(points[cohorts == code])[1], overall)
        return cls(points, centre, spread)

    def between(self, first: Ints, second: Ints) -> Floats:
        cosines = np.einsum("ij,ij->i", self.points[first], self.points[second])
        return self._z(cosines, first, second)

    def outstanding_pairs(self) -> Ints:
        """Pairs (pairs, 2) that stand far above the seventh neighbour of both their samples."""
        count, points = len(self.points), self.points.astype(np.float32)
        if count < 2 * _NEIGHBOUR:
            return np.empty((0, 2), np.int64)
        bar, found = np.empty(count), [np.empty((0, 2), np.int64)]
        for start in range(0, count, 256):
            cosines = points[start : start + 256] @ points.T
            rows = start + np.arange(len(cosines))
            cosines[rows - start, rows] = -1
            # The bar among some samples is no higher, and spares most rows the search of all.
            bar[rows] = self._bar(cosines[:, :_GLANCE], rows)
            is_open = cosines.max(axis=1) > bar[rows]
            cosines, rows = cosines[is_open], rows[is_open]
            bar[rows] = self._bar(cosines, rows)
            first, second = np.nonzero(cosines > bar[rows, None].astype(np.float32))
            found.append(np.column_stack([rows[first], second]))
        pairs = np.vstack(found)
        pairs = pairs[pairs[:, 0] < pairs[:, 1]]
        return pairs[self.between(*pairs.T) > self._z(bar[pairs[:, 1]], *pairs.T)]

    def _bar(self, cosines: Array, rows: Ints) -> Floats:
        neighbour = np.partition(cosines, -_NEIGHBOUR, axis=1)[:, -_NEIGHBOUR]
        return np.tanh(_fisher(neighbour) + _ABOVE_NEIGHBOUR * self.spread[rows])

    def families(self, largest: int) -> tuple[float, Ints]:
        """The cut into clusters that sets samples furthest apart from all but their own, and by
        how much.

        This finds ties too weak to stand out one by one, and families beyond seven neighbours.
        """
        from scipy.cluster.hierarchy import fcluster, linkage

        count = len(self.points)
        best = 0.0, np.arange(count)
        if count > MOST_CLUSTERED:
            return best
        z = self._z(self.points @ self.points.T, *np.ogrid[:count, :count])
        np.fill_diagonal(z, 0)
        tree = linkage(z.max() - z[np.triu_indices(count, 1)], "average")
        for cut in _CUTS:
            family = fcluster(tree, z.max() - cut, "distance") - 1
            # Where a quarter of the samples stand alone, the separation is nil.
            sizes = np.bincount(family)
            if np.sum(sizes == 1) > 0.3 * count:
                break
            if sizes.max() <= largest:
                best = max(best, (_separation(z, family), family), key=lambda each: each[0])
        return best

    def _z(self, cosines: Floats, first: Ints, second: Ints) -> Floats:
        return (_fisher(cosines) - self.centre) / np.sqrt(self.spread[first] * self.spread[second])


def _median_and_spread(points: Floats) -> tuple[float, float]:
    some = points[:: 1 + len(points) // 500]
    pairs = _fisher((some @ some.T)[np.triu_indices(len(some), 1)])
    centre = float(np.median(pairs))
    return centre, max(1.4826 * float(np.median(np.abs(pairs - centre))), 1e-3)


def families_of_cohort(views: list[Similarity], largest: int) -> Ints | None:
    """Each sample's family, if the cohort as a whole clearly consists of families."""
    separation, family = max((view.families(largest) for view in views), key=lambda each: each[0])
    # Few samples fall into tidy clusters by chance.
    return family if separation > _SEPARATION * max(1, np.sqrt(40 / len(family))) else None


def _separation(z: Floats, family: Ints) -> float:
    """How much nearer three in four samples are to their own family than to the next."""
    sizes, samples = np.bincount(family), np.arange(len(family))
    totals = np.add.reduceat(z[np.argsort(family)], np.cumsum(sizes) - sizes)
    own = totals[family, samples] / np.maximum(sizes[family] - 1, 1)
    totals[family, samples] = -np.inf
    lead = own - (totals / sizes[:, None]).max(axis=0)
    return float(np.quantile(lead * (sizes[family] > 1), 0.25))


def _fisher(cosines: Floats) -> Floats:
    return np.arctanh(np.clip(cosines, -0.999999, 0.999999))
