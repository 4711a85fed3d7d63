"""A model's equation, the steps from it to a risk and a call, and a worked example."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from scipy.special import expit

from panelist.outcomes.binary import Calibration
from panelist.report import wording
from panelist.report.tables.table import Column, Table
from panelist.report.view import View
from panelist.study.results.schema.details import Equation, Term

DIGITS = range(6, 18)
TOLERANCE = 1e-5  # what rounding the printed numbers may do to the log odds


@dataclass(frozen=True)
class Printed:
    """The numbers of a model as the page prints them."""

    found: Equation
    calibration: Calibration
    digits: int

    @classmethod
    def of(cls, view: View) -> Self | None:
        """With more digits where terms cancel, as when values vary little around a large mean."""
        if not (found := view.own.equation):
            return None
        candidates = [cls(found, view.entry.calibration, digits) for digits in DIGITS]
        return next(each for each in candidates if each._rounding_error <= TOLERANCE)

    @property
    def _rounding_error(self) -> float:
        def error(number: float) -> float:
            return abs(self.rounded(number) - number)

        total = error(self.found.intercept)
        for term in self.found.terms:
            if term.centre is not None and term.scale:
                total += abs(term.coefficient) * error(term.centre) / term.scale
            else:
                total += error(term.coefficient) * abs(term.example or 0)
        return total * max(1, self.calibration.slope)

    def rounded(self, number: float) -> float:
        return float(self.show(number).replace("−", "-"))

    def show(self, number: float) -> str:
        return wording.measurement(number, self.digits)

    @property
    def names(self) -> list[str]:
        terms = self.found.terms
        return ["(intercept)", *(t.term + " (covariate)" * t.covariate for t in terms)]

    @property
    def parts(self) -> list[float] | None:
        """What the intercept and each term add to the example's score, if it has an example."""
        if self.found.terms[0].example is None:
            return None
        return [self.rounded(self.found.intercept), *map(self._part, self.found.terms)]

    def _part(self, term: Term) -> float:
        value = term.example or 0.0
        if term.centre is not None and term.scale:
            value = math.asinh((value - self.rounded(term.centre)) / self.rounded(term.scale))
        return self.rounded(term.coefficient) * value


def terms(view: View) -> Table | None:
    if not (equation := Printed.of(view)):
        return None
    found, show = equation.found, equation.show

    def column(
        of: Callable[[Term], float | None], first: float | None = None
    ) -> list[float | None]:
        return [first, *map(of, found.terms)]

    return Table(
        f"The equation of {view.name}",
        "Values are in your file's units. A term such as name=level is 1 if the sample has that "
        "level, and otherwise 0. For a sample with a gap or a new level, use panelist predict.",
        [
            Column("term", "Term", equation.names),
            Column(
                "coefficient",
                "Coefficient",
                column(lambda term: term.coefficient, found.intercept),
                show,
            ),
            Column("centre", "Centre", column(lambda term: term.centre), show),
            Column("scale", "Scale", column(lambda term: term.scale), show),
            Column(
                "factor",
                "Per SD (not in the sum)",
                column(lambda term: term.factor),
                wording.precise,
            ),
        ],
        whole=True,
    )


def risk(view: View) -> Table | None:
    if not (equation := Printed.of(view)):
        return None
    (negative, positive), calibration = view.classes, equation.calibration
    slope, intercept = map(equation.show, (calibration.slope, calibration.intercept))
    bar = (
        f"the score is above {equation.show(calibration.neutral)}"
        if calibration.threshold is None
        else f"the probability is above {wording.threshold(calibration.threshold)}"
    )
    steps = {
        "1. Score": f"The intercept, plus for each term: {_summand(equation)}",
        "2. Log odds": f"{intercept} + {slope} × score",
        "3. Probability": "1 / (1 + exp(−log odds))",
        "4. Call": f"{positive} if {bar}; otherwise {negative}",
    }
    guide = (
        f"The probability of {positive} holds where {positive} is as common as in this study "
        f"({wording.fine_percent(view.class_counts[1] / sum(view.class_counts))})."
    )
    if equation.found.softened:
        guide += (
            " asinh(x) = ln(x + √(x² + 1)), the inverse hyperbolic sine, tames extreme values; "
            "spreadsheets call it ASINH."
        )
    return Table(
        "From the equation to a risk",
        guide,
        [
            Column("step", "Step", list(steps)),
            Column("rule", "How", list(steps.values())),
            Column("example", "Example", _results(equation, view.classes)),
        ],
        whole=True,
    )


def _summand(equation: Printed) -> str:
    softened = [term.scale is not None for term in equation.found.terms]
    if not any(softened):
        return "coefficient × value"
    others = "" if all(softened) else ", or coefficient × value if it has no scale"
    return f"coefficient × asinh((value − centre) / scale){others}"


def _results(equation: Printed, classes: list[str]) -> list[str | None]:
    """Of each step, for the example."""
    if not equation.parts:
        return [None] * 4
    score, calibration = sum(equation.parts), equation.calibration
    slope, intercept = map(equation.rounded, (calibration.slope, calibration.intercept))
    log_odds, threshold = intercept + slope * score, calibration.threshold
    probability = float(expit(log_odds))
    is_positive = score > calibration.neutral if threshold is None else probability > threshold
    shown = wording.threshold(probability) if 1e-9 < probability < 1 - 1e-9 else None
    return [
        equation.show(score),
        equation.show(log_odds),
        shown or wording.percent(probability),
        classes[is_positive],
    ]


def example(view: View) -> Table | None:
    if not (equation := Printed.of(view)) or not (parts := equation.parts):
        return None
    values = [None, *(term.example for term in equation.found.terms)]
    return Table(
        "The worked example",
        f"A made-up sample with the median, or the commonest level, of the {view.classes[1]} "
        f"samples in each column. Its score is the sum of the last column: "
        f"{equation.show(sum(parts))}.",
        [
            Column("term", "Term", equation.names),
            Column("value", "Value", values, lambda value: wording.measurement(value, 15)),
            Column("part", "Adds to the score", parts, equation.show),
        ],
        whole=True,
    )
