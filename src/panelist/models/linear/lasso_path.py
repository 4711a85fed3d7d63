"""The lasso's path and its cross-validation, shared by the model and the selector."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Self

import numpy as np
from scipy.linalg import helmert

from panelist.arrays import Floats, Ints
from panelist.data.preparation.splits import assign_folds
from panelist.data.preparation.training import Training
from panelist.kernels.glm.lasso import NEGLIGIBLE_PENALTY, Plan, lasso_path
from panelist.kernels.glm.losses import add_losses
from panelist.kernels.glm.terms import Scaled, scaled
from panelist.kernels.runtime.ahead import compile_ahead
from panelist.models.kind import kind_of
from panelist.models.linear.loss import Loss
from panelist.models.rules import Linear

# Bounds on the last step of a standardised coefficient; the error left is several times smaller.
PATH_TOLERANCE = 1e-4
FOLD_TOLERANCE = 5e-4
# With several lines of scores the error left is larger, so the whole path's bound is tighter.
TIGHTER = 5
NEWTON_SLOTS = 768
# Each thread copies the rows of positive weight in single precision, up to so many values.
LARGEST_COPY = 2**24
# Hundreds of indicators make the end of a path slow, and mostly fit noise there.
MANY_INDICATORS = 256
# The minimum is past once the deviance of all rows has risen so far above it, and goes on rising.
CLEAR_RISE = 20.0
RISING_STEPS = 3


@dataclass(frozen=True, eq=False)
class LassoPath:
    """One model for each step of a falling penalty, in the loss's units."""

    loss: Loss
    data: Scaled
    plan: Plan
    penalties: Floats
    losses: Floats  # mean negative log-likelihood
    scores: Floats  # (steps, lines, rows)
    sizes: Ints  # penalised features in each model
    ends: Ints  # where each model ends in `terms` and `betas`
    terms: Ints  # −1 for an intercept
    betas: Floats  # (terms of all models, lines) for z-scores

    def _model(self, step: int) -> tuple[Ints, Floats]:
        own = slice(self.ends[step - 1] if step else 0, self.ends[step])
        return self.terms[own], self.betas[own]

    def lengths(self, step: int) -> tuple[Ints, Floats]:
        """A model's terms, and the size of their coefficients for z-scores."""
        terms, betas = self._model(step)
        lengths = np.sqrt((betas * betas).sum(axis=1))
        is_in = (terms >= 0) & (lengths > 0)
        return terms[is_in], lengths[is_in]

    def rule(self, step: int) -> Linear:
        beta = np.zeros((len(self.data.columns) + 1, self.betas.shape[1]))
        np.add.at(beta, *self._model(step))
        return self.loss.rule(self.data, beta)

    def entry_shares(self) -> Floats:
        """The penalty at which each term first entered, as a share of the first; 0 for never."""
        penalties = np.repeat(self.penalties, np.diff(self.ends, prepend=0))
        is_in = (self.terms >= 0) & self.betas.any(axis=1)
        shares = np.zeros(len(self.data.columns))
        # Backwards, because the last assignment to a term stands.
        shares[self.terms[is_in][::-1]] = penalties[is_in][::-1] / self.penalties[0]
        return shares


@dataclass(frozen=True, eq=False)
class LassoProblem:
    """Training rows laid out for the kernel, once for the whole path and all its folds."""

    training: Training
    rows: Ints  # the training row behind each row here
    weights: Floats
    loss: Loss
    has_copy: bool

    @classmethod
    def of(cls, data: Training) -> Self:
        present = np.flatnonzero(data.weights)
        rows, weights = np.arange(len(data.weights)), data.weights
        if has_copy := data.terms * len(present) <= LARGEST_COPY:
            # Rows of weight 0 fill up the last vector of each loop.
            rows = np.concatenate([present, np.full(-len(present) % 16, present[0])])
            weights = data.weights[rows]
            weights[len(present) :] = 0
        loss = kind_of(data.outcome).loss(data.outcome.take(rows), weights)
        return cls(data, rows, weights.astype(np.float64), loss, has_copy)

    def path(self, *, down_to: float = 0.0, most_features: int | None = None) -> LassoPath:
        """The path on all rows. It can end at a given penalty, or just past a given size."""
        return self._follow(self.weights, self._plan(down_to, most_features))

    def compiled_ahead(self) -> AbstractContextManager[None]:
        """The path's kernel takes about as long to compile as all the others of a study."""
        return compile_ahead(lasso_path, self._arguments(self.weights, self._plan(0.0, None)))

    def _plan(self, down_to: float, most_features: int | None) -> Plan:
        return Plan(
            first=0.0,
            span=self._span(self.weights),
            fixed=down_to / self.loss.unit,
            enough=0.0 if down_to else NEGLIGIBLE_PENALTY,
            most_features=self.training.features if most_features is None else int(most_features),
            tolerance=PATH_TOLERANCE / (TIGHTER if self.loss.lines > 1 else 1),
            newton_slots=NEWTON_SLOTS,
            has_copy=self.has_copy,
        )

    def deviance(self, path: LassoPath, fold_of_row: Ints) -> Floats:
        """The mean held-out deviance at each penalty of `path`.

        Where no fold can be left out, Akaike's criterion estimates it from the training rows.
        """
        training, grid, loss = self.training, path.penalties, self.loss
        plan = path.plan._replace(
            first=0.0 if loss.folds_stand_alone else float(grid[0]),
            enough=float(grid[-1]),
            most_features=training.features,
            tolerance=FOLD_TOLERANCE,
        )
        is_kept = fold_of_row != np.arange(fold_of_row.max() + 1)[:, None]
        usable = [training.outcome.can_fit(each) for each in training.weights * is_kept]
        all_kept = self.weights * is_kept[usable].take(self.rows, axis=1)
        curve, scored = np.zeros(len(grid)), (self.weights - all_kept).sum()
        for kept in all_kept:
            own = plan._replace(span=self._span(kept)) if loss.folds_stand_alone else plan
            inner = self._follow(kept, own)
            found = inner.penalties, inner.scores, loss.held_out_limit
            if loss.is_sum_over_rows:
                add_losses(curve, grid, loss.target, self.weights - kept, *found)
            else:  # that of all rows less that of the fold's training rows
                add_losses(curve, grid, loss.target, self.weights, *found)
                curve -= inner.losses * kept.sum()
        if not scored:
            parameters = np.diff(path.ends, prepend=0) * max(1, loss.lines - 1)
            return 2 * (path.losses + parameters / self.weights.sum())
        return 2 * curve / scored

    def _span(self, weights: Floats) -> float:
        return 1e-2 if weights.sum() < self.training.terms else 1e-4

    def _follow(self, weights: Floats, plan: Plan) -> LassoPath:
        arguments = self._arguments(weights, plan)
        return LassoPath(self.loss, arguments[0], plan, *lasso_path(*arguments))

    def _arguments(self, weights: Floats, plan: Plan) -> tuple[Any, ...]:
        training, loss = self.training, self.loss
        by_row = np.bincount(self.rows, weights, len(training.weights))
        data = scaled(training.columns, by_row.astype(np.float64, copy=False))
        given = data, self.rows, loss.target, weights / weights.sum(), _contrasts(loss.lines)
        return *given, training.forced, training.feature_of_term, plan


@cache
def _contrasts(lines: int) -> Floats:
    return np.ascontiguousarray(helmert(lines)) if lines > 1 else np.ones((1, 1))


def cross_validate(
    data: Training, folds: int, rng: np.random.Generator
) -> tuple[LassoPath, Floats]:
    """The path, and the cross-validated deviance of each of its steps.

    With many indicators it ends early, if the deviance has clearly passed its minimum by the time
    that many terms are in. The `sizes` of that path count terms.
    """
    problem = LassoProblem.of(data)
    fold_of_row = data.folds(folds, rng)
    if not fold_of_row.max() and not problem.loss.folds_stand_alone:
        # A stratum lies in one group, but the other groups can be left out.
        fold_of_row = assign_folds(0 * data.groups, data.weights, data.groups, folds, rng)
    if data.terms - data.features > MANY_INDICATORS:
        apart = replace(
            data, feature_of_term=np.arange(data.terms), nominal=np.zeros(data.terms, bool)
        )
        by_terms = replace(problem, training=apart)
        path = by_terms.path(most_features=MANY_INDICATORS)
        deviance = by_terms.deviance(path, fold_of_row)
        is_rising = (np.diff(deviance[-RISING_STEPS - 1 :]) > 0).all()
        rise = (deviance[-1] - deviance.min()) * data.weights.sum()
        if path.sizes[-1] <= MANY_INDICATORS or (is_rising and rise > CLEAR_RISE):
            return path, deviance
    path = problem.path()
    return path, problem.deviance(path, fold_of_row)
