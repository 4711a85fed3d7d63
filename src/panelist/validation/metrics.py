"""Measures of discrimination, calibration and clinical use for one configuration's scores."""

from typing import Any

import numpy as np
from scipy.special import logit

from panelist.arrays import Array, Floats, Ints
from panelist.kernels.sigmoid import fit_sigmoid

GRID = np.arange(101) / 100
CALIBRATION_BINS = 10


def auc(score: Floats, y: Ints, weights: Array | None = None) -> float:
    """The chance that a positive outscores a negative; ties count half, weights are copies."""
    return _area(*_counts_above(score, y, weights))


def measures(
    score: Floats,
    probability: Floats,
    predicted: Array,
    y: Ints,
    resample: Ints,
    prevalence: float | None = None,
) -> dict[str, Any]:
    """Numbers and short curves, ready for JSON; None stands for what is undefined.

    Every array has an entry for each cell, and every resample holds both classes. Measures of
    `score` are averaged within resamples, since two models' scores need not share a scale; the
    others pool the cells. `prevalence` replaces the cells' own share of positives in the
    predictive values alone.
    """
    if prevalence is not None and not 0 < prevalence < 1:
        raise ValueError(f"prevalence must lie between 0 and 1, not {prevalence}.")
    by_resample = np.argsort(resample, kind="stable")
    members = np.split(by_resample, np.flatnonzero(np.diff(resample[by_resample])) + 1)
    counts = [_counts_above(score[cells], y[cells]) for cells in members]
    return {
        "auc": float(np.mean([_area(false, true) for false, true in counts])),
        **_at_threshold(predicted == 1, y, float(y.mean()) if prevalence is None else prevalence),
        "brier": float(np.mean((probability - y) ** 2)),
        "calibration": _calibration(probability, y),
        "roc": _roc(counts),
        **_precision_recall(counts),
        "decision_curve": _decision_curve(probability, y),
    }


def _counts_above(score: Floats, y: Ints, weights: Array | None = None) -> tuple[Floats, Floats]:
    """False and true positives as the threshold falls past each distinct score, from (0, 0)."""
    level = np.unique(-np.asarray(score, np.float64), return_inverse=True)[1] + 1
    copies = 1.0 if weights is None else weights
    false, true = (np.bincount(level, copies * (y == label)) for label in (0, 1))
    return np.cumsum(false, dtype=np.float64), np.cumsum(true, dtype=np.float64)


def _area(false: Floats, true: Floats) -> float:
    return float(np.trapezoid(true, false) / (false[-1] * true[-1]))


def _at_threshold(called: Array, y: Ints, prevalence: float) -> dict[str, float | None]:
    sensitivity, specificity = float(called[y == 1].mean()), float((~called[y == 0]).mean())

    def share(right: float, wrong: float) -> float | None:
        return right / (right + wrong) if right + wrong else None

    return {
        "error": float(np.mean(called != y)),
        "sensitivity": sensitivity,
        "specificity": specificity,
        "prevalence": prevalence,
        "ppv": share(prevalence * sensitivity, (1 - prevalence) * (1 - specificity)),
        "npv": share((1 - prevalence) * specificity, prevalence * (1 - sensitivity)),
    }


def _calibration(probability: Floats, y: Ints) -> dict[str, Any]:
    """The logistic regression of outcomes on log odds, and a curve over bins of equal count."""
    log_odds = logit(np.clip(probability, 1e-12, 1 - 1e-12), dtype=np.float64)
    negatives, positives = log_odds[y == 0], log_odds[y == 1]
    slope = intercept = None
    # Unless the classes overlap, the likelihood has no maximum.
    if positives.min() < negatives.max() and negatives.min() < positives.max():
        slope, intercept = fit_sigmoid(log_odds, y.astype(np.float64), np.ones(len(y)))
    bins = int(np.clip(len(y) // 10, 2, CALIBRATION_BINS))
    edges = np.quantile(probability, np.arange(1, bins) / bins)
    bin_of_cell = np.unique(np.searchsorted(edges, probability), return_inverse=True)[1]
    cells = np.bincount(bin_of_cell)
    return {
        "slope": slope,
        "intercept": intercept,
        "predicted": (np.bincount(bin_of_cell, probability) / cells).tolist(),
        "observed": (np.bincount(bin_of_cell, y) / cells).tolist(),
        "cells": cells.tolist(),
    }


def _roc(counts: list[tuple[Floats, Floats]]) -> dict[str, list[float]]:
    """Mean sensitivity at each false positive rate; where a curve is vertical, its top."""
    curves = [np.interp(GRID, false / false[-1], true / true[-1]) for false, true in counts]
    return {"false_positive_rate": GRID.tolist(), "sensitivity": np.mean(curves, axis=0).tolist()}


def _precision_recall(counts: list[tuple[Floats, Floats]]) -> dict[str, Any]:
    """Precision at the highest threshold that reaches each recall, and its mean over positives."""
    curves, areas = [], []
    for false, true in counts:
        recall, precision = true / true[-1], true[1:] / (true[1:] + false[1:])
        curves.append(precision[np.searchsorted(recall[1:], GRID[1:])])
        areas.append(np.diff(recall) @ precision)
    curve = {"recall": GRID[1:].tolist(), "precision": np.mean(curves, axis=0).tolist()}
    return {"average_precision": float(np.mean(areas)), "precision_recall": curve}


def _decision_curve(probability: Floats, y: Ints) -> dict[str, list[float]]:
    """Net benefit of treating those whose probability reaches a threshold, and of treating all."""
    thresholds = GRID[1:-1]
    odds = thresholds / (1 - thresholds)
    false, true = (
        np.sum(y == label) - np.searchsorted(np.sort(probability[y == label]), thresholds)
        for label in (0, 1)
    )
    return {
        "threshold": thresholds.tolist(),
        "net_benefit": ((true - odds * false) / len(y)).tolist(),
        "treat_all": (y.mean() - odds * (1 - y.mean())).tolist(),
    }
