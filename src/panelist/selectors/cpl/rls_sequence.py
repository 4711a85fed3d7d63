"""The descending sequence of subspaces, and the leave-one-out error along it."""

from dataclasses import dataclass

import numpy as np

from panelist.arrays import Bools, Floats, Ints
from panelist.models.cpl.leave_one_out import left_out_errors, misclassified
from panelist.models.cpl.solver import Basis, Criterion, Solver


@dataclass(frozen=True, eq=False)
class Subspace:
    """The minimum in one subspace. Only the full space can have more terms than these."""

    terms: Ints  # those with a weight, rising
    weights: Floats
    basis: Basis
    errors: int  # training rows misclassified, counting copies


def descend(problem: Criterion, raises_cost: bool) -> list[Subspace]:
    """From the full space down to one term, or to the last subspace in which any has a weight."""
    solver = Solver(problem)
    subspaces = [_subspace(solver)]
    is_listed = len(subspaces[0].terms) == len(problem.columns)
    while (weights := solver.weights()).any():
        if solver.is_partial or not weights.all():
            solver.remove(weights == 0)
            continue
        if not is_listed:
            subspaces.append(_subspace(solver))
        if len(weights) == 1:
            break
        vanished = solver.first_to_vanish() if raises_cost else np.zeros(len(weights), bool)
        sizes = np.abs(weights)
        keys = (-solver.terms, sizes, sizes * problem.term_costs[solver.terms], ~vanished)
        solver.remove(np.arange(len(weights)) == np.lexsort(keys)[0])
        is_listed = False
    return subspaces


def _subspace(solver: Solver) -> Subspace:
    weights, problem = solver.weights(), solver.problem
    errors = int(problem.copies @ misclassified(solver.margins(), problem.y))
    return Subspace(solver.terms[weights != 0], weights[weights != 0], solver.basis(), errors)


class Sequence:
    """The subspaces, full space first. Leave-one-out runs only as far as it is needed."""

    def __init__(self, problem: Criterion, raises_cost: bool) -> None:
        self.problem = problem
        self.subspaces = descend(problem, raises_cost)
        self._errors: dict[int, Bools] = {}
        self._best: int | None = None

    def _count_errors(self, index: int, most: float, drops: Floats) -> float:
        """A subspace's leave-one-out errors; may give infinity if they exceed `most`."""
        if index not in self._errors:
            subspace = self.subspaces[index]
            solver = Solver(self.problem, subspace.terms if index else None, subspace.basis)
            errors = left_out_errors(solver, most, drops)
            if errors is None:
                return np.inf
            self._errors[index] = errors
        return float(self.problem.copies @ self._errors[index])

    def confusions(self) -> Ints:
        """Leave-one-out counts (subspaces, true class, predicted class)."""
        y, copies = self.problem.y, self.problem.copies
        indices = range(len(self.subspaces))
        for index in indices:
            self._count_errors(index, np.inf, np.zeros(len(y)))
        counts = [np.bincount(2 * y + (y ^ self._errors[index]), copies, 4) for index in indices]
        return np.array(counts, np.int64).reshape(-1, 2, 2)

    @property
    def best(self) -> int:
        """The index of the lowest leave-one-out error; ties go to fewer terms."""
        # Python 3.11's cached_property would make all threads take turns.
        if self._best is None:
            self._best = self._search()
        return self._best

    def _search(self) -> int:
        apparent = np.array([subspace.errors for subspace in self.subspaces])
        # The best is usually near the last of the closest fits; a good bar early spares the rest.
        best = int(np.flatnonzero(apparent == apparent.min())[-1])
        drops = np.zeros(len(self.problem.y))
        fewest = self._count_errors(best, np.inf, drops)
        sweeps = (range(best - 1, -1, -1), range(best + 1, len(apparent)))
        for sweep, sweep_drops in zip(sweeps, (drops.copy(), drops), strict=True):
            for index in sweep:
                most = fewest - (index < best)
                errors = self._count_errors(index, most, sweep_drops)
                if errors <= most:
                    best, fewest = index, errors
        return best
