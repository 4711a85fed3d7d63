"""A table or a figure by name, and the pipelines for which a page makes it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, TypeVar

from panelist.report.view import NewSamples, Source, View

Subject = TypeVar("Subject", View, NewSamples)
Subjects = Callable[[Any], list[Any]]


def best(subject: Subject) -> list[Subject]:
    return [subject]


def best_with(part: Callable[[Any], object]) -> Subjects:
    """The best pipeline whose model has that part, such as an equation."""
    return lambda study: [view for view in study.ranked if part(view.own)][:1]


@dataclass(frozen=True)
class Exhibit:
    noun: Literal["figure", "table", "grid"]  # also the macro of parts.html that draws it
    name: str  # of its exported file, and for `Result.plot` or `Result.table`
    make: Callable[[Any], Any]  # gives None where the pipeline has no such thing
    subjects: Subjects = best
    on_page: bool = True  # or only by name and in exports

    def made(self, subject: View | NewSamples) -> dict[str, Any]:
        """By pipeline."""
        made = {each.name: self.make(each) for each in self.subjects(subject)}
        return {pipeline: each for pipeline, each in made.items() if each is not None}


figure, table = partial(Exhibit, "figure"), partial(Exhibit, "table")
Made = TypeVar("Made")


def of_source(make: Callable[[Source], Made]) -> Callable[[Any], Made]:
    """A maker for a study and for a new cohort alike."""
    return lambda subject: make(subject.source)
