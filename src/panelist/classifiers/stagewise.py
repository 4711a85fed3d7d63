"""Forward stagewise regression on softened z-scores, and the classifier built on it."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import expit

from panelist.arrays import Floats, Ints
from panelist.classifiers.base import Classifier
from panelist.classifiers.rules import LinearRule, Rule
from panelist.data.preparation.training import Training
from panelist.kernels.logistic import Scaled, ridge, scaled
from panelist.kernels.stagewise import stagewise
from panelist.methods import Traits
from panelist.parameters import SHARE

# Only this many terms compete: those most correlated with the outcome.
CONTENDERS = 1000
# Softening leaves a z-score well below this nearly alone, and makes one beyond it logarithmic.
KNEE = 2.0


def _soften(columns: Floats, centre: Floats, factor: Floats, forced: int) -> None:
    """Turn `columns` into z / KNEE, and those after the first `forced` into its asinh."""
    columns -= centre[:, None]
    columns *= factor[:, None] / KNEE
    np.arcsinh(columns[forced:], out=columns[forced:])


@dataclass(frozen=True, eq=False)
class Contest:
    """The forced and the contending terms, softened, on the rows of positive weight."""

    data: Training
    scaling: Scaled  # of all terms
    strength: Floats  # each term's absolute correlation with the outcome
    terms: Ints  # the forced ones first
    columns: Floats  # (terms, rows)
    y: Floats
    shares: Floats  # the rows' weights, summing to 1

    @classmethod
    def of(cls, data: Training) -> Self:
        shares, rows = data.weights / data.weights.sum(), np.flatnonzero(data.weights)
        scaling = scaled(data.columns, data.weights.astype(float))
        prevalence = shares @ data.y
        contrast = shares * (data.y - prevalence) / np.sqrt(prevalence * (1 - prevalence))
        strength = np.abs(data.columns @ contrast) * scaling.factor
        terms = np.arange(data.terms)
        if data.terms > data.forced + CONTENDERS:
            rounded = strength[data.forced :].round(10)
            bar = np.partition(rounded, -CONTENDERS)[-CONTENDERS]
            ranked = np.concatenate([np.flatnonzero(rounded > bar), np.flatnonzero(rounded == bar)])
            terms = np.append(terms[: data.forced], data.forced + np.sort(ranked[:CONTENDERS]))
        columns = data.columns[terms[:, None], rows]
        _soften(columns, scaling.centre[terms], scaling.factor[terms], data.forced)
        y = data.y[rows].astype(np.float64)
        return cls(data, scaling, strength, terms, columns, y, shares[rows])

    def walk(
        self, blend: float, features: int | None, shrinkage: float = 1.0
    ) -> tuple[Floats, Ints, Floats]:
        """Coefficients for `columns`, the features in order of entry, and their gradients then.

        Forced terms are fitted by least squares throughout. None for `features` waits for all
        that vary. See the kernel for the other arguments.
        """
        forced, shares = self.data.forced, self.shares
        covariates = self.columns[:forced]
        free = np.vstack([self.columns[forced:], self.y])
        free -= (free @ shares)[:, None]
        slopes = np.zeros((len(free), forced))
        if forced:
            roots = np.sqrt(shares)
            slopes = free @ (np.linalg.pinv(covariates * roots, rcond=1e-8) * roots[:, None])
            free -= slopes @ covariates
        spread = np.sqrt(np.einsum("tr,tr,r->t", free, free, shares))
        factor = 1 / np.where(spread > 1e-7, spread, np.inf)
        free *= factor[:, None]
        owners = self.data.feature_of_term[self.terms[forced:]]
        if features is None:
            features = len(set(owners[factor[:-1] > 0].tolist()))
        beta, entrants, levels = stagewise(
            free[:-1], shares, free[-1], owners, int(features), float(blend), float(shrinkage)
        )
        beta *= factor[:-1] * spread[-1]
        return np.concatenate([slopes[-1] - beta @ slopes[:-1], beta]), entrants, levels


@dataclass(frozen=True, eq=False)
class SoftenedRule(Rule):
    """A linear rule on z / 2 of the `forced` terms and on asinh(z / 2) of the others."""

    kind: ClassVar[str] = "softened"
    centre: Floats
    factor: Floats
    forced: int
    linear: LinearRule

    def score(self, columns: Floats) -> Floats:
        softened = columns.copy()
        _soften(softened, self.centre, self.factor, self.forced)
        return self.linear.score(softened)

    def check(self, terms: int) -> None:
        if not self.centre.shape == self.factor.shape == (terms,):
            raise ValueError("the scaling does not match the terms")
        if not isinstance(self.forced, int) or not 0 <= self.forced <= terms:
            raise ValueError("the covariates do not match the terms")
        self.linear.check(terms)


class Stagewise(Classifier):
    """A weighted sum of softened z-scores, shrunk by what it took to enter the panel.

    A panel's weakest members owe much of their effect to the luck that got them chosen, and a
    plain refit takes that at face value. This walks the stagewise path on the panel alone
    and stops soon after the last member has entered. The score is a log-odds.

    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> round(Stagewise().fit(X[::2], y[::2]).score(X[1::2], y[1::2]), 2)
    0.95

    Parameters
    ----------
    shrinkage : float from 0 to 1, default 0.7
        The walk ends when the gradient has fallen to this share of that at the last entry.
    """

    traits = Traits("a shrunken stagewise model")
    constraints: ClassVar = {"shrinkage": SHARE}

    def __init__(self, shrinkage: float = 0.7) -> None:
        self.shrinkage = shrinkage

    def train(self, data: Training, rng: np.random.Generator) -> SoftenedRule:
        contest = Contest.of(data)
        beta, _, _ = contest.walk(0.0, None, self.shrinkage)
        weights = contest.shares * data.weights.sum()
        index = scaled((beta @ contest.columns)[np.newaxis], weights)
        (slope,), intercept = ridge(index, contest.y, weights, np.ones(1))
        slope *= index.factor[0]
        coefficients = np.zeros(data.terms)
        coefficients[contest.terms] = slope * beta
        linear = LinearRule(coefficients, float(intercept - slope * index.centre[0]))
        return SoftenedRule(contest.scaling.centre, contest.scaling.factor, data.forced, linear)

    def predict_proba(self, X: Any) -> Floats:
        """The probabilities (samples, 2) of `classes_`, on the scale of the training rows."""
        return expit(np.outer(self.decision_function(X), [-1, 1]))
