"""Forward stagewise regression on softened z-scores, and the models built on it."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from panelist.arrays import Array, Floats, Ints
from panelist.data.preparation.scales import centre_within
from panelist.data.preparation.training import Training
from panelist.kernels.glm.stagewise import softened, stagewise, unit_vectors
from panelist.kernels.glm.terms import Scaled, scaled
from panelist.methods import Traits
from panelist.models.base import Model
from panelist.models.kind import kind_of
from panelist.models.rules import KNEE, SoftenedRule
from panelist.parameters import SHARE

# Only this many terms compete: those most correlated with the outcome.
CONTENDERS = 1000
# Selection lends a correlation about this many standard errors at most.
LUCK = 3.0


@dataclass(frozen=True, eq=False)
class Contest:
    """The forced and the contending terms, softened, on the rows of positive weight.

    Forced terms are fitted by least squares throughout, so the walk sees what they leave.
    """

    data: Training
    scaling: Scaled  # of all terms
    responses: Scaled
    terms: Ints  # the forced ones first
    rows: Ints
    softened: Floats  # (terms, rows)
    free: Floats  # (contenders, rows) whose products are partial correlations
    relevance: Floats  # (responses, contenders) partial correlations
    discounts: Floats  # (contenders,)
    slopes: tuple[Floats, ...]  # of the contenders and the responses on any forced terms
    units: Floats  # (responses, contenders) of a coefficient of `free`

    @classmethod
    def of(cls, data: Training, discounts: Floats) -> Self:
        """`discounts` (terms,) multiply the terms' squared gradients."""
        forced, (rows,), weights = data.forced, data.weights.nonzero(), data.weights.astype(float)
        scaling = scaled(data.columns, weights)
        responses = scaled(data.outcome.response(data.weights), weights)
        terms, lines = np.arange(data.terms), np.arange(len(responses.columns))
        if data.terms > forced + CONTENDERS:
            terms = _contenders(_strength(scaling, responses, weights) * np.sqrt(discounts), forced)
        columns = softened(scaling, terms, rows, forced, KNEE)
        if (sets := data.outcome.matched_sets) is not None:
            centre_within(columns, sets[rows], data.weights[rows])
        sides = [columns[forced:], softened(responses, lines, rows, len(lines), 1.0)]
        shares, slopes = weights[rows] / weights.sum(), []
        if forced:
            roots = np.sqrt(shares)
            regress = np.linalg.pinv(columns[:forced] * roots, rcond=1e-8) * roots[:, None]
            slopes = [each @ regress for each in sides]
            sides = [each - own @ columns[:forced] for each, own in zip(sides, slopes, strict=True)]
        (free, factors), (targets, left) = (unit_vectors(each, shares) for each in sides)
        units = _inverse(responses.factor * left)[:, None] * factors
        own = terms, rows, columns, free, targets @ free.T, discounts[terms[forced:]]
        return cls(data, scaling, responses, *own, tuple(slopes), units)

    @property
    def strength(self) -> Floats:
        return _strength(self.scaling, self.responses, self.data.weights)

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
        beta = beta * self.units
        if not self.slopes:
            return beta
        of_terms, of_responses = self.slopes
        of_responses = of_responses * _inverse(self.responses.factor)[:, None]
        return np.concatenate([of_responses - beta @ of_terms, beta], axis=1)


def _inverse(factors: Floats) -> Floats:
    return 1 / np.where(factors > 0, factors, np.inf)


def _strength(scaling: Scaled, responses: Scaled, weights: Array) -> Floats:
    """Each term's root mean square correlation with the responses."""
    targets = (responses.columns - responses.centre[:, None]) * responses.factor[:, None]
    products = (targets * (weights / weights.sum())) @ scaling.columns.T
    return np.sqrt((products * products).sum(axis=0) / len(targets)) * scaling.factor


def _contenders(merit: Floats, forced: int) -> Ints:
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
