"""Conditional logistic models by the exact likelihood, as R's clogit fits them; many at once."""

from dataclasses import dataclass

import numpy as np

from panelist.arrays import Array, Bools, Floats, Ints
from panelist.kinds.survival.cox import Cox

NEVER = -1e30  # the logarithm of no chance, on which arithmetic stays finite


class Conditional(Cox):
    """A Cox model in which the cases of each set fail together. `weights` are copies of sets."""

    def __init__(self, y: Ints, sets: Ints, weights: Array | None = None) -> None:
        weights = np.ones(len(y)) if weights is None else weights
        rows = np.flatnonzero(weights)
        rows = rows[np.argsort(sets[rows], kind="stable")]
        _, starts, sizes = np.unique(sets[rows], return_index=True, return_counts=True)
        self._strata, batch = [], np.frexp(sizes - 1)[1]
        for own in (batch == each for each in np.unique(batch)):
            turn = np.arange(sizes[own].max())[:, None]
            members = rows[starts[own] + np.minimum(turn, sizes[own] - 1)]
            found = _Sets(members, turn < sizes[own], y[members] == 1, weights[members].max(axis=0))
            self._strata.append(found)  # type: ignore[arg-type]


@dataclass(frozen=True, eq=False)
class _Sets:
    """Sets of about one size, padded to it. Arrays are (members, sets)."""

    members: Ints
    is_real: Bools
    is_case: Bools
    copies: Array  # (sets,)

    @property
    def rows(self) -> Ints:
        """Those that bear their sets' residuals."""
        return self.members[0]

    def arranged(self, terms: Floats, known: Bools) -> tuple[Floats, Bools]:
        return terms[..., self.members], known[:, self.members] & self.is_real

    def at(self, terms: Floats, known: Bools, point: Floats) -> list[Floats]:
        """The log likelihood, its gradient and the information."""
        return [each @ self.copies for each in self._by_set(terms, known, point)]

    def residuals(self, terms: Floats, known: Bools, point: Floats) -> Floats:
        return self._by_set(terms, known, point)[1] * self.copies

    def _by_set(self, terms: Floats, known: Bools, point: Floats) -> tuple[Floats, Floats, Floats]:
        """For each k, it follows the ways to pick k cases as the members join one by one: the
        logarithm of their summed odds, and the mean and covariance of their summed terms."""
        predictor = np.where(known, np.einsum("mt,mtrs->mrs", point, terms), NEVER)
        cases = known & self.is_case
        counts = cases.sum(axis=1)
        (models, width, members, sets), most = terms.shape, counts.max()
        log = np.full((most + 1, models, sets), NEVER)
        mean = np.zeros((most + 1, models, width, sets))
        covariance = np.zeros((most + 1, models, width, width, sets))
        log[0] = 0
        for member in range(members):
            picked = log[:-1] + predictor[:, member]
            log[1:] = np.logaddexp(log[1:], picked)
            share = np.exp(picked - log[1:])[:, :, None]
            step = mean[:-1] + terms[:, :, member] - mean[1:]
            between = ((1 - share) * step)[:, :, None] * step[:, :, :, None]
            covariance[1:] += share[:, :, None] * (covariance[:-1] - covariance[1:] + between)
            mean[1:] += share * step
        # A set that gaps have left with one class says nothing, but for rounding errors.
        is_mixed = counts < known.sum(axis=1)
        observed = cases * is_mixed[:, None]
        expected = (counts == np.c_[: most + 1][..., None]) * is_mixed
        return (
            np.sum(observed * predictor, axis=1) - np.sum(expected * log, axis=0),
            np.einsum("mrs,mtrs->mts", observed, terms) - np.sum(expected[:, :, None] * mean, 0),
            np.sum(expected[:, :, None, None] * covariance, axis=0),
        )
