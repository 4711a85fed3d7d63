"""The resolved settings of a study: everything that decides its results, apart from the data."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import joblib
import numpy as np

from panelist.arrays import Ints
from panelist.data.preparation.cohort import ALL
from panelist.kinds.binary.methods import Classifier
from panelist.methods import CLASSIFIERS, SELECTORS, Traits, load
from panelist.models.outside import as_classifier
from panelist.options.declaration import changed, plain
from panelist.options.study import PIPELINE_OPTIONS, STUDY_OPTIONS, PipelineOptions, StudyOptions
from panelist.selectors.bagged import Bagged
from panelist.selectors.base import Selector
from panelist.selectors.outside import as_selector

AUTO_SIZES = (1, 2, 3, 5, 7, 10, 15, 20)
LIGHT_SIZES = (2, 5, 10, 20)


@dataclass(frozen=True)
class Method:
    """A selector or a classifier with its parameters."""

    name: str
    built_in: str | None  # the method's own name; None for a user's own estimator
    location: str | None = None  # of a built-in method
    parameters: dict[str, Any] = field(default_factory=dict)
    estimator: Any = None

    def build(self, is_light: bool = False, only_calibrates: bool = False) -> Any:
        if not self.location:
            return self.estimator
        limits = (
            (self.traits.light | (self.traits.lighter if only_calibrates else {}))
            if is_light
            else {}
        )
        lowered = {name: min(self.parameters[name] or most, most) for name, most in limits.items()}
        return load(self.location)(**self.parameters | lowered)

    @property
    def traits(self) -> Traits:
        """Those of an estimator from elsewhere say only that it finds its own size."""
        method = load(self.location) if self.location else self.estimator
        return getattr(method, "traits", None) or Traits(self.name, has_stop_rule=True)

    def table(self) -> dict[str, Any]:
        """Its table in study.toml, which also identifies it in checkpoints."""
        if self.location is None:
            checksum = joblib.hash(joblib.wrap_non_picklable_objects(self.estimator))
            return {"estimator": repr(self.estimator), "checksum": checksum}
        alias = {} if self.built_in == self.name else {"method": self.built_in}
        return alias | {name: value for name, value in self.parameters.items() if value is not None}


@dataclass(frozen=True)
class Pipeline(PipelineOptions):
    """A selector, a rule for the panel's size, and a classifier.

    The size "own" is the selector's stop rule, and "loo" that of least leave-one-out error.
    """

    name: str
    selector: Method
    classifier: Method
    block: str = ALL
    is_light: bool = False  # a rival's form, until it comes close to winning
    forced: tuple[int, ...] = ()  # in every panel; the whole panel if the selector selects nothing

    def build_selector(self, only_calibrates: bool = False) -> Selector:
        selector = as_selector(self.selector.build(self.is_light, only_calibrates))
        return Bagged(selector, bags=self.bags, top=self.top) if self.bags else selector

    def build_classifier(self) -> Classifier:
        return as_classifier(self.classifier.build(self.is_light))

    def sizes(self, candidates: Ints) -> list[int | None]:
        """The sizes to try; None where each resample finds its own."""
        if self.size == "auto":
            forced = len(self.forced)
            features = len(np.union1d(candidates, self.forced) if forced else candidates)
            most = min(features, self.max_size or forced + AUTO_SIZES[-1])
            added = LIGHT_SIZES if self.is_light else AUTO_SIZES
            sizes = (forced or added[0], *(forced + each for each in added), most)
            return [*sorted({max(min(size, most), forced, 1 + self.ratios) for size in sizes})]
        return [self.size if isinstance(self.size, int) else None]

    def within(self, block: str) -> "Pipeline":
        return replace(self, name=f"{self.name}@{block}", block=block)

    @property
    def is_given(self) -> bool:
        return bool(self.forced) and not self.selector.traits.selects

    @property
    def heeds_costs(self) -> bool:
        return self.selector.traits.heeds_costs or self.classifier.traits.heeds_costs

    @property
    def selection(self) -> tuple[Any, ...]:
        """Equal for pipelines that can share one run of the selector."""
        options = (getattr(self, name) for name in PIPELINE_OPTIONS if name != "threshold")
        return (self.block, self.selector.name, self.is_light, self.forced, *options)

    def table(self) -> dict[str, Any]:
        """Its entry in study.toml."""
        methods = {"selector": self.selector.name, "classifier": self.classifier.name}
        return {"name": self.name} | methods | changed(self, PIPELINE_OPTIONS)


@dataclass(frozen=True)
class Settings(StudyOptions):
    pipelines: tuple[Pipeline, ...] = ()

    def is_rival(self, pipeline: Pipeline) -> bool:
        return self.favourite not in (None, pipeline.name.removesuffix(f"@{pipeline.block}"))

    def fitting_key(self) -> dict[str, Any]:
        """All that is study-wide and decides a task's result, as plain data."""
        # Costs keep their order, since the last pattern that matches decides.
        return {
            name: [*map(list, value.items())] if isinstance(value, dict) else value
            for name, value in changed(self, STUDY_OPTIONS).items()
            if STUDY_OPTIONS[name].fitting
        }

    def document(self) -> dict[str, Any]:
        """The settings as study.toml holds them."""
        values = {name: plain(getattr(self, name)) for name in STUDY_OPTIONS}
        selectors = [pipeline.selector for pipeline in self.pipelines]
        classifiers = [pipeline.classifier for pipeline in self.pipelines]
        return {name: value for name, value in values.items() if value not in (None, {}, [])} | {
            "pipelines": [pipeline.table() for pipeline in self.pipelines],
            "selectors": {method.name: method.table() for method in selectors},
            "classifiers": {method.name: method.table() for method in classifiers},
        }


def priced_pipelines(document: dict[str, Any]) -> list[str]:
    """Those pipelines of a settings document that heed the features' costs."""

    def heeds_costs(role: str, locations: dict[str, str], name: str) -> bool:
        location = locations.get(document[role][name].get("method", name))
        return bool(location and load(location).traits.heeds_costs)

    return [
        each["name"]
        for each in document["pipelines"]
        if document.get("budget")
        or heeds_costs("selectors", SELECTORS, each["selector"])
        or heeds_costs("classifiers", CLASSIFIERS, each["classifier"])
    ]


def not_extended(new: dict[str, Any], old: dict[str, Any]) -> Iterator[str]:
    """The settings by which one document's study would not compute all that the other's did."""
    # A document lacks the options that were declared after it was written.
    defaults = {name: plain(option.default) for name, option in STUDY_OPTIONS.items()}
    new, old = defaults | new, defaults | old
    for name in sorted(new.keys() | old.keys()):
        may = STUDY_OPTIONS[name].may if name in STUDY_OPTIONS else "stay"
        if may == "grow":
            holds = new[name] >= old[name]
        elif name == "pipelines":
            holds = all(pipeline in new[name] for pipeline in old[name])
        elif name in ("selectors", "classifiers"):
            holds = all(new[name].get(method) == table for method, table in old[name].items())
        elif name == "cost":
            holds = [*new[name].items()] == [*old[name].items()] or not priced_pipelines(old)
        else:
            holds = may == "change" or new.get(name) == old.get(name)
        if not holds:
            yield name
