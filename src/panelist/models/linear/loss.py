"""An outcome as the linear models' kernels take it."""

from dataclasses import dataclass

import numpy as np

from panelist.arrays import Floats
from panelist.kernels.glm.losses import Target
from panelist.kernels.glm.terms import Scaled
from panelist.models.rules import Linear, LinearRule, MultinomialRule


@dataclass(frozen=True, eq=False)
class Loss:
    target: Target
    centre: float = 0.0  # the outcome is centre + unit × the target's values
    unit: float = 1.0
    held_out_limit: float = np.inf  # on the size of a score in cross-validation
    # Whether a fold of the lasso has a path of its own, and needs a share of every stratum.
    folds_stand_alone: bool = False

    @property
    def lines(self) -> int:
        return len(self.target.values)

    @property
    def is_sum_over_rows(self) -> bool:
        return self.target.risk_sets is None

    def rule(self, data: Scaled, beta: Floats) -> Linear:
        """From the coefficients (terms + 1, lines) for z-scores, which end with the intercepts."""
        coefficients = np.ascontiguousarray(beta[:-1].T) * (data.factor * self.unit)
        intercepts = self.centre + beta[-1] * self.unit - coefficients @ data.centre
        if len(intercepts) > 1:
            return MultinomialRule(coefficients, intercepts)
        return LinearRule(coefficients[0], float(intercepts[0]))
