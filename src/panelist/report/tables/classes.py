"""Tables of several classes: each one, each pair, the calls, and an equation for each."""

from collections.abc import Iterable

import numpy as np

from panelist.kinds.classes.documents import CallMeasures
from panelist.report import wording
from panelist.report.source import Source
from panelist.report.tables.equation import (
    Printed,
    Step,
    about_example,
    about_values,
    example_values,
    limit_columns,
    scoring,
    steps_table,
)
from panelist.report.tables.table import Column, Table
from panelist.report.view import View
from panelist.report.wording import whole

AUC = "AUC (95% interval)"


def by_class(source: Source[CallMeasures, None]) -> Table:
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


def pairs(source: Source[CallMeasures, None]) -> Table:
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


def confusion(source: Source[CallMeasures, None]) -> Table:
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


def _printed(view: View) -> list[Printed]:
    return [Printed.exact(each, view.entry.calibration.slope) for each in view.own.class_equations]


def terms(view: View) -> Table | None:
    if not (equations := _printed(view)):
        return None
    first, coefficients = equations[0], []
    for label, name, each in zip(view.data.labels, view.classes, equations, strict=True):
        values = [each.found.intercept, *(term.coefficient for term in each.found.terms)]
        coefficients.append(Column(f"coefficient_{label}", name, values, each.show, "Coefficient"))
    show = max(equations, key=lambda each: each.digits).show
    return Table(
        f"The equations of {view.name}",
        f"Each class has a score of its own. {about_values(view)}",
        [
            Column("term", "Term", first.names),
            *coefficients,
            Column("centre", "Centre", [None, *(term.centre for term in first.found.terms)], show),
            Column("scale", "Scale", [None, *(term.scale for term in first.found.terms)], show),
            *limit_columns(first),
        ],
        whole=True,
    )


def risk(view: View) -> Table | None:
    if not (equations := _printed(view)):
        return None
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


def example(view: View) -> Table | None:
    if not (equations := _printed(view)):
        return None
    return Table(
        "The worked example",
        f"{about_example(view)} Its score for a class is the sum of that class's column.",
        [
            Column("term", "Term", equations[0].names),
            example_values(equations[0]),
            *(
                Column(f"part_{label}", name, each.parts or [], each.show, "Adds to the score of")
                for label, name, each in zip(view.data.labels, view.classes, equations, strict=True)
            ),
        ],
        whole=True,
    )
