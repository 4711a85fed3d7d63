"""Measures of discrimination, calibration and clinical use for one configuration's scores."""

from typing import Any

import numpy as np
from scipy.special import logit

from panelist.arrays import Array, Floats, Ints
from panelist.kernels.glm.sigmoid import fit_sigmoid
from panelist.kinds.binary.curves import GRID, expected_curves, observed_curves
from panelist.outcomes.auc import auc
from panelist.validation.intervals import Interval

CALIBRATION_BINS = 10


def measures(
    score: Floats,
    probability: Floats,
    predicted: Array,
    y: Ints,
    resample: Ints,
    prevalence: float | None = None,
    *,
    groups: Ints | None = None,
    expected_auc: Interval | None = None,
) -> dict[str, Any]:
    """Numbers and short curves, ready for JSON; None stands for what is undefined.

    Every array has an entry for each prediction, and every resample holds both classes. The AUC is
    averaged within resamples, since two models' scores need not share a scale; the others pool the
    predictions. `prevalence` replaces their own share of positives in the predictive values alone.

    A study gives its final model's `expected_auc`. Without it, the ROC and precision–recall curves
    take `score` for that of one fixed model.
    """
    if prevalence is not None and not 0 < prevalence < 1:
        raise ValueError(f"prevalence must lie between 0 and 1, not {prevalence}.")
    by_resample = np.argsort(resample, kind="stable")
    members = np.split(by_resample, np.flatnonzero(np.diff(resample[by_resample])) + 1)
    groups = np.arange(len(y)) if groups is None else groups
    if expected_auc is None:
        curves = observed_curves(score, y, groups)
    else:
        curves = expected_curves(probability, y, groups, expected_auc)
    return {
        "auc": float(np.mean([auc(score[each], y[each]) for each in members])),
        **_at_threshold(predicted == 1, y, float(y.mean()) if prevalence is None else prevalence),
        "brier": float(np.mean((probability - y) ** 2)),
        "calibration": _calibration(probability, y),
        **curves,
        "decision_curve": _decision_curve(probability, y),
    }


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
        slope, intercept = fit_sigmoid(log_odds, y.astype(np.float64), np.ones(len(y)), 0.0)
    bins = int(np.clip(len(y) // 10, 2, CALIBRATION_BINS))
    edges = np.quantile(probability, np.arange(1, bins) / bins)
    bin_of_prediction = np.unique(np.searchsorted(edges, probability), return_inverse=True)[1]
    predictions = np.bincount(bin_of_prediction)
    return {
        "slope": slope,
        "intercept": intercept,
        "predicted": (np.bincount(bin_of_prediction, probability) / predictions).tolist(),
        "observed": (np.bincount(bin_of_prediction, y) / predictions).tolist(),
        "cells": predictions.tolist(),
    }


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


def error_sd(error: float) -> float:
    """What the tables of Bobrowski et al. call SD: that of one sample's error, not of the mean."""
    return float(np.sqrt(error * (1 - error)))
