"""A model's equation, a worked example, and the frame for the steps that follow."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

from panelist.report.exhibits.exhibit import Exhibit, best_with, table
from panelist.report.exhibits.table import Column, Table, of_each
from panelist.report.text import normalisation, wording
from panelist.report.view import View
from panelist.study.results.schema.details import Equation, Term

DIGITS = range(6, 18)
TOLERANCE = 1e-5  # what rounding the printed numbers may do to the log odds


class Step(NamedTuple):
    name: str
    rule: str
    example: str


@dataclass(frozen=True)
class Printed:
    """The numbers of a model as the page prints them."""

    found: Equation
    slope: float  # by which the score is multiplied next
    digits: int

    @classmethod
    def of(cls, view: View) -> Self | None:
        found = view.own.equation
        return cls.exact(found, getattr(view.entry.calibration, "slope", 1.0)) if found else None

    @classmethod
    def exact(cls, found: Equation, slope: float) -> Self:
        """With more digits where terms cancel, as when values vary little around a large mean."""
        candidates = [cls(found, slope, digits) for digits in DIGITS]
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
        return total * max(1, self.slope)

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

    @property
    def score(self) -> float:
        return sum(self.parts or ())

    def _part(self, term: Term) -> float:
        value = term.example or 0.0
        if term.least is not None and term.most is not None:
            value = min(max(value, self.rounded(term.least)), self.rounded(term.most))
        if term.centre is not None and term.scale:
            value = math.asinh((value - self.rounded(term.centre)) / self.rounded(term.scale))
        return self.rounded(term.coefficient) * value


def _terms(view: View) -> Table | None:
    if not (equation := Printed.of(view)):
        return None
    found, show = equation.found, equation.show
    coefficients = [found.intercept, *of_each(found.terms, "coefficient")]
    factors = [None, *of_each(found.terms, "factor")]
    return Table(
        f"The equation of {view.name}",
        about_values(view),
        [
            Column("term", "Term", equation.names),
            Column("coefficient", "Coefficient", coefficients, show),
            *term_columns(equation, show),
            Column("factor", "Per SD (not in the sum)", factors, wording.precise),
        ],
        whole=True,
    )


def term_columns(equation: Printed, show: Callable[[float], str]) -> list[Column]:
    """How each value is softened and limited."""
    headings = {"centre": "Centre", "scale": "Scale", "least": "At least", "most": "At most"}
    return [
        Column(key, heading, [None, *of_each(equation.found.terms, key)], show)
        for key, heading in headings.items()
    ]


def steps_table(title: str, guide: str, equation: Printed, steps: list[Step]) -> Table:
    if equation.found.softened:
        guide += (
            " asinh(x) = ln(x + √(x² + 1)), the inverse hyperbolic sine, tames extreme values; "
            "spreadsheets call it ASINH."
        )
    return Table(
        f"From the equation to {title}",
        guide,
        [
            Column("step", "Step", [f"{at}. {each.name}" for at, each in enumerate(steps, 1)]),
            Column("rule", "How", [each.rule for each in steps]),
            Column(
                "example", "Example", [each.example if equation.parts else None for each in steps]
            ),
        ],
        whole=True,
    )


def scoring(equation: Printed, name: str = "Score") -> Step:
    rule = f"The intercept, plus for each term: {_summand(equation)}"
    return Step(name, rule, equation.show(equation.score))


def about_values(view: View) -> str:
    units = "Values are in your file's units."
    if view.own.normalisations:
        units = f"{normalisation.in_full(view)} Any other values are in your file's units."
    if any(each.offsets for each in view.summary.markers_by_cohort):
        units += " A sample of one of these cohorts first goes to the common scale; see Cohorts."
    first = view.own.equation or view.own.class_equations[0]
    if any(term.most is not None for term in first.terms):
        units += " A value beyond a term's limits counts as the nearer limit."
    return (
        f"{units} A term such as name=level is 1 if the sample has that level, and otherwise 0. "
        "For a sample with a gap, a new level or a value unlike the study's, use panelist predict."
    )


def about_example(view: View) -> str:
    like = view.classes[-1]
    like = f"{like} samples" if view.data.classes else f"samples with {like}"
    normalised = ", after normalisation" * bool(view.own.normalisations)
    return (
        f"A made-up sample with the median, or the commonest level, of the {like} in each "
        f"column{normalised}."
    )


def example_values(equation: Printed) -> Column:
    values = [None, *(term.example for term in equation.found.terms)]
    return Column("value", "Value", values, lambda value: wording.measurement(value, 15))


def _summand(equation: Printed) -> str:
    softened = [term.scale is not None for term in equation.found.terms]
    if not any(softened):
        return "coefficient × value"
    others = "" if all(softened) else ", or coefficient × value if it has no scale"
    return f"coefficient × asinh((value − centre) / scale){others}"


def _example(view: View) -> Table | None:
    if not (equation := Printed.of(view)) or not (parts := equation.parts):
        return None
    return Table(
        "The worked example",
        f"{about_example(view)} Its score is the sum of the last column: "
        f"{equation.show(equation.score)}.",
        [
            Column("term", "Term", equation.names),
            example_values(equation),
            Column("part", "Adds to the score", parts, equation.show),
        ],
        whole=True,
    )


def worked_equation(risk: Callable[[View], Table | None]) -> list[Exhibit]:
    """For a model with one score, from which the steps of `risk` lead on."""
    makers = {"equation": _terms, "risk": risk, "example": _example}
    return [table(name, make, best_with(lambda own: own.equation)) for name, make in makers.items()]


def several_equations(
    noun: str, scores: dict[str, str], risk: Callable[[View, list[Printed]], Table]
) -> list[Exhibit]:
    """For a model with a score for each `noun`. `scores` has their keys and their headings."""

    def terms(view: View, equations: list[Printed]) -> Table:
        first, coefficients = equations[0], []
        for (key, name), each in zip(scores.items(), equations, strict=True):
            values = [each.found.intercept, *of_each(each.found.terms, "coefficient")]
            coefficients.append(
                Column(f"coefficient_{key}", name, values, each.show, "Coefficient")
            )
        show = max(equations, key=lambda each: each.digits).show
        return Table(
            f"The equations of {view.name}",
            f"Each {noun} has a score of its own. {about_values(view)}",
            [Column("term", "Term", first.names), *coefficients, *term_columns(first, show)],
            whole=True,
        )

    def example(view: View, equations: list[Printed]) -> Table:
        parts = [
            Column(f"part_{key}", name, each.parts or [], each.show, "Adds to the score of")
            for (key, name), each in zip(scores.items(), equations, strict=True)
        ]
        return Table(
            "The worked example",
            f"{about_example(view)} Its score for each {noun} is the sum of that one's column.",
            [Column("term", "Term", equations[0].names), example_values(equations[0]), *parts],
            whole=True,
        )

    def made(make: Callable[[View, list[Printed]], Table], view: View) -> Table | None:
        slope = view.entry.calibration.slope
        equations = [Printed.exact(each, slope) for each in view.own.class_equations]
        return make(view, equations) if equations else None

    makers = {"equation": terms, "risk": risk, "example": example}
    subjects = best_with(lambda own: own.class_equations)
    return [table(name, partial(made, make), subjects) for name, make in makers.items()]
