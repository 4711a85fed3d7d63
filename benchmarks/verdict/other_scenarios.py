"""Invented cohorts with continuous, survival and several-class outcomes."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np

from panelist.kinds.classes.outcome import Classes
from panelist.kinds.continuous.outcome import Continuous
from panelist.kinds.survival.outcome import Survival
from panelist.outcomes.base import Outcome
from panelist.validation.resamples import bootstrap, cross_validation

FEATURES = 100
FOLDS = partial(cross_validation, folds=10, repeats=5)
ONE_REPEAT = partial(cross_validation, folds=10, repeats=1)
OUT_OF_BAG = partial(bootstrap, count=50)


@dataclass(frozen=True)
class Cohort:
    columns: np.ndarray  # (features, rows)
    covariates: np.ndarray  # (0 or 1, rows)
    outcome: Outcome
    groups: np.ndarray


@dataclass(frozen=True)
class Values:
    skew: float = 0.0  # the SD of the logarithm
    zeros_below: float = -np.inf  # on the standard normal scale

    def draw(self, signal, noise, rng):
        latent = (signal[0] + noise()) / np.sqrt(1 + signal[0].var())
        latent = np.maximum(latent, self.zeros_below)
        return Continuous(np.exp(self.skew * latent) if self.skew else latent)


@dataclass(frozen=True)
class Times:
    follow_up: float  # the longest; a typical failure takes 1
    step: float = 0.0  # times are rounded to this

    def draw(self, signal, noise, rng):
        failure = np.exp(noise() - signal[0])
        end = self.follow_up * noise(rng.random)
        time = np.minimum(failure, end)
        return Survival(np.round(time / self.step) if self.step else time, failure <= end)


@dataclass(frozen=True)
class Labels:
    shares: tuple

    def draw(self, signal, noise, rng):
        """Each class but the first has its own markers; the classes' sizes are fixed."""
        y, left = np.zeros(signal.shape[1], np.int64), np.ones(signal.shape[1], bool)
        for code, share in enumerate(self.shares[1:], 1):
            liability = np.where(left, signal[code - 1] + noise(), -np.inf)
            members = liability >= np.sort(liability)[-round(share * len(y) / sum(self.shares))]
            y[members], left = code, left & ~members
        return Classes(y, tuple("ABCDEF"[: len(self.shares)]))


@dataclass(frozen=True)
class Scenario:
    name: str
    outcome: Values | Times | Labels
    subjects: int
    strength: float = 0.0  # the SD of the markers' effect, where that of the noise is 1
    markers: int = 3
    samples: int = 1  # of each subject; they share the outcome and most of their features
    correlation: float = 0.0  # within blocks of ten features
    covariate: float = 0.0  # its strength; ten features are noisy copies of it
    resamples: partial = field(default=FOLDS)

    @property
    def is_noise(self):
        """Whether the features add nothing."""
        return not self.strength

    def draw(self, rng, subjects=None):
        subjects = subjects or self.subjects
        groups = np.repeat(np.arange(subjects), self.samples)
        normal = partial(rng.standard_normal, dtype=np.float32)
        shared = np.repeat(normal((FEATURES // 10, subjects)), 10, axis=0)
        columns = self.correlation**0.5 * shared
        columns += (1 - self.correlation) ** 0.5 * normal((FEATURES, subjects))
        covariate = normal((1, subjects))
        effects = columns[: 5 * self.markers].reshape(self.markers, 5, subjects).sum(axis=0)
        signal = self.strength * effects / self.markers**0.5 + self.covariate * covariate
        outcome = self.outcome.draw(signal, lambda draw=rng.standard_normal: draw(subjects), rng)
        if self.covariate:
            columns[-10:] = 0.6 * columns[-10:] + 0.8 * covariate
        columns = columns[:, groups]
        if self.samples > 1:
            columns = 0.9 * columns + 0.44 * normal(columns.shape)
        covariates = covariate[: bool(self.covariate), groups]
        return Cohort(columns, covariates, outcome.take(groups), groups)


def tuning_scenarios():
    return [
        Scenario("values: noise, 50", Values(), 50),
        Scenario("values: noise, 120, skewed", Values(1.0), 120),
        Scenario("values: weak, 70", Values(), 70, 0.6),
        Scenario("values: weak, 200, diffuse", Values(), 200, 0.6, markers=12),
        Scenario("values: 100, skewed", Values(1.0), 100, 1.2),
        Scenario("values: strong, 40", Values(), 40, 2.5),
        Scenario("values: 40 × 3", Values(0.4), 40, 1.0, samples=3),
        Scenario("values: 300, skewed", Values(1.1), 300, 0.9),
        Scenario("values: 60, one marker", Values(), 60, 0.9, markers=1),
        Scenario("values: 120, 10 folds once", Values(0.3), 120, 0.8, resamples=ONE_REPEAT),
        Scenario("values: strong, 150, skewed", Values(0.7), 150, 2.5),
        Scenario("values: 100, a covariate", Values(), 100, 0.6, covariate=0.9),
        Scenario("times: noise, 50", Times(6), 50),
        Scenario("times: noise, 120, heavy censoring", Times(0.8), 120),
        Scenario("times: weak, 70", Times(4), 70, 0.7),
        Scenario("times: 150, heavy censoring", Times(0.6), 150, 0.9),
        Scenario("times: 40 × 3", Times(5), 40, 1.0, samples=3),
        Scenario("classes: noise, 54", Labels((1, 1, 1)), 54),
        Scenario("classes: noise, 100, a rare class", Labels((6, 3, 1)), 100),
        Scenario("classes: weak, 75", Labels((1, 1, 1)), 75, 1.0),
        Scenario("classes: 120, four, a rare one", Labels((5, 4, 2, 1)), 120, 1.5),
    ]


def checking_scenarios():
    three, rare = Labels((1, 1, 1)), Labels((8, 4, 1))
    return [
        Scenario("values: noise, 36", Values(), 36),
        Scenario("values: noise, 90, skewed", Values(1.2), 90),
        Scenario("values: identity, 30 × 3", Values(), 30, samples=3),
        Scenario("values: weak, 90, correlated", Values(), 90, 0.6, 2, correlation=0.5),
        Scenario("values: 140, skewed", Values(0.9), 140, 1.0, 4),
        Scenario("values: 80, half zeros, out of bag", Values(0, 0), 80, 1.3, resamples=OUT_OF_BAG),
        Scenario("values: strong, 50 × 2", Values(), 50, 2.0, 4, samples=2),
        Scenario("values: copies of a covariate, 110", Values(0.5), 110, covariate=0.8),
        Scenario("values: beyond a covariate, 150", Values(), 150, 0.9, covariate=0.7),
        Scenario("times: noise, 44, tied", Times(8, 0.5), 44),
        Scenario("times: noise, 100, heavy censoring", Times(0.7), 100),
        Scenario("times: identity, 36 × 3", Times(4), 36, samples=3),
        Scenario("times: weak, 90, correlated", Times(3), 90, 0.6, 2, correlation=0.5),
        Scenario("times: 200, heavy censoring", Times(0.45), 200, 1.0, 4),
        Scenario("times: 80, tied, 10 folds once", Times(5, 0.5), 80, 1.0, resamples=ONE_REPEAT),
        Scenario("times: strong, 50 × 2", Times(10), 50, 2.0, 4, samples=2),
        Scenario("times: copies of a covariate, 110", Times(2), 110, covariate=0.8),
        Scenario("times: beyond a covariate, 150", Times(3), 150, 0.9, covariate=0.7),
        Scenario("classes: noise, 60, five", Labels((1,) * 5), 60),
        Scenario("classes: noise, 91, a rare class", rare, 91),
        Scenario("classes: identity, 36 × 3", three, 36, samples=3),
        Scenario("classes: weak, 90, correlated", three, 90, 0.8, 2, correlation=0.5),
        Scenario("classes: 104, a rare class", rare, 104, 1.5),
        Scenario("classes: strong, 48 × 2", three, 48, 3.0, 2, samples=2),
        Scenario("classes: copies of a covariate, 120", three, 120, covariate=1.2),
        Scenario("classes: beyond a covariate, 150", three, 150, 1.3, covariate=0.7),
    ]


def default_scenarios():
    """For the default study's own pipelines, which cost far more."""
    three = Labels((1, 1, 1))
    return [
        Scenario("default, values: noise, 50", Values(), 50),
        Scenario("default, values: 50", Values(), 50, 1.2),
        Scenario("default, values: 100, skewed", Values(0.7), 100, 1.0, correlation=0.3),
        Scenario("default, times: noise, 80", Times(4), 80),
        Scenario("default, times: 80", Times(5), 80, 1.0),
        Scenario("default, times: 100, heavy censoring", Times(1), 100, 1.0, correlation=0.3),
        Scenario("default, classes: noise, 51", three, 51),
        Scenario("default, classes: 51", three, 51, 2.0, 2),
        Scenario("default, classes: 100, unequal", Labels((5, 3, 2)), 100, 1.2, correlation=0.3),
    ]
