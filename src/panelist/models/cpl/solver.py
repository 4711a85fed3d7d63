"""The perceptron criterion with feature costs, and a solver that stays warm between changes."""

from copy import copy
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np

from panelist.arrays import Bools, Floats, Ints
from panelist.data.preparation.training import Training
from panelist.kernels.cpl.basis_exchange import FLUSH_INTERVAL, criterion, minimise
from panelist.kernels.cpl.restarts import ZERO, leave_out, raise_level
from panelist.kernels.cpl.tableau import EXACT, LOSS, PENALTY, PERTURBED, Tableau, factorise
from panelist.kernels.stats.scaling import standardise

_PERTURBATION = 1e-9
_ATTEMPTS = 40
_VERTEX = ("prices", "basic", "nonbasic", "values", "sides", "slopes", "lengths", "pending")


def checked_costs(feature_costs: Any, count: int) -> Floats:
    """A user's costs as an array; None means that all are 1."""
    if feature_costs is None:
        return np.ones(count)
    costs = np.asarray(feature_costs, dtype=np.float64)
    if costs.shape != (count,):
        raise ValueError(f"feature_costs needs a number for each of {count} columns.")
    return costs


@dataclass(frozen=True, eq=False)
class Criterion:
    """Σ α·max(0, 1 - y·score) + λ·Σ γ·|weight| over the rows of positive weight."""

    columns: Floats  # (terms, all rows)
    rows: Ints  # those present; the arrays below follow them
    y: Ints
    copies: Ints
    term_costs: Floats
    cost: float | None

    @classmethod
    def of(cls, data: Training, cost: float | None, term_costs: Floats) -> Self:
        rows = np.flatnonzero(data.weights)
        return cls(data.columns, rows, data.y[rows], data.weights[rows], term_costs, cost)

    @property
    def signs(self) -> Floats:
        return 2.0 * self.y - 1

    @property
    def class_sizes(self) -> Floats:
        return np.bincount(self.y, self.copies, 2).astype(np.float64, copy=False)

    def prices(self, class_sizes: Floats) -> tuple[Floats, float]:
        """Each row's α, and λ, when the classes have these sizes."""
        level = 0.0005 / class_sizes.sum() if self.cost is None else float(self.cost)
        return self.copies / (2 * class_sizes)[self.y], level


@dataclass(frozen=True, eq=False)
class Basis:
    """A vertex in few bytes: its terms with a basic weight, and its rows on the margin."""

    terms: Ints
    rows: Ints


class Solver:
    """The minimum of a criterion over `terms`, or over all terms if that is None.

    Where all terms are too many, only a working set is in the tableau; the others join it when
    the dual solution shows that they would lower the criterion.
    """

    def __init__(
        self, problem: Criterion, terms: Ints | None = None, start: Basis | None = None
    ) -> None:
        self.problem = problem
        self.is_partial = terms is None and len(problem.columns) > 2 * len(problem.rows) + 50
        if terms is None:
            terms = np.arange(0 if self.is_partial else len(problem.columns))
            terms = terms if start is None else np.union1d(terms, start.terms)
        self._load(terms, start, *problem.prices(problem.class_sizes))
        self.solve()

    def _load(self, terms: Ints, start: Basis | None, alphas: Floats, level: float) -> None:
        problem, rows = self.problem, len(alphas)
        design = np.ones((len(terms) + 1, rows))
        design[1:] = problem.columns[terms][:, problem.rows]
        self._means, scales, _ = standardise(design[1:], alphas, alphas)
        self._scales = np.where(scales > 0, scales, 1.0)
        self.terms = terms  # rising; term k is variable rows + 1 + k, after the intercept
        design *= -problem.signs
        prices = np.concatenate([alphas, [0.0], problem.term_costs[terms] / self._scales])
        self.tableau = _empty_tableau(design, prices, level)
        is_basic = np.arange(len(prices)) < rows
        if start is not None:
            is_basic[start.rows] = False
            is_basic[rows + 1 + np.searchsorted(terms, start.terms)] = True
            is_basic[rows] = len(start.rows) > len(start.terms)
        factorise(self.tableau, is_basic)

    def solve(self) -> None:
        self._minimise()
        while self.is_partial and len(joining := self._promising_terms()):
            t = self.tableau
            terms = np.union1d(self.terms, joining)
            self._load(terms, self.basis(), t.prices[: len(t.basic)], t.level[0])
            self._minimise()

    def _minimise(self) -> None:
        for attempt in range(_ATTEMPTS):
            t = self.tableau
            if minimise(t, 20 + len(t.prices)):
                return
            # Other tie-breaks lead away from a cycle or an ill-conditioned basis.
            is_basic = np.isin(np.arange(len(t.prices)), t.basic)
            self.tableau = t._replace(targets=_targets(len(t.basic), attempt + 1))
            factorise(self.tableau, is_basic)
        raise ArithmeticError("The perceptron criterion is too ill-conditioned to minimise.")

    def _promising_terms(self) -> Ints:
        problem, t = self.problem, self.tableau
        duals = np.zeros(len(t.prices))
        duals[t.basic] = t.prices[t.basic] * (t.sides > 0)
        duals[t.nonbasic] = -t.slopes[LOSS] - t.level[0] * t.slopes[PENALTY]
        pull = np.zeros(problem.columns.shape[1])
        pull[problem.rows] = duals[: len(t.basic)] * problem.signs
        gains = np.abs(problem.columns @ pull) - t.level[0] * (1 + 1e-9) * problem.term_costs
        gains[self.terms] = 0
        promising = np.flatnonzero(gains > 1e-14 * np.abs(pull).sum())
        batch = len(t.basic) // 2 + 10
        if len(promising) <= batch:
            return promising
        return promising[np.argpartition(-gains[promising], batch)[:batch]]

    def _values(self) -> Floats:
        values = np.zeros(len(self.tableau.prices))
        values[self.tableau.basic] = self.tableau.values[EXACT]
        return values

    def basis(self) -> Basis:
        t, rows = self.tableau, len(self.tableau.basic)
        return Basis(self.terms[t.basic[t.basic > rows] - rows - 1], t.nonbasic[t.nonbasic < rows])

    def weights(self) -> Floats:
        """The weight of each of `self.terms`, in the columns' own units."""
        scaled = self._values()[len(self.tableau.basic) + 1 :]
        return np.where(np.abs(scaled) > ZERO, scaled / self._scales, 0.0)

    def intercept(self) -> float:
        return float(self._values()[len(self.tableau.basic)] - self.weights() @ self._means)

    def margins(self) -> Floats:
        """y·score of each row."""
        return 1 - self._values()[: len(self.tableau.basic)]

    def objective(self) -> float:
        return criterion(self.tableau)

    def _copy(self) -> Self:
        other, t = copy(self), self.tableau
        other.tableau = _detached(t, (*_VERTEX, "level", "tolerance", "table"))._replace(
            gram=np.empty_like(t.gram), known=np.zeros_like(t.known)
        )
        return other

    def repriced(self, alphas: Floats, level: float) -> Self:
        """The minimum at other prices, reached from this one, which stays as it is."""
        other = self._copy()
        other.tableau.prices[: len(alphas)] = alphas
        other.tableau.level[0] = level
        other.solve()
        return other

    def leave_out(
        self, rows: Ints, margins: Floats, objectives: Floats, signs_only: bool = False
    ) -> None:
        """Write each row's y·score and the criterion at the minimum where its α alone is 0.

        With `signs_only`, a misclassified row may get any negative y·score.
        """
        t = self.tableau
        if not self.is_partial:
            leave_out(t, _detached(t, _VERTEX), rows, signs_only, margins, objectives)
            rows = rows[np.isnan(margins[rows])]
        for row in rows:
            alphas = t.prices[: len(t.basic)].copy()
            alphas[row] = 0
            without = self.repriced(alphas, t.level[0])
            margins[row], objectives[row] = without.margins()[row], without.objective()

    def first_to_vanish(self) -> Bools:
        """The terms without a weight at the lowest λ that takes one away; none if no λ does."""
        other, count = self._copy(), int(np.count_nonzero(self.weights()))
        while not raise_level(other.tableau, count):
            other._minimise()
        return other.weights() == 0

    def remove(self, leaving: Bools) -> None:
        """Delete the marked ones of `self.terms`, and all outside them. Needs λ above 0."""
        rows = len(self.tableau.basic)
        stays = np.concatenate([np.ones(rows + 1, bool), ~leaving])
        # The loss falls by at most 1 for each unit of a z-score's weight, so none is worth this.
        self.tableau.prices[~stays] = 2 / self.tableau.level[0]
        self._minimise()
        t, renumbered = self.tableau, np.cumsum(stays) - 1
        kept = stays[t.nonbasic]
        self.tableau = _empty_tableau(t.design[stays[rows:]], t.prices[stays], t.level[0])._replace(
            nonbasic=renumbered[t.nonbasic[kept]],
            targets=t.targets,
            tolerance=t.tolerance,
            basic=renumbered[t.basic],
            values=t.values,
            sides=t.sides,
            slopes=t.slopes.compress(kept, axis=1),
            lengths=t.lengths[kept],
            table=t.table[kept],
        )
        self.terms = self.terms[~leaving]
        self._means, self._scales = self._means[~leaving], self._scales[~leaving]
        self.is_partial = False


@lru_cache(maxsize=64)
def _targets(rows: int, attempt: int) -> Floats:
    targets = np.ones((2, rows))
    targets[PERTURBED] += (
        _PERTURBATION * (1 + attempt) * np.random.default_rng(attempt).random(rows)
    )
    return targets


def _detached(t: Tableau, fields: tuple[str, ...]) -> Tableau:
    return t._replace(**{field: getattr(t, field).copy() for field in fields})


def _empty_tableau(design: Floats, prices: Floats, level: float) -> Tableau:
    edges, rows = design.shape
    capacity = 2 * FLUSH_INTERVAL + min(edges, 400)
    return Tableau(
        design=design,
        prices=prices,
        targets=_targets(rows, 0),
        level=np.array([level], np.float64),
        tolerance=np.zeros(1),
        basic=np.empty(rows, np.int64),
        nonbasic=np.empty(edges, np.int64),
        values=np.empty((2, rows)),
        sides=np.empty(rows),
        slopes=np.empty((2, edges)),
        lengths=np.empty(edges),
        table=np.empty((edges, rows)),
        gram=np.empty((edges, edges)),
        known=np.zeros(edges, bool),
        pending=np.zeros(1, np.int64),
        pending_edges=np.empty((capacity, rows)),
        pending_factors=np.empty((capacity, edges)),
        pending_products=np.empty((capacity, edges)),
    )
