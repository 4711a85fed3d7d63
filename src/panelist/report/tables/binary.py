"""From the equation of two classes to a call."""

from scipy.special import expit

from panelist.report import wording
from panelist.report.tables.equation import (
    Printed,
    Step,
    scoring,
    steps_table,
)
from panelist.report.tables.table import Table
from panelist.report.view import View
from panelist.report.wording import percent


def risk(view: View) -> Table | None:
    if not (equation := Printed.of(view)):
        return None
    positive, calibration, show = view.classes[1], view.entry.calibration, equation.show
    slope, intercept = map(equation.rounded, (calibration.slope, calibration.intercept))
    log_odds, threshold = intercept + slope * equation.score, calibration.threshold
    probability = float(expit(log_odds))
    bar, is_positive = (
        f"score is above {show(calibration.neutral)}",
        equation.score > calibration.neutral,
    )
    if threshold is not None:
        bar = f"probability is above {wording.threshold(threshold)}"
        is_positive = probability > threshold
    shown = wording.threshold if 1e-9 < probability < 1 - 1e-9 else percent
    call = f"{positive} if the {bar}; otherwise {view.classes[0]}"
    steps = [
        scoring(equation),
        Step("Log odds", f"{show(intercept)} + {show(slope)} × score", show(log_odds)),
        Step("Probability", "1 / (1 + exp(−log odds))", shown(probability)),
        Step("Call", call, view.classes[is_positive]),
    ]
    stated = view.summary.settings.get("prevalence")
    share = wording.fine_percent(stated or view.class_counts[1] / sum(view.class_counts))
    guide = (
        f"The probability of {positive} holds where {positive} is as common as "
        f"{'--prevalence says' if stated else 'in this study'} ({share})."
    )
    return steps_table("a risk", guide, equation, steps)
