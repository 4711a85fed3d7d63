"""A study's documents, seen from one of its pipelines."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Literal, Self

from panelist.data.preparation.cohort import ALL
from panelist.data.wording import counted
from panelist.errors import InputError, suggestion
from panelist.methods import CLASSIFIERS, SELECTORS, Traits, load
from panelist.report.wording import class_names, class_sizes
from panelist.study.results.finished import FinishedStudy
from panelist.study.results.schema.base import Open
from panelist.study.results.schema.details import Details, TwoClassDetails
from panelist.study.results.schema.result import Data, PipelineEntry, Summary, Timing, VerdictEntry
from panelist.study.results.schema.two_classes import Measures
from panelist.validation.intervals import Interval

Role = Literal["selector", "classifier"]
ROLES: tuple[Role, ...] = ("selector", "classifier")
_BUILT_INS = {"selector": SELECTORS, "classifier": CLASSIFIERS}


@dataclass(frozen=True, eq=False)
class View:
    summary: Summary
    details: Details
    timing: Timing
    entry: PipelineEntry

    @classmethod
    def of(cls, finished: FinishedStudy) -> Self:
        """Seen from the verdict's pipeline."""
        return cls(finished.summary, finished.details, finished.timing, finished.summary.best)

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
    def classes(self) -> list[str]:
        """The negative and the positive class, as sentences name them."""
        return self._class_names(whole=False)

    def _class_names(self, whole: bool) -> list[str]:
        labels = self.data.negative, self.data.positive
        return class_names(labels, f"{self.data.outcome}=", whole)

    @property
    def class_counts(self) -> list[int]:
        return [self.data.classes[label] for label in (self.data.negative, self.data.positive)]

    @property
    def class_sizes(self) -> list[str]:
        """Such as "242 Control" and "91 Impaired", with the labels in full."""
        return class_sizes(self.class_counts, self._class_names(whole=True))

    @property
    def samples(self) -> str:
        """Their number, with that of the groups if they are not independent."""
        samples, group = counted(self.data.samples, "sample"), self.data.group
        return f"{samples} in {self.data.groups:,} groups linked by {group}" if group else samples

    @property
    def name(self) -> str:
        return self.entry.name

    @property
    def is_best(self) -> bool:
        return self.name == self.verdict.pipeline

    @property
    def own(self) -> TwoClassDetails:
        """The pipeline's curves and the description of its model."""
        return self.details.pipelines[self.name]

    @property
    def auc(self) -> Interval:
        return self.entry.held_out.auc

    @property
    def auc_at_chosen_size(self) -> Interval:
        """Before the allowance for choosing that size."""
        chosen = (each.auc for each in self.entry.size_curve if each.size == self.entry.chosen_size)
        return next(chosen, self.auc)

    @property
    def held_out(self) -> Measures:
        return self.entry.held_out

    def method(self, role: Role) -> str:
        return self.entry.selector if role == "selector" else self.entry.classifier

    def traits(self, role: Role) -> Traits:
        """Of the "selector" or the "classifier", which users may rename or bring themselves."""
        name = self.method(role)
        location = _BUILT_INS[role].get(self.settings[f"{role}s"][name].get("method", name))
        return load(location).traits if location else Traits(name)

    def title(self, role: Role) -> str:
        return self.traits(role).title

    @property
    def selects(self) -> bool:
        return self.traits("selector").selects

    @property
    def keeps_everything(self) -> bool:
        return self.entry.size >= self.entry.usable_features

    @property
    def replication(self) -> dict[str, float]:
        """For each member of the panel, where the study computed it and there was a choice."""
        return {} if self.keeps_everything else self.entry.replication or {}

    @property
    def everyone(self) -> list[Self]:
        """Every pipeline, in the order of the settings."""
        return [replace(self, entry=entry) for entry in self.summary.pipelines]

    @property
    def ranked(self) -> list[Self]:
        """The verdict's pipeline, then the others by held-out AUC."""
        return sorted(self.everyone, key=lambda view: (not view.is_best, -view.auc.estimate))

    @property
    def leaders(self) -> list["View"]:
        """The verdict's pipeline and each other selector's best on all features."""
        rivals = (view for view in self.ranked if view.is_best or view.entry.block == ALL)
        return first_of_each(rivals, lambda view: view.entry.selector)


def first_of_each(views: Iterable[View], key: Callable[[View], Hashable]) -> list[View]:
    firsts: dict[Hashable, View] = {}
    for view in views:
        firsts.setdefault(key(view), view)
    return list(firsts.values())


def block_title(block: str) -> str:
    return "all features" if block == ALL else f"block {block}"
