"""The measures of calls and probabilities, which only two classes have."""

from panelist.report import wording
from panelist.report.tables.table import Column, Table
from panelist.report.view import View
from panelist.study.results.schema.two_classes import Estimate, EstimateIfDefined, Measures


def held_out(view: View) -> Table:
    threshold = view.entry.calibration.threshold
    return measures_table(
        f"Held-out measures of {view.name}",
        f"The model fitted to all samples calls a sample {view.classes[1]} "
        f"{decision_rule(threshold)}.",
        view.held_out,
        view.classes,
    )


def decision_rule(threshold: float | None) -> str:
    if threshold is None:
        return "by the classifier's own boundary"
    return f"when its probability is above {wording.threshold(threshold)}"


def measures_table(title: str, guide: str, figures: Measures, classes: list[str]) -> Table:
    negative, positive = classes
    prevalence = wording.fine_percent(figures.prevalence.estimate)
    common = f"where {prevalence} of samples are {positive}"
    rows: list[tuple[str, Estimate | EstimateIfDefined, str]] = [
        ("Sensitivity", figures.sensitivity, f"Share of {positive} samples that are called so"),
        ("Specificity", figures.specificity, f"Share of {negative} samples that are called so"),
        (
            "Positive predictive value",
            figures.ppv,
            f"Share of {positive} calls that are right, {common}",
        ),
        (
            "Negative predictive value",
            figures.npv,
            f"Share of {negative} calls that are right, {common}",
        ),
        ("Error", figures.error, "Share of all calls that are wrong"),
        ("Average precision", figures.average_precision, "Area under the precision–recall curve"),
        ("Brier score", figures.brier, "Mean squared error of the probabilities; 0 is perfect"),
        (
            "Calibration slope",
            figures.calibration_slope,
            "1 is ideal; less is too bold, more too timid",
        ),
        ("Calibration intercept", figures.calibration_intercept, "0 is ideal, with a slope of 1"),
    ]
    return Table(
        title,
        guide,
        [
            Column("measure", "Measure", [name for name, _, _ in rows]),
            Column("estimate", "Estimate", [each.estimate for _, each, _ in rows], wording.rate),
            Column("meaning", "Meaning", [meaning for _, _, meaning in rows]),
        ],
    )
