"""Several classes."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from panelist.kinds.classes.documents import CallMeasures
from panelist.report.exhibits import style
from panelist.report.exhibits.chart import Chart
from panelist.report.exhibits.equation import (
    Printed,
    Step,
    scoring,
    several_equations,
    steps_table,
)
from panelist.report.exhibits.exhibit import figure, of_source, table
from panelist.report.exhibits.plots import by_call, histogram
from panelist.report.exhibits.style import Axes
from panelist.report.exhibits.table import Column, Table
from panelist.report.kinds.base import Presentation
from panelist.report.text import wording
from panelist.report.text.wording import listed, percent, rate, whole
from panelist.report.text.words import NO_DIRECTION, Answer, Measure, Words, measures_from
from panelist.report.view import NewSamples, Source, View
from panelist.study.results.schema.base import Open
from panelist.study.results.schema.markers import ColumnByClass
from panelist.study.results.schema.measures import Census
from panelist.study.results.schema.result import Data
from panelist.validation.intervals import Interval

ROOM_IN_A_HEADLINE = 40  # letters
MOST_PAIRS_NAMED = 3
MOST_WITH_NUMBERS = 8  # classes
AUC = "AUC (95% interval)"


class ClassesWords(Words[CallMeasures]):
    metric, a_metric = "macro AUC", "a macro AUC"
    if_weak = "the classes overlap so much that many calls will be wrong"
    more_samples = "More samples, above all of the rarest class"
    model, models_by = "classifier", "classifies"
    calibrated = "accuracies"
    estimation = (
        "The macro AUC is the mean over the classes of each one's AUC against the rest, averaged "
        "within resamples. Its 95% interval is a score interval from two pooled variances (DeLong "
        "et al. 1988; Hanley and McNeil 1982)"
    )

    def aim(self) -> tuple[str, str, str]:
        names = listed(self.classes)
        if len(names) > ROOM_IN_A_HEADLINE:
            names = f"{len(self.labels)} classes"
        return "tell", "telling", f"{names} apart"

    def achieved(self, measures: CallMeasures) -> tuple[str, str, str]:
        if not (missed := {each.label for each in measures.unrecognised}):
            return self.aim()
        names = [
            name for label, name in zip(self.labels, self.classes, strict=True) if label in missed
        ]
        met = [name for name in self.classes if name not in names]
        if not met:
            return "tell", "telling", "the classes apart on average, but no single one clearly"
        what = f"{listed(met)}, but not clearly {listed(names)}"
        if len(what) > 2 * ROOM_IN_A_HEADLINE:
            what = f"only {len(met)} of {len(self.labels)} classes"
        return "recognise", "recognising", what

    def make_up(self, data: Data) -> str:
        return listed(self.class_sizes(data))

    def definition(self, data: Data) -> str:
        return f"column and its classes: {data.outcome}, {listed(self.classes)}"

    def samples(self, cohort: Census) -> str:
        return f"{listed(self.class_sizes(cohort, whole=False))} samples"

    def meaning(self, performance: Interval) -> str:
        return (
            "Given one new sample of a class and one of any other, the model ranks them correctly "
            f"about {performance.estimate * 100:.0f} times in 100, on average over the classes. "
            "Guessing gets 50."
        )

    def in_practice(self, measures: CallMeasures) -> str:
        name = dict(zip(self.labels, self.classes, strict=True))
        judged = [each for each in measures.pairs if each.auc]
        alike = [f"{name[p.first]} from {name[p.second]}" for p in judged if not p.is_told_apart]
        pairs = "" if measures.unrecognised else " It tells each pair of classes apart."
        if alike:
            pairs = f" It is not shown to tell {listed(alike, MOST_PAIRS_NAMED)}."
        return (
            f"It recognised {percent(measures.balanced_accuracy.estimate)} of the average class's "
            f"samples (balanced accuracy), where guessing gets {percent(1 / len(name))}.{pairs}"
        )

    def measures(self, measures: CallMeasures) -> list[Measure]:
        chance = percent(1 / len(self.labels))
        balanced = f"Share of a class that is called so, averaged over them; guessing gets {chance}"
        brier = "Mean squared error of the probabilities, summed over the classes; 0 is perfect"
        rows: dict[str, Any] = {
            "balanced_accuracy": ("Balanced accuracy", percent, balanced),
            "accuracy": ("Accuracy", percent, "Share of all calls that are right"),
            "brier": ("Brier score", rate, brier),
        }
        return measures_from(measures, rows)

    def rule(self, threshold: float | None) -> str:
        return (
            "A sample is called as the class whose probability is the largest multiple of its "
            "share in the study, so that rare classes are called too."
        )

    def about_answers(self, threshold: float | None) -> str:
        return f"{self.rule(threshold)} Probabilities assume the study's shares."

    def calibration(self, settings: Open) -> str:
        return (
            "One panel served all classes. Scores became probabilities by a softmax with one slope "
            "and an intercept for each class, fitted on inner folds of the training samples. The "
            "call was the class with the highest ratio of probability to share of training samples."
        )

    @property
    def direction_heading(self) -> str:
        return "Among the classes"

    @property
    def where_higher(self) -> str:
        return "in the class that is named than in the rest"

    def direction(self, marker: ColumnByClass) -> str:
        if marker.levels and marker.highest is not None:
            return f"more often {marker.level_of_positives} in {self.classes[marker.highest]}"
        ends = {"high": marker.highest, "low": marker.lowest}
        named = [f"{end} in {self.classes[at]}" for end, at in ends.items() if at is not None]
        return ", ".join(named) or NO_DIRECTION

    def answers(self, threshold: float | None) -> list[Answer]:
        return [
            Answer("predicted", "Call"),
            *(
                Answer(f"probability_{label}", f"Probability of {name}", percent)
                for label, name in zip(self.labels, self.classes, strict=True)
            ),
        ]


def _confusion_chart(source: Source[CallMeasures, None]) -> Chart:
    counts = np.array(source.measures.confusion)
    shares, count = counts / counts.sum(axis=1, keepdims=True).clip(1e-9), len(counts)

    def draw(ax: Axes) -> None:
        style.rows(ax, source.words.labels, "Called", most=12)
        for (row, column), share in np.ndenumerate(shares):
            look = {"color": style.HELD_OUT, "alpha": 0.04 + 0.96 * share, "linewidth": 0}
            ax.bar(column, 0.96, 0.96, row - 0.48, **look)
            if count <= MOST_WITH_NUMBERS:
                ink = "white" if share > 0.55 else style.INK
                ax.text(column, row, f"{100 * share:.0f}", ha="center", va="center", color=ink)
        ax.set_xticks(range(count), style.labels(source.words.labels, max(3, 32 // count)))
        ax.set(xlim=(-0.5, count - 0.5), ylim=(count - 0.5, -0.5))
        ax.spines["bottom"].set_visible(False)
        ax.tick_params(axis="x", bottom=False)

    guide = "Each row is a true class, with the percentage of its samples that got each call."
    return Chart(f"Calls {source.where}", guide, draw, 2.8, wide=False, legend_lines=0)


def _aucs(source: Source[CallMeasures, None]) -> Chart:
    found = {each.label: each.auc for each in source.measures.by_class if each.auc}

    def draw(ax: Axes) -> None:
        style.rows(ax, list(found), "AUC against the other classes", most=14)
        style.intervals(ax, list(found.values()), 0.5, style.HELD_OUT, clip_on=False)
        ax.set_xlim(min([0.47, *(each.low for each in found.values())]) - 0.02, 1)

    guide = "With 95% intervals. A class whose line crosses 0.5 may not be recognised at all."
    return Chart(f"Each class's AUC {source.where}", guide, draw, 2.8, wide=False, legend_lines=0)


def _probabilities(new: NewSamples) -> Chart:
    judged, words = new.judged, new.words
    layers = by_call(judged, words, [f"probability_{label}" for label in words.labels], 14)
    guide = "The further right, the more confident the call."
    return histogram("Probabilities", guide, "Probability of the class that was called", layers)


def _by_class(source: Source[CallMeasures, None]) -> Table:
    found = source.measures.by_class
    own = {each.label: each for each in source.measures.against_rest}
    headings = {
        "sensitivity": "Sensitivity",
        "specificity": "Specificity",
        "ppv": "Predictive value",
        **dict.fromkeys(("npv", "brier", "calibration_slope", "calibration_intercept"), ""),
    }
    return Table(
        f"Each class {source.where}",
        "The AUC sets a class against all the others. Sensitivity is the share of the class that "
        "is called so, specificity that of the others that are not, and the predictive value the "
        "share of such calls that are right.",
        [
            Column("class", "Class", [each.label for each in found]),
            Column("samples", "Samples", [each.samples for each in found], whole),
            Column("auc", AUC, [each.auc for each in found], wording.interval, bar="interval"),
            *(
                Column(
                    key,
                    heading,
                    [getattr(own.get(each.label), key, None) for each in found],
                    wording.interval,
                    on_page=bool(heading),
                )
                for key, heading in headings.items()
            ),
        ],
    )


def _pairs(source: Source[CallMeasures, None]) -> Table:
    found = sorted(source.measures.pairs, key=lambda each: each.auc.estimate if each.auc else 2)
    readings = ["yes" if each.is_told_apart else "not shown" for each in found]
    return Table(
        f"Which classes can be told apart, {source.where}",
        "Each pair is judged among its own samples, and is told apart if the interval lies above "
        "0.5. The hardest comes first. Nothing allows for the number of pairs.",
        [
            Column("first", "Class", [each.first for each in found]),
            Column("second", "Against", [each.second for each in found]),
            Column("auc", AUC, [each.auc for each in found], wording.interval, bar="interval"),
            Column("told_apart", "Told apart", readings),
        ],
    )


def _confusion(source: Source[CallMeasures, None]) -> Table:
    labels, calls = source.words.labels, np.transpose(source.measures.confusion).tolist()
    return Table(
        f"Confusion matrix {source.where}",
        "Numbers of samples. One that was scored several times is shared among its calls.",
        [
            Column("class", "True class", labels),
            *(
                Column(f"called_{label}", name, counts, _samples, "Called")
                for label, name, counts in zip(labels, source.classes, calls, strict=True)
            ),
        ],
    )


def _samples(count: float) -> str:
    return f"{count:,.1f}".removesuffix(".0")


def _risk(view: View, equations: list[Printed]) -> Table:
    calibration, show = view.entry.calibration, equations[0].show
    scores = np.array([each.score for each in equations])
    found = calibration.predictions(scores[None])

    def each_class(values: Iterable[float]) -> str:
        return "; ".join(map(show, values))

    merit = f"The class with the highest probability / share: {each_class(calibration.shares)}"
    steps = [
        scoring(equations[0], "Scores")._replace(example=each_class(scores)),
        Step(
            "Log weights",
            f"{show(calibration.slope)} × score + offset: {each_class(calibration.intercepts)}",
            each_class(calibration.slope * scores + calibration.intercepts),
        ),
        Step(
            "Probabilities",
            "exp(log weight), divided by its sum over the classes",
            each_class(found["probability"][0]),
        ),
        Step(
            "Call",
            merit if calibration.slope else "The class with the highest score",
            view.classes[found["predicted"][0]],
        ),
    ]
    guide = (
        f"Each list is in the order {wording.listed(view.classes)}. The probabilities hold where "
        "the classes are as common as in this study."
    )
    return steps_table("a call", guide, equations[0], steps)


PRESENTATION = Presentation(
    ClassesWords,
    measured=[
        figure("confusion", of_source(_confusion_chart)),
        figure("classes", of_source(_aucs)),
        table("classes", of_source(_by_class)),
        table("pairs", of_source(_pairs)),
        table("confusion", of_source(_confusion)),
    ],
    exhibits=lambda study: {
        "models": several_equations(
            "class", dict(zip(study.data.labels, study.classes, strict=True)), _risk
        )
    },
    histogram=figure("probabilities", _probabilities),
    calculator="classes.js",
)
