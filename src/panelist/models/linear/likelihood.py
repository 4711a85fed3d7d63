"""A continuous, survival or several-class outcome as the linear models' kernels take it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.kernels.glm.likelihoods import COX, GAUSSIAN, MULTINOMIAL, Fit
from panelist.kernels.glm.logistic import Scaled
from panelist.models.base import Model
from panelist.models.rules import LinearRule, MultinomialRule
from panelist.outcomes.base import Outcome, of_kind
from panelist.outcomes.continuous import Continuous
from panelist.outcomes.survival import Survival

Linear = LinearRule | MultinomialRule


@dataclass(frozen=True, eq=False)
class Likelihood:
    family: int
    target: Floats  # (lines, rows); a continuous outcome as z-scores
    order: Ints  # the rows by falling time
    last_of_time: Ints  # for each place in `order`, the last place with the same time
    centre: float = 0.0  # of a continuous outcome
    unit: float = 1.0

    @classmethod
    def of(cls, outcome: Outcome, weights: Ints) -> Self:
        places = np.arange(len(weights))
        if isinstance(outcome, Survival):
            order = np.argsort(-outcome.time, kind="stable")
            rising = -outcome.time[order]
            last = np.searchsorted(rising, rising, side="right") - 1
            return cls(COX, outcome.event[None].astype(np.float64), order, last)
        if outcome.kind == "classes":
            return cls(MULTINOMIAL, outcome.response(weights), places, places)
        values, total = of_kind(outcome, Continuous).values, weights.sum()
        centre = float(weights @ values / total)
        offsets = np.where(weights > 0, values - centre, 0.0)
        unit = float(np.sqrt(weights @ offsets**2 / total)) or 1.0
        return cls(GAUSSIAN, offsets[None] / unit, places, places, centre, unit)

    def start(self, weights: Floats) -> Fit:
        """The model whose scores are all 0, ready for a kernel."""
        lines, rows = self.target.shape
        events = np.bincount(self.last_of_time, (weights * self.target[0])[self.order], rows)
        state = (*np.zeros((4, lines, rows)), np.zeros((lines + 2, rows)), *np.zeros((3, rows)))
        return Fit(self.family, self.target, weights, self.order, events.astype(float), *state)

    def rule(self, data: Scaled, beta: Floats) -> Linear:
        """From the coefficients (terms + 1, lines) for z-scores, which end with the intercepts."""
        coefficients = np.ascontiguousarray(beta[:-1].T) * (data.factor * self.unit)
        intercepts = self.centre + beta[-1] * self.unit - coefficients @ data.centre
        if self.family == MULTINOMIAL:
            return MultinomialRule(coefficients, intercepts)
        return LinearRule(coefficients[0], float(intercepts[0]))


class LinearModel(Model):
    """Base of the models whose score is linear in the columns."""

    rule_: Linear

    @property
    def coef_(self) -> Floats:
        return self.rule_.coefficients

    @property
    def intercept_(self) -> Floats | float:
        return self.rule_.intercept if isinstance(self.rule_, LinearRule) else self.rule_.intercepts
