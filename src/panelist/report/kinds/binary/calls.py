"""The calls of two classes: from an equation, in new samples, and where they go wrong."""

from scipy.special import expit

from panelist.report.exhibits import style
from panelist.report.exhibits.chart import Chart
from panelist.report.exhibits.equation import Printed, Step, scoring, steps_table
from panelist.report.exhibits.plots import by_call, histogram
from panelist.report.exhibits.table import Column, Table
from panelist.report.text import wording
from panelist.report.text.wording import percent, rate, whole
from panelist.report.view import NewSamples, View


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


def probabilities(new: NewSamples) -> Chart:
    judged, words = new.judged, new.words
    guide = "Calls near either end are confident; those where the colours meet could go either way."
    axis = f"Probability of {style.label(words.classes[1])}"
    return histogram("Probabilities", guide, axis, by_call(judged, words, ["probability"] * 2, 40))


def misclassified(study: View) -> Table | None:
    if not (samples := study.details.misclassified):
        return None
    guide = (
        "Their labels and measurements may deserve a second look, but removing them for being "
        "wrong would inflate every figure."
        if study.verdict.signal
        else "Without a usable panel, many samples are wrong by chance alone."
    )
    probability = f"Mean probability of {study.classes[1]}"
    return Table(
        f"Samples that {study.name} nearly always gets wrong",
        guide,
        [
            Column("sample", "Sample", [each.sample for each in samples]),
            Column("outcome", "Outcome", [each.outcome for each in samples]),
            Column(
                "held_out",
                f"Times {study.words.held_out.lower()}",
                [each.held_out for each in samples],
                whole,
            ),
            Column("wrong", "Times wrong", [each.wrong for each in samples], whole),
            Column("probability", probability, [each.probability for each in samples], rate),
        ],
        abridged_in_print=True,
    )
