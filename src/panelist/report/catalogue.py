"""Figures or tables by name, and the pipelines for which the report makes each."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from panelist.data.preparation.cohort import ALL
from panelist.errors import InputError, suggestion
from panelist.report.view import View, first_of_each

Exhibit = TypeVar("Exhibit")
Subjects = Callable[[View], list[View]]


def best(study: View) -> list[View]:
    return [study]


def selectors(study: View) -> list[View]:
    return [view for view in study.leaders if view.selects]


def blocks(study: View) -> list[View]:
    return first_of_each(study.everyone, lambda view: view.entry.block)


def rls_runs(study: View) -> list[View]:
    """A pipeline for each RLS sequence; with the CPL classifier, if the study has that."""
    runs = [view for view in study.everyone if view.own.sequence]
    runs.sort(key=lambda view: not view.traits("classifier").has_map)
    return first_of_each(runs, lambda view: (view.entry.selector, view.entry.block))


def best_with(part: Callable[[Any], object]) -> Subjects:
    """The best pipeline whose model has that part, such as an equation."""
    return lambda study: [view for view in study.ranked if part(view.own)][:1]


def maps(study: View) -> list[View]:
    """Those of RLS on all features, which has both axes, and of the verdict's pipeline."""
    wanted = [*(view for view in rls_runs(study) if view.entry.block == ALL), study]
    drawn = [view for view in wanted if view.own.map] or best_with(lambda own: own.map)(study)
    return first_of_each(drawn, lambda view: view.name)


@dataclass(frozen=True)
class Catalogue(Generic[Exhibit]):
    """A maker gives None where the study or the pipeline has no such exhibit."""

    noun: str
    common: dict[str, tuple[Callable[[View], Exhibit | None], Subjects]]
    by_kind: dict[str, dict[str, tuple[Callable[[View], Exhibit | None], Subjects]]]

    def makers(self, study: View) -> dict[str, tuple[Callable[[View], Exhibit | None], Subjects]]:
        return self.common | self.by_kind[study.kind]

    def every(self, study: View) -> dict[str, dict[str, Exhibit]]:
        """All that the study has, by name and then by pipeline."""
        made = {name: self._made(name, of(study)) for name, (_, of) in self.makers(study).items()}
        return {name: exhibits for name, exhibits in made.items() if exhibits}

    def named(self, name: str, study: View, pipeline: str | None) -> dict[str, Exhibit]:
        if name in self.makers(study):
            views = [study.at(pipeline)] if pipeline else self.makers(study)[name][1](study)
            if exhibits := self._made(name, views):
                return exhibits
            if pipeline:
                raise InputError(f"The pipeline {pipeline!r} has no {self.noun} {name!r}.")
        known = list(self.every(study))
        raise InputError(
            f"This study has no {self.noun} {name!r}.{suggestion(name, known)} "
            f"It has {', '.join(known)}."
        )

    def _made(self, name: str, views: list[View]) -> dict[str, Exhibit]:
        made = {view.name: self.makers(view)[name][0](view) for view in views}
        return {pipeline: each for pipeline, each in made.items() if each is not None}
