"""The lasso's path and its cross-validation, shared by the classifier and the selector."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.data.preparation.training import Training
from panelist.kernels.glm.lasso import NEWTON_SLOTS, Plan, add_deviance, lasso_path
from panelist.kernels.glm.logistic import Scaled, scaled
from panelist.models.linear.logistic import rule_in_given_units
from panelist.models.rules import LinearRule

# Bounds on the last step of a standardised coefficient; the error left is several times smaller.
PATH_TOLERANCE = 1e-4
FOLD_TOLERANCE = 5e-4
# Each thread copies out the rows of positive weight only while they hold this few values.
LARGEST_COPY = 2**21
# A penalty this small means that no term has any bearing on the outcome.
NEGLIGIBLE_PENALTY = 1e-12
# Hundreds of indicators make the end of a path slow, and mostly fit noise there.
MANY_INDICATORS = 256
# The minimum is past once the deviance of all rows has risen so far above it, and goes on rising.
CLEAR_RISE = 20.0
RISING_STEPS = 3


@dataclass(frozen=True, eq=False)
class LassoPath:
    """One model for each step of a falling penalty."""

    data: Scaled
    penalties: Floats
    losses: Floats  # mean negative log-likelihood
    logits: Floats  # (steps, rows of `data`)
    sizes: Ints  # penalised features in each model
    ends: Ints  # where each model ends in `terms` and `betas`
    terms: Ints  # each model starts with −1, for its intercept
    betas: Floats  # for z-scores

    def model(self, step: int) -> tuple[Ints, Floats, float]:
        """A model's terms, their coefficients and its intercept, for z-scores."""
        start, end = self.ends[step - 1] if step else 0, self.ends[step]
        return self.terms[start + 1 : end], self.betas[start + 1 : end], self.betas[start]

    def rule(self, step: int) -> LinearRule:
        terms, coefficients, intercept = self.model(step)
        beta = np.zeros(len(self.data.columns))
        beta[terms] = coefficients
        return rule_in_given_units(self.data, beta, intercept)

    def entry_shares(self) -> Floats:
        """The penalty at which each term first entered, as a share of the first; 0 for never."""
        penalties = np.repeat(self.penalties, np.diff(self.ends, prepend=0))
        is_in = (self.terms >= 0) & (self.betas != 0)
        shares = np.zeros(len(self.data.columns))
        # Backwards, because the last assignment to a term stands.
        shares[self.terms[is_in][::-1]] = penalties[is_in][::-1] / self.penalties[0]
        return shares


@dataclass(frozen=True, eq=False)
class LassoProblem:
    """Training rows laid out for the kernel, once for the whole path and all its folds."""

    training: Training
    rows: Ints  # the training row behind each row here
    columns: Floats
    y: Floats
    weights: Floats

    @classmethod
    def of(cls, data: Training) -> Self:
        present = np.flatnonzero(data.weights)
        if data.terms * len(present) > LARGEST_COPY:
            rows, columns, weights = np.arange(len(data.y)), data.columns, data.weights
        else:
            # Rows of weight 0 fill up the last vector of each loop.
            rows = np.concatenate([present, np.full(-len(present) % 16, present[0])])
            columns, weights = data.columns.take(rows, axis=1), data.weights[rows]
            weights[len(present) :] = 0
        return cls(data, rows, columns, data.y[rows].astype(float), weights.astype(float))

    def path(self, *, down_to: float = 0.0, most_features: int | None = None) -> LassoPath:
        """The path on all rows. It can end at a given penalty, or just past a given size."""
        return self._follow(
            self.weights, PATH_TOLERANCE, down_to, NEGLIGIBLE_PENALTY, most_features
        )

    def deviance(self, path: LassoPath, fold_of_row: Ints) -> Floats:
        """The mean held-out deviance at each penalty of `path`.

        Where no fold can be left out, because a class lies in a single group, Akaike's
        criterion estimates it from the training rows.
        """
        folds = fold_of_row[self.rows]
        held_out = self.weights * (folds == np.arange(folds.max() + 1)[:, None])
        kept = self.weights - held_out
        positives = kept @ self.y
        usable = (positives > 0) & (positives < kept.sum(axis=1))
        if not usable.any():
            return 2 * (path.losses + np.diff(path.ends, prepend=0) / self.weights.sum())
        curve = np.zeros(len(path.penalties))
        enough = max(path.penalties[-1], NEGLIGIBLE_PENALTY)
        for weights, scored in zip(kept[usable], held_out[usable], strict=True):
            inner = self._follow(weights, FOLD_TOLERANCE, 0.0, enough, None)
            add_deviance(curve, path.penalties, inner.penalties, inner.logits, self.y, scored)
        return curve / held_out[usable].sum()

    def _follow(
        self, weights: Floats, tolerance: float, fixed: float, enough: float, most: int | None
    ) -> LassoPath:
        training, total = self.training, weights.sum()
        span = 1e-2 if total < training.terms else 1e-4
        most = training.features if most is None else int(most)
        plan = Plan(span, fixed, enough, most, tolerance, NEWTON_SLOTS)
        data = scaled(self.columns, weights)
        found = lasso_path(
            data, self.y, weights / total, training.forced, training.feature_of_term, plan
        )
        return LassoPath(data, *found)


def cross_validate(
    data: Training, folds: int, rng: np.random.Generator
) -> tuple[LassoPath, Floats]:
    """The path, and the cross-validated deviance of each of its steps.

    With many indicators it ends early, if the deviance has clearly passed its minimum by the time
    that many terms are in. The `sizes` of that path count terms.
    """
    problem = LassoProblem.of(data)
    fold_of_row = data.folds(folds, rng)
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
