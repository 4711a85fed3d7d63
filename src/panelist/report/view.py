"""What pages are written from: a study seen from one of its pipelines, or new samples' scores."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Generic, Self, TypeVar

import pandas as pd

from panelist.data.preparation.cohort import ALL
from panelist.data.wording import counted
from panelist.errors import InputError, suggestion
from panelist.methods import Traits, available, load
from panelist.report.text.settings import Role
from panelist.report.text.words import Words
from panelist.study.model.predict import Scores
from panelist.study.results.schema.base import Open
from panelist.study.results.schema.details import Details
from panelist.study.results.schema.new_samples import Validation
from panelist.study.results.schema.result import Data, PipelineEntry, Summary, Timing, VerdictEntry
from panelist.validation.intervals import Interval
from panelist.validation.questions.subgroups import Subgroup
from panelist.validation.questions.versus import Versus

Measures = TypeVar("Measures")
Curves = TypeVar("Curves")


@dataclass(frozen=True)
class Source(Generic[Measures, Curves]):
    """How a model did, alike for a study's held-out samples and for a new cohort."""

    measures: Measures
    curves: Curves
    overall: Interval
    tests: list[Versus]
    subgroups: list[Subgroup]
    words: Words
    counts: list[int]  # of the classes
    where: str  # ends each title
    is_optimistic: bool = False

    @property
    def classes(self) -> list[str]:
        return self.words.classes


@dataclass(frozen=True, eq=False)
class View:
    summary: Summary
    details: Details
    timing: Timing
    entry: PipelineEntry
    words: Words
    associations: pd.DataFrame | None = None
    no_calculator: str | None = ""  # why the study has none; None if it has one

    def at(self, pipeline: str) -> Self:
        views = {view.name: view for view in self.everyone}
        if pipeline not in views:
            raise InputError(f"There is no pipeline {pipeline!r}.{suggestion(pipeline, views)}")
        return views[pipeline]

    @property
    def data(self) -> Data:
        return self.summary.data

    @property
    def verdict(self) -> VerdictEntry:
        return self.summary.verdict

    @property
    def settings(self) -> Open:
        return self.summary.settings

    @property
    def kind(self) -> str:
        return self.verdict.kind

    @property
    def source(self) -> Source:
        return Source(
            self.held_out,
            self.own,
            self.verdict.performance,
            self.summary.comparisons * self.is_best,
            self.summary.subgroups * self.is_best,
            self.words,
            self.class_counts,
            self.words.where,
            self.words.is_optimistic,
        )

    @property
    def classes(self) -> list[str]:
        """As sentences name them, the negative first; or else the bands of the outcome."""
        return self.words.classes or [band.label for band in self.details.bands]

    @property
    def class_counts(self) -> list[int]:
        if classes := self.data.classes:
            return [classes[label] for label in self.data.labels]
        return [band.samples for band in self.details.bands]

    @property
    def about_the_unbanded(self) -> str:
        """Of the samples that the description of markers sets on neither side."""
        if not (count := self.data.samples - sum(self.class_counts)):
            return ""
        return (
            f" Of the {self.data.samples:,} samples, {count:,} {self.words.unbanded}, "
            f"so the two groups hold the other {sum(self.class_counts):,}."
        )

    def gene(self, marker: str) -> str | None:
        """Or the like, where the file gave one that the name does not show."""
        label = self.details.labels.get(marker)
        return label if label and label not in marker.split() else None

    def known_as(self, marker: str) -> str:
        return f"{gene} ({marker})" if (gene := self.gene(marker)) else marker

    @property
    def samples(self) -> str:
        """Their number, with that of the groups if they are not independent."""
        samples, group = counted(self.data.samples, "sample"), self.data.group
        samples += f" from {self.data.sites} cohorts" * bool(self.data.cohorts)
        return f"{samples} in {self.data.groups:,} groups linked by {group}" if group else samples

    @property
    def name(self) -> str:
        return self.entry.name

    @property
    def is_best(self) -> bool:
        return self.name == self.verdict.pipeline

    @property
    def own(self) -> Any:
        """The pipeline's curves and the description of its model, by the kind of outcome."""
        return self.details.pipelines[self.name]

    @property
    def performance(self) -> Interval:
        return self.entry.held_out.performance

    @property
    def at_chosen_size(self) -> Interval:
        """The performance before the allowance for choosing that size."""
        chosen = (each for each in self.entry.size_curve if each.size == self.entry.chosen_size)
        return next(chosen, self.entry.held_out).performance

    @property
    def held_out(self) -> Any:
        """The measures of the study's kind of outcome."""
        return self.entry.held_out

    @property
    def resamples(self) -> int:
        return self.entry.resamples or self.summary.resamples

    @property
    def is_calibrated_once(self) -> bool:
        """Whether all pipelines but the verdict's were calibrated in the first repeat alone."""
        settings = self.settings
        has_repeats = settings["protocol"] != "bootstrap" and settings["repeats"] > 1
        return bool(self.details.procedure.races and settings.get("favourite") and has_repeats)

    def method(self, role: Role) -> str:
        return self.entry.selector if role == "selector" else self.entry.classifier

    def traits(self, role: Role) -> Traits:
        """Of the "selector" or the "classifier", which users may rename or bring themselves."""
        name = self.method(role)
        location = available(role, self.kind).get(
            self.settings[f"{role}s"][name].get("method", name)
        )
        return load(location).traits if location else Traits(name)

    def title(self, role: Role) -> str:
        return self.traits(role).title

    @property
    def selects(self) -> bool:
        return self.traits("selector").selects

    @property
    def is_given(self) -> bool:
        """Whether the user gave the panel, and nothing was searched for."""
        return "panel" in self.settings

    @property
    def keeps_everything(self) -> bool:
        return self.entry.size >= self.entry.usable_features

    @property
    def replication(self) -> dict[str, float]:
        """For each member of the panel, where the study computed it and there was a choice."""
        return {} if self.keeps_everything else self.entry.replication or {}

    @property
    def compact(self) -> Self | None:
        entry = self.summary.compact
        return replace(self, entry=entry) if entry and self.is_best else None

    @property
    def everyone(self) -> list[Self]:
        """Every pipeline, in the order of the settings."""
        return [replace(self, entry=entry) for entry in self.summary.pipelines]

    @property
    def ranked(self) -> list[Self]:
        """The verdict's pipeline, then the others by held-out performance."""
        return sorted(
            self.everyone, key=lambda view: (not view.is_best, -view.performance.estimate)
        )

    @property
    def leaders(self) -> list["View"]:
        """The verdict's pipeline and each other selector's best on all features."""
        rivals = (view for view in self.ranked if view.is_best or view.entry.block == ALL)
        return first_of_each(rivals, lambda view: view.entry.selector)


@dataclass(frozen=True, eq=False)
class NewSamples:
    scores: Scores
    words: Words

    @property
    def name(self) -> str:
        return self.scores.pipeline

    @property
    def kind(self) -> str:
        return self.scores.kind

    @property
    def judged(self) -> pd.DataFrame:
        return self.scores.table[self.scores.judged]

    @property
    def validation(self) -> Validation:
        assert self.scores.validation, "only samples with outcomes have one"
        return self.scores.validation

    @property
    def source(self) -> Source:
        found = self.validation
        return Source(
            found.measures,
            found.curves,
            found.measures.performance,
            found.comparisons,
            found.subgroups,
            self.words,
            list((found.classes or {}).values()),
            "in these samples",
        )


def first_of_each(views: Iterable[View], key: Callable[[View], Hashable]) -> list[View]:
    firsts: dict[Hashable, View] = {}
    for view in views:
        firsts.setdefault(key(view), view)
    return list(firsts.values())


def block_title(block: str) -> str:
    return "all features" if block == ALL else f"block {block}"
