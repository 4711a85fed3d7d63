"""Two classes, in the questions after the panel: rates at the threshold, and ROC curves."""

from dataclasses import replace
from typing import Any

import numpy as np
from msgspec import convert

from panelist.arrays import Array, Bools, Floats, Ints
from panelist.kinds.binary.curves import expected_curves, observed_curves
from panelist.kinds.binary.outcome import two_classes
from panelist.validation.intervals import Interval
from panelist.validation.measures.parts import Part
from panelist.validation.measures.shares import Predictions
from panelist.validation.questions.kind import Kind
from panelist.validation.questions.versus import OperatingPoint, RocBand
from panelist.validation.scores import HeldOut


class BinaryQuestions(Kind):
    def in_subgroup(self, table: HeldOut, among: Bools, called: Array) -> dict[str, Any]:
        whose = Predictions.of_cohort(table.groups)
        if table.training_share:
            whose = Predictions.of_study(table.row, table.groups)
        return {
            name: whose.take(own).share(called[own] == label)
            for label, name in enumerate(("specificity", "sensitivity"))
            if (own := (among & (two_classes(table.outcome).y == label))[table.row]).any()
        }

    def beside_test(
        self, paired: Part, pooled: Floats, values: Floats, panel: Interval
    ) -> dict[str, Any]:
        y, groups = two_classes(paired.outcome).y[paired.row], paired.groups[paired.row]
        own = (
            expected_curves(pooled, y, groups, panel)
            if paired.trained_on
            else observed_curves(pooled, y, groups)
        )
        curves = own, observed_curves(paired.scores[1], y, groups)
        panel_roc, test_roc = (convert(each["roc"], RocBand) for each in curves)
        point = _point(values, paired, y, panel_roc)
        return {"panel_roc": panel_roc, "test_roc": test_roc, "point": point}


def _point(values: Floats, part: Part, y: Ints, roc: RocBand) -> OperatingPoint | None:
    if len(np.unique(values)) != 2:
        return None
    called = values == values.max()
    if part.scores[1, called].mean() < part.scores[1, ~called].mean():
        called = ~called
    # The test is fixed, so a study's resamples add nothing to its error.
    whose = replace(Predictions.of_study(part.row, part.groups), widening=1.0)
    sensitivity, specificity = (whose.take(y == k).share(called[y == k] == k) for k in (1, 0))
    band = (
        float(np.interp(1 - specificity.estimate, roc.false_positive_rate, each))
        for each in (roc.sensitivity, roc.low, roc.high)
    )
    return OperatingPoint(sensitivity, specificity, Interval(*band))


KIND = BinaryQuestions()
