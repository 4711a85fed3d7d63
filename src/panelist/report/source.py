"""What measures are shown of: a study's held-out samples, or a new cohort."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from panelist.report.view import View
from panelist.report.words.base import Words
from panelist.validation.intervals import Interval
from panelist.validation.questions.subgroups import Subgroup
from panelist.validation.questions.versus import Versus

Measures = TypeVar("Measures")
Curves = TypeVar("Curves")
Exhibit = TypeVar("Exhibit")


@dataclass(frozen=True)
class Source(Generic[Measures, Curves]):
    measures: Measures
    curves: Curves
    words: Words
    counts: list[int]  # of the classes
    where: str  # ends each title

    @property
    def classes(self) -> list[str]:
        return self.words.classes


def of_pipeline(make: Callable[[Source], Exhibit]) -> Callable[[View], Exhibit]:
    return lambda view: make(
        Source(view.held_out, view.own, view.words, view.class_counts, "on held-out samples")
    )


@dataclass(frozen=True)
class Comparisons:
    """What --versus and --by gave."""

    tests: list[Versus]
    subgroups: list[Subgroup]
    overall: Interval
    words: Words
    where: str


def of_verdict(make: Callable[[Comparisons], Exhibit | None]) -> Callable[[View], Exhibit | None]:
    def made(view: View) -> Exhibit | None:
        summary = view.summary
        found = summary.comparisons, summary.subgroups, view.verdict.performance
        source = Comparisons(*found, view.words, "on held-out samples")
        return make(source) if view.is_best else None

    return made
