"""Forward stagewise regression on softened z-scores, and the models built on it."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.data.preparation.scales import centre_within
from panelist.data.preparation.training import Training
from panelist.kernels.glm.stagewise import stagewise, take_asinh
from panelist.kernels.glm.terms import Scaled, scaled
from panelist.methods import Traits
from panelist.models.base import Model
from panelist.models.kind import kind_of
from panelist.models.rules import SoftenedRule, soften
from panelist.parameters import SHARE

# Only this many terms compete: those most correlated with the outcome.
CONTENDERS = 1000
# Selection lends a correlation about this many standard errors at most.
LUCK = 3.0


def _to_unit_length(vectors: Floats) -> Floats:
    """Scales each row in place, and returns its factor. What is only rounding error becomes 0."""
    lengths = np.sqrt(np.einsum("tr,tr->t", vectors, vectors))
    factors = 1 / np.where(lengths > 1e-7, lengths, np.inf)
    vectors *= factors[:, None]
    return factors


@dataclass(frozen=True, eq=False)
class Contest:
    """The forced and the contending terms, softened, on the rows of positive weight.

    Forced terms are fitted by least squares throughout, so the walk sees what they leave.
    """

    data: Training
    scaling: Scaled  # of all terms
    strength: Floats  # each term's root mean square correlation with the responses
    terms: Ints  # the forced ones first
    rows: Ints
    softened: Floats  # (terms, rows)
    free: Floats  # (contenders, rows) whose products are partial correlations
    relevance: Floats  # (responses, contenders) partial correlations
    discounts: Floats  # (contenders,)
    slopes: Floats  # (contenders + responses, forced) on the forced terms
    units: Floats  # (responses, contenders) of a coefficient of `free`

    @classmethod
    def of(cls, data: Training, discounts: Floats) -> Self:
        """`discounts` (terms,) multiply the terms' squared gradients."""
        forced, rows = data.forced, np.flatnonzero(data.weights)
        weights = data.weights.astype(float)
        shares, scaling = weights / weights.sum(), scaled(data.columns, weights)
        _, mean, per_spread = responses = scaled(data.outcome.response(data.weights), weights)
        targets = (responses.columns - mean[:, None]) * per_spread[:, None]
        products = (targets * shares) @ data.columns.T
        strength = np.sqrt(np.einsum("kt,kt->t", products, products) / len(targets))
        strength *= scaling.factor
        terms = _contenders(strength * np.sqrt(discounts), forced)
        softened = data.columns[terms].take(rows, axis=1)
        soften(softened, scaling.centre[terms], scaling.factor[terms], forced, take_asinh)

        if (sets := data.outcome.matched_sets) is not None:
            centre_within(softened, sets[rows], data.weights[rows])
        roots, count = np.sqrt(shares[rows]), len(terms) - forced
        free = np.concatenate([softened[forced:], targets.take(rows, axis=1)])
        free -= (free @ shares[rows])[:, None]
        free *= roots
        slopes = np.zeros((len(free), forced))
        if forced:
            covariates = softened[:forced] * roots
            slopes = free @ np.linalg.pinv(covariates, rcond=1e-8)
            free -= slopes @ covariates
        factors = _to_unit_length(free)
        spread = 1 / np.where(per_spread > 0, per_spread, np.inf)
        slopes[count:] *= spread[:, None]
        left = spread / np.where(factors[count:] > 0, factors[count:], np.inf)
        return cls(
            data,
            scaling,
            strength,
            terms,
            rows,
            softened,
            free[:count],
            free[count:] @ free[:count].T,
            discounts[terms[forced:]],
            slopes,
            left[:, None] * factors[:count],
        )

    @property
    def owners(self) -> Ints:
        """Each contender's feature."""
        return self.data.feature_of_term[self.terms[self.data.forced :]]

    @property
    def features(self) -> int:
        """How many could enter."""
        return len(set(self.owners[self.units.any(axis=0)].tolist()))

    def walk(
        self, features: int, blend: float, shrinkage: float = 1.0, ceiling: float = 1.0
    ) -> tuple[Floats, Ints]:
        """Coefficients of `free`, and the contenders in order of entry. See the kernel."""
        limits = int(features), float(blend), float(shrinkage), float(ceiling)
        return stagewise(self.free, self.relevance, self.discounts, self.owners, *limits)

    def coefficients(self, beta: Floats) -> Floats:
        """(responses, terms) Those of `softened` for a walk's, in the responses' units."""
        beta, count = beta * self.units, len(self.free)
        return np.concatenate([self.slopes[count:] - beta @ self.slopes[:count], beta], axis=1)


def _contenders(merit: Floats, forced: int) -> Ints:
    if len(merit) <= forced + CONTENDERS:
        return np.arange(len(merit))
    rounded = merit[forced:].round(10)
    bar = np.partition(rounded, -CONTENDERS)[-CONTENDERS]
    ranked = np.concatenate([np.flatnonzero(rounded > bar), np.flatnonzero(rounded == bar)])
    return np.append(np.arange(forced), forced + np.sort(ranked[:CONTENDERS]))


class StagewiseModel(Model):
    """A weighted sum of softened z-scores, shrunk by what it took to enter the panel.

    A panel's weakest members owe much of their effect to the luck that got them chosen, and a
    plain refit takes that at face value. This walks the stagewise path on the panel alone
    and stops soon after the last member has entered. The score is a log-odds, a value in the
    outcome's units, a log relative hazard, or each class's log-probability.

    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> round(Stagewise().fit(X[::2], y[::2]).score(X[1::2], y[1::2]), 2)
    0.95

    Parameters
    ----------
    shrinkage : float from 0 to 1, default 0.5
        The walk ends when the gradient has fallen to this share of that at the last entry, or of
        three standard errors of a correlation if that is less. 0 gives least squares.
    """

    traits = Traits("a shrunken stagewise model")
    scores_likelihood = True
    constraints: ClassVar = {"shrinkage": SHARE}

    def __init__(self, shrinkage: float = 0.5) -> None:
        self.shrinkage = shrinkage

    def train(self, data: Training, rng: np.random.Generator) -> SoftenedRule:
        contest = Contest.of(data, np.ones(data.terms))
        features, samples, rows = contest.features, int(data.weights.sum()), contest.rows
        # The more features for each sample, the more of their correlations is chance.
        blend = float(self.shrinkage) * min(features / samples, 0.5)
        beta, _ = contest.walk(features, blend, self.shrinkage, LUCK / samples**0.5)
        outcome = data.outcome if len(rows) == len(data.weights) else data.outcome.take(rows)
        linear = kind_of(outcome).link(
            contest.coefficients(beta), contest.softened, outcome, data.weights[rows]
        )
        if len(contest.terms) < data.terms:
            coefficients = np.zeros((*linear.coefficients.shape[:-1], data.terms))
            coefficients[..., contest.terms] = linear.coefficients
            linear = replace(linear, coefficients=coefficients)
        return SoftenedRule(contest.scaling.centre, contest.scaling.factor, data.forced, linear)
