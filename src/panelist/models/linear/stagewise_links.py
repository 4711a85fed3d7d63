"""From the walk's least-squares fit to the score that each kind of outcome calls for."""

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.kernels.glm.logistic import ridge, scaled
from panelist.models.rules import LinearRule, MultinomialRule, log_shares
from panelist.outcomes.base import Outcome
from panelist.outcomes.binary import two_classes
from panelist.outcomes.classes import Classes
from panelist.outcomes.continuous import Continuous
from panelist.outcomes.hazards import fit_cox
from panelist.outcomes.survival import Survival

# Of the fit's total covariance, added to that within classes, which vanishes if they separate.
SLACK = 0.02


def linked(
    coefficients: Floats, columns: Floats, outcome: Outcome, weights: Ints
) -> LinearRule | MultinomialRule:
    """The rule on `columns`, given `coefficients` (responses, terms) for `outcome.response`."""
    fits = coefficients @ columns
    if isinstance(outcome, Classes):
        slopes, intercepts = _discriminants(fits, outcome, weights)
        return MultinomialRule(slopes @ coefficients, intercepts)
    copies = weights.astype(np.float64)
    index = scaled(fits, copies)
    centre, factor = index.centre[0], index.factor[0]
    if isinstance(outcome, Continuous):
        level = copies @ outcome.values / copies.sum()
        refit = factor**2 * (copies * (fits[0] - centre)) @ (outcome.values - level) / copies.sum()
        # The walk's slope of 1 is too timid, and a refit believes the luck of the selection.
        slope = (1 + refit) / 2
    elif isinstance(outcome, Survival):
        rows = np.repeat(np.arange(len(weights)), weights)
        standardised = (fits.T[rows] - centre) * factor
        cox = fit_cox(standardised, outcome.time[rows], outcome.event[rows], ridge=1.0)
        slope, level = cox.coefficients[0] * factor, 0.0
    else:
        (slope,), level = ridge(index, two_classes(outcome).y.astype(float), copies, np.ones(1))
        slope *= factor
    return LinearRule(slope * coefficients[0], float(level - slope * centre))


def _discriminants(fits: Floats, outcome: Classes, weights: Ints) -> tuple[Floats, Floats]:
    """Linear discriminant analysis. Least squares alone masks a class that lies between others."""
    shares = weights / weights.sum()
    centre = fits @ shares
    centred, members = fits - centre[:, None], outcome.response(weights) * shares
    priors = members.sum(axis=1)
    means = members @ centred.T / np.where(priors > 0, priors, 1)[:, None]
    within = (1 + SLACK) * (centred * shares) @ centred.T - (means.T * priors) @ means
    slopes = means @ np.linalg.pinv(within, 1e-9, hermitian=True)
    return slopes, log_shares(outcome, weights) - np.sum(slopes * (centre + means / 2), axis=1)
