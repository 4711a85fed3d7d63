"""Cheap pipelines for the verdict's simulation, fitted to all resamples at once.

A search takes a `Cohort`, the resamples' training weights and a generator, and gives a `Search`.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from panelist.kinds.binary.outcome import Binary
from panelist.validation.scores import HeldOut

SIZES = np.array([1, 2, 3, 5, 7, 10, 15, 20])
DEPTH = SIZES[-1]
BAGS = 10


@dataclass(frozen=True)
class Search:
    held_out: HeldOut
    pipeline: np.ndarray
    size: np.ndarray
    score: Callable  # a cohort's scores (configurations, rows) by the models fitted to all samples
    favourite: int = 0
    baseline: np.ndarray | None = None  # the covariates' held-out scores; `score` gives them last


def five_pipelines(cohort, weights, rng):
    """Five pipelines at eight sizes; the first is the favourite."""
    recipes = [
        (np.asarray, _greedy, 0.5),
        (np.asarray, _strongest, 0.8),
        (np.asarray, _bagged_vote, 0.0),
        (np.sign, _strongest, 0.0),  # tied scores
        (np.abs, _strongest, 0.0),  # useless unless the classes differ in spread
    ]
    return _search(cohort, weights, rng, recipes, SIZES)


def one_pipeline(cohort, weights, rng):
    """A single configuration, so that there is nothing to choose."""
    return _search(cohort, weights, rng, [(np.asarray, _strongest, 0.5)], np.array([10]))


def unrelated_pipelines(cohort, weights, rng):
    """Thirty pipelines that share no feature: the winner's curse at its worst."""
    recipes = [(lambda X, first=first: X[first::30], _strongest, 0.0) for first in range(30)]
    return _search(cohort, weights, rng, recipes, np.array([3]))


def _search(cohort, weights, rng, recipes, sizes):
    """A recipe is a transform of the features, a ranking, and the trust put in correlations."""
    resample, row = np.nonzero(weights == 0)
    weights = np.vstack([weights, np.ones(len(cohort.y))]).astype(np.float32)
    forced = len(cohort.covariates)
    scores, final_models = [], []
    for transform, rank, trust in recipes:
        markers = transform(cohort.columns)
        panels = rank(markers, cohort, weights, rng)[:, : sizes[-1]]
        covariates = np.broadcast_to(cohort.covariates, (len(weights), *cohort.covariates.shape))
        terms = np.concatenate([covariates, markers[panels]], axis=1)
        coefficients = _discriminants(terms, cohort.y, weights, trust)[:, forced + sizes - 1]
        scores.append((coefficients @ terms)[resample, :, row].T)
        final_models.append((transform, panels[-1], coefficients[-1]))

    def score(new):
        scores = [
            coefficients @ np.vstack([new.covariates, transform(new.columns)[panel]])
            for transform, panel, coefficients in final_models
        ]
        return np.vstack([*scores, new.covariates])

    held_out = HeldOut(Binary(cohort.y), cohort.groups, row, resample, np.vstack(scores))
    pipeline, size = np.repeat(np.arange(len(recipes)), len(sizes)), np.tile(sizes, len(recipes))
    # With one covariate of known direction, the covariate itself is the best model of it.
    baseline = cohort.covariates[0, row] if forced else None
    return Search(held_out, pipeline, size, score, baseline=baseline)


def _shares_and_contrast(y, weights):
    """Row weights that give a mean, and row weights that give a covariance with the outcome."""
    shares = weights / weights.sum(axis=1, keepdims=True)
    y = y.astype(np.float32)
    return shares, shares * (y - (shares @ y)[:, None])


def _association(columns, y, weights):
    """(resamples, features) Proportional to each feature's correlation with the outcome."""
    shares, contrast = _shares_and_contrast(y, weights)
    variance = shares @ (columns**2).T - (shares @ columns.T) ** 2
    return contrast @ columns.T / np.sqrt(np.abs(variance) + 1e-4)


def _top(merit, count):
    count = min(count, merit.shape[1])
    best = np.argpartition(-merit, count - 1, axis=1)[:, :count]
    return np.take_along_axis(best, np.argsort(-np.take_along_axis(merit, best, 1), axis=1), 1)


def _moments(terms, y, weights):
    """Of terms (resamples, terms, rows): correlations, association with the outcome, and SDs."""
    shares, contrast = _shares_and_contrast(y, weights)
    centred = terms - terms @ shares[:, :, None]
    covariance = centred * shares[:, None] @ centred.transpose(0, 2, 1)
    spread = np.sqrt(np.diagonal(covariance, axis1=1, axis2=2) + 1e-4)
    association = (centred @ contrast[:, :, None])[:, :, 0] / spread
    return covariance / spread[:, None] / spread[:, :, None], association, spread


def _strongest(columns, cohort, weights, rng, count=DEPTH):
    return _top(np.abs(_association(columns, cohort.y, weights)), count)


def _greedy(columns, cohort, weights, rng):
    """Like a lasso's path: each pick discounts the features that are correlated with it."""
    shortlist = _strongest(columns, cohort, weights, rng, 2 * DEPTH)
    correlation, left, _ = _moments(columns[shortlist], cohort.y, weights)
    each = np.arange(len(weights))
    free = np.ones_like(left)
    picks = []
    for _ in range(DEPTH):
        pick = ((np.abs(left) + 1e-6) * free).argmax(axis=1)
        left -= 0.5 * left[each, pick, None] * correlation[each, pick]
        free[each, pick] = 0
        picks.append(shortlist[each, pick])
    return np.column_stack(picks)


def _bagged_vote(columns, cohort, weights, rng):
    """Bags reweight whole groups at random, and each votes for its strongest features."""
    draws = rng.standard_exponential((BAGS, len(weights), cohort.groups.max() + 1), np.float32)
    bags = (draws[:, :, cohort.groups] * weights).reshape(-1, len(cohort.y))
    merit = np.abs(_association(columns, cohort.y, bags)).reshape(BAGS, len(weights), -1)
    bar = np.partition(merit, -12, axis=2)[:, :, [-12]]
    return _top((merit >= bar).sum(axis=0) + merit.mean(axis=0), DEPTH)


def _discriminants(terms, y, weights, trust):
    """(resamples, sizes, terms) Shrunken linear discriminants on the first 1, 2, ... terms."""
    correlation, association, spread = _moments(terms, y, weights)
    identity = np.eye(terms.shape[1], dtype=np.float32)
    whiten = identity
    if trust:
        whiten = np.linalg.inv(np.linalg.cholesky(trust * correlation + (1 - trust) * identity))
    return np.cumsum(whiten * (whiten @ association[:, :, None]), axis=1) / spread[:, None]
