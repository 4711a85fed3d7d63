"""The path and the cross-validation of the Gaussian, Cox and grouped multinomial lasso."""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from scipy.linalg import helmert

from panelist.arrays import Floats, Ints
from panelist.data.preparation.splits import assign_folds
from panelist.data.preparation.training import Training
from panelist.kernels.glm.group_lasso import Screen, Trail, follow_path
from panelist.kernels.glm.group_newton import Slots
from panelist.kernels.glm.lasso import STEPS
from panelist.kernels.glm.likelihoods import COX, Fit, losses_at
from panelist.kernels.glm.logistic import Scaled, scaled
from panelist.models.linear.lasso_path import FOLD_TOLERANCE, LassoPath
from panelist.models.linear.likelihood import Likelihood, Linear

# On the last step of a standardised coefficient. With several classes the error left is larger.
PATH_TOLERANCE = 2e-5
# A penalty this small means that no term has any bearing on the outcome.
NEGLIGIBLE_PENALTY = 1e-9


@dataclass(frozen=True, eq=False)
class GroupPath:
    """One model for each step of a falling penalty, with a continuous outcome as z-scores."""

    likelihood: Likelihood
    data: Scaled
    trail: Trail

    def rule(self, step: int) -> Linear:
        used, beta = self.trail.used[step], np.zeros((len(self.data.factor) + 1, self.lines))
        np.add.at(beta, self.trail.terms[step, :used], self.trail.betas[step, :used])
        return self.likelihood.rule(self.data, beta)

    @property
    def lines(self) -> int:
        return len(self.likelihood.target)

    def lengths(self, feature_of_term: Ints) -> LassoPath:
        """For selectors: the path of each term's ‖β‖, without the intercepts."""
        trail, width = self.trail, self.trail.used.max()
        is_used = np.arange(width) < trail.used[:, None]
        step, slot = np.nonzero(is_used & (trail.terms[:, :width] >= 0))
        terms, lengths = trail.terms[step, slot], np.linalg.norm(trail.betas[step, slot], axis=1)
        steps, features = len(trail.used), feature_of_term[-1] + 1
        pairs = np.unique((step * features + feature_of_term[terms])[lengths > 0])
        sizes = np.bincount(pairs // features, minlength=steps)
        starts = np.searchsorted(step, np.arange(steps))
        ends = np.cumsum(np.bincount(step, minlength=steps) + 1)
        terms, lengths = np.insert(terms, starts, -1), np.insert(lengths, starts, 0.0)
        return LassoPath(
            self.data, trail.penalties, trail.losses, trail.scores, sizes, ends, terms, lengths
        )


@dataclass(frozen=True, eq=False)
class GroupProblem:
    """The rows of positive weight, laid out once for the whole path and all its folds."""

    training: Training
    rows: Ints  # the training row behind each row here
    weights: Floats
    likelihood: Likelihood

    @classmethod
    def of(cls, data: Training) -> Self:
        present = np.flatnonzero(data.weights)
        # Rows of weight 0 fill up the last vector of each loop.
        rows = np.concatenate([present, np.full(-len(present) % 16, present[0])])
        weights = data.weights[rows] * (np.arange(len(rows)) < len(present))
        likelihood = Likelihood.of(data.outcome.take(rows), weights)
        return cls(data, rows, weights.astype(np.float64), likelihood)

    def path(self, *, down_to: float | None = None, most_features: int | None = None) -> GroupPath:
        """The path on all rows. It can end at a given penalty, or once it is past a given size."""
        training, total = self.training, self.weights.sum()
        start, fit = self._follow(self.weights, np.empty(0))
        residual = np.zeros((len(training.weights), start.lines))
        np.add.at(residual, self.rows, fit.residual.T)
        pulls = training.columns @ residual - np.outer(start.data.centre, residual.sum(axis=0))
        strengths = np.linalg.norm(pulls, axis=1) * start.data.factor
        first = max(strengths[training.forced :].max(initial=0.0), NEGLIGIBLE_PENALTY)
        if down_to is None:
            last = first * (1e-2 if total < training.terms else 1e-4)
            last, null_loss = max(last, NEGLIGIBLE_PENALTY), self._null_loss() / total
        else:
            last, null_loss = down_to / self.likelihood.unit, 0.0
        grid = first * (last / first) ** np.linspace(0, 1, STEPS) if last < first else np.r_[last]
        widest = int(np.bincount(training.feature_of_term).max())
        most = None if most_features is None else int(most_features) * widest
        return self._follow(self.weights, grid, null_loss=null_loss, most_terms=most)[0]

    def deviance(self, path: GroupPath, fold_of_row: Ints) -> Floats:
        """The mean held-out deviance at each penalty of `path`.

        A fold's is that of all rows less that of the others, which suits the partial likelihood
        too. Where no fold can be left out, Akaike's criterion estimates it from the training rows.
        """
        training, grid = self.training, path.trail.penalties
        curve, scored = np.zeros(len(grid)), 0.0
        whole, losses = self.likelihood.start(self.weights), np.empty(len(grid))
        for fold in range(fold_of_row.max() + 1):
            if training.outcome.can_fit(training.weights * (fold_of_row != fold)):
                kept = self.weights * (fold_of_row[self.rows] != fold)
                trail = self._follow(kept, grid, is_fold=True)[0].trail
                losses_at(whole, trail.scores, losses)
                curve += losses - trail.losses * kept.sum()
                scored += self.weights.sum() - kept.sum()
        if not scored:
            parameters = path.trail.used * max(1, path.lines - 1)
            return 2 * (path.trail.losses + parameters / self.weights.sum())
        return 2 * curve / scored

    def _null_loss(self) -> float:
        """Of the model without terms or covariates."""
        target, losses = self.likelihood.target, np.empty(1)
        scores = np.zeros((1, *target.shape))
        if len(target) > 1:
            scores += np.log(np.maximum(target @ self.weights, 1e-9))[:, None]
        losses_at(self.likelihood.start(self.weights), scores, losses)
        return float(losses[0])

    def _follow(
        self,
        weights: Floats,
        grid: Floats,
        *,
        is_fold: bool = False,
        null_loss: float = 0.0,
        most_terms: int | None = None,
    ) -> tuple[GroupPath, Fit]:
        columns, shares = self.training.columns, weights / weights.sum()
        data = scaled(columns, np.bincount(self.rows, weights, columns.shape[1]).astype(float))
        (lines, rows), steps = self.likelihood.target.shape, len(grid)
        slots, fit = self._slots(data), self.likelihood.start(shares)
        screen = Screen(
            data,
            self.rows,
            np.empty((len(columns) if steps else 0, rows), np.float32),
            np.zeros((lines, rows)),
            np.zeros((lines, rows), np.float32),
            np.zeros(1),
            np.divide(1.0, shares, out=np.zeros(rows), where=shares > 0),
            np.empty(len(columns) + 1, np.int64),
        )
        width = 0 if is_fold else len(slots.term)
        trail = Trail(
            grid,
            len(slots.term) if most_terms is None else slots.free + most_terms,
            np.empty(steps),
            np.empty((steps, lines, rows)),
            np.empty(steps, np.int64),
            np.empty((steps, width), np.int64),
            np.empty((steps, width, lines)),
        )
        tolerance = FOLD_TOLERANCE if is_fold else PATH_TOLERANCE
        steps = follow_path(screen, slots, fit, trail, tolerance, null_loss)
        trail = Trail._make(
            each[:steps] if isinstance(each, np.ndarray) else each for each in trail
        )
        return GroupPath(self.likelihood, data, trail), fit

    def _slots(self, data: Scaled) -> Slots:
        """The model of the intercept and covariates, which take a slot for each contrast."""
        (lines, rows), forced = self.likelihood.target.shape, self.training.forced
        contrasts = _contrasts(lines)
        unpenalised = np.flatnonzero(data.factor[:forced])
        if self.likelihood.family != COX:
            unpenalised = np.append(-1, unpenalised)
        free = len(unpenalised) * len(contrasts)
        # A solution has fewer terms than rows × contrasts; the rest is for terms that come and go.
        room = free + min(len(data.factor) - forced, (len(contrasts) + 1) * rows + 64)
        term, design = np.empty(room, np.int64), np.empty((room, rows))
        length, stiffness, along, solved = np.zeros((4, room))
        unit, previous, basis, descent, guess, direction = np.zeros((6, lines, room))
        term[:free] = own = np.repeat(unpenalised, len(contrasts))
        unit[:, :free] = np.tile(contrasts.T, len(unpenalised))
        z = (data.columns[own][:, self.rows] - data.centre[own, None]) * data.factor[own, None]
        design[:free] = np.where(own[:, None] < 0, 1.0, z)
        due = np.where(data.factor > 0, 0.0, np.inf)
        due[:forced] = np.inf
        return Slots(
            *(free, np.array([free, 0, 0]), term, design, length, unit, previous, due),
            *(np.empty((room, room)), np.empty((lines + 2, rows)), basis, stiffness),
            *(descent, guess, direction, along, solved),
        )


@cache
def _contrasts(lines: int) -> Floats:
    return helmert(lines) if lines > 1 else np.ones((1, 1))


def cross_validate(
    data: Training, folds: int, rng: np.random.Generator
) -> tuple[GroupPath, Floats]:
    """The path, and the cross-validated deviance of each of its steps."""
    fold_of_row = data.folds(folds, rng)
    if not fold_of_row.max():  # a stratum lies in one group, but the other groups can be left out
        fold_of_row = assign_folds(0 * data.groups, data.weights, data.groups, folds, rng)
    problem = GroupProblem.of(data)
    path = problem.path()
    return path, problem.deviance(path, fold_of_row)
