"""The papers' own figures. Each is scored on rows that shaped the model, so none is performance."""

from typing import Any

import numpy as np

from panelist.kinds.binary import optimism
from panelist.kinds.binary.measures import error_sd
from panelist.kinds.binary.outcome import two_classes
from panelist.outcomes.auc import auc
from panelist.study.evaluation.scores import ResampleScores

Figures = dict[str, Any]


def optimistic_figures(final: ResampleScores, fits: list[ResampleScores], protocol: str) -> Figures:
    """Errors use the classifier's own boundary, as the papers do."""
    y = two_classes(final.resample.outcome).y
    figures: Figures = {"apparent_auc": auc(final.scores, y)}
    figures["apparent_error"] = float(np.mean((final.scores > final.neutral) != y))
    if final.loo_wrong is not None:
        figures["loo_error"] = float(final.loo_wrong.mean())
        figures["loo_sd"] = error_sd(figures["loo_error"])
    if protocol == "bootstrap":
        figures |= _bootstrap_figures(final, fits, figures)
    return figures


def _bootstrap_figures(
    final: ResampleScores, fits: list[ResampleScores], apparent: Figures
) -> Figures:
    y, apparent_auc, apparent_error = (
        two_classes(final.resample.outcome).y,
        apparent["apparent_auc"],
        apparent["apparent_error"],
    )
    on_resample = float(np.mean([auc(fit.scores, y, fit.resample.weights) for fit in fits]))
    on_original = float(np.mean([auc(fit.scores, y) for fit in fits]))
    left_out = [np.flatnonzero(fit.resample.weights == 0) for fit in fits]
    out_of_bag_auc = float(
        np.mean([auc(fit.held_out, y[rows]) for fit, rows in zip(fits, left_out, strict=True)])
    )
    out_of_bag_error = optimism.out_of_bag_error(
        y, np.concatenate(left_out), np.concatenate([fit.held_out > fit.neutral for fit in fits])
    )
    no_information = optimism.no_information_error(y, final.scores > final.neutral)
    return {
        "bootstrap_auc": on_resample,
        "validated_auc": on_original,
        "optimism": on_resample - on_original,
        "corrected_auc": apparent_auc - (on_resample - on_original),
        "auc_632": optimism.point632(apparent_auc, out_of_bag_auc),
        "auc_632_plus": optimism.auc_632_plus(apparent_auc, out_of_bag_auc),
        "error_632": optimism.point632(apparent_error, out_of_bag_error),
        "error_632_plus": optimism.error_632_plus(apparent_error, out_of_bag_error, no_information),
    }
