"""What the models share whose score is linear in the columns."""

import numpy as np
from sklearn.base import is_classifier

from panelist.arrays import Floats
from panelist.models.base import Model
from panelist.models.rules import Linear, LinearRule

# A normal prior with a standard deviation of 10: it matters only where covariates make no error.
COVARIATE_PENALTY = 0.01


def intercept_of(rule: Linear) -> Floats | float:
    return rule.intercept if isinstance(rule, LinearRule) else rule.intercepts


class LinearModel(Model):
    """As in scikit-learn, a classifier's `coef_` and `intercept_` have a row for each score."""

    scores_likelihood = True
    rule_: Linear

    @property
    def coef_(self) -> Floats:
        coefficients = self.rule_.coefficients
        return np.atleast_2d(coefficients) if is_classifier(self) else coefficients

    @property
    def intercept_(self) -> Floats | float:
        intercept = intercept_of(self.rule_)
        return np.atleast_1d(intercept) if is_classifier(self) else intercept
