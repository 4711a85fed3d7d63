"""The resolved settings of a study: everything that decides its results, apart from the data."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import joblib

from panelist.classifiers.base import Classifier
from panelist.classifiers.outside import as_classifier
from panelist.data.preparation.cohort import ALL
from panelist.methods import CLASSIFIERS, SELECTORS, Traits, load
from panelist.selectors.bagged import Bagged
from panelist.selectors.base import Selector
from panelist.selectors.outside import as_selector

AUTO_SIZES = (1, 2, 3, 5, 7, 10, 15, 20)


@dataclass(frozen=True)
class Method:
    """A selector or a classifier with its parameters."""

    name: str
    kind: str | None  # the built-in method's name; None for a user's own estimator
    location: str | None = None  # of a built-in method
    parameters: dict[str, Any] = field(default_factory=dict)
    estimator: Any = None

    def build(self) -> Any:
        return load(self.location)(**self.parameters) if self.location else self.estimator

    @property
    def traits(self) -> Traits:
        """Those of an estimator from elsewhere say only that it finds its own size."""
        method = load(self.location) if self.location else self.estimator
        return getattr(method, "traits", Traits(self.name, has_stop_rule=True))

    def table(self) -> dict[str, Any]:
        """Its table in study.toml, which also identifies it in checkpoints."""
        if self.location is None:
            checksum = joblib.hash(joblib.wrap_non_picklable_objects(self.estimator))
            return {"estimator": repr(self.estimator), "checksum": checksum}
        alias = {} if self.kind == self.name else {"method": self.kind}
        return alias | {name: value for name, value in self.parameters.items() if value is not None}


@dataclass(frozen=True)
class Pipeline:
    """A selector, a rule for the panel's size, and a classifier."""

    name: str
    selector: Method
    classifier: Method
    size: int | str  # a number, "auto", "own" (the stop rule) or "loo" (least leave-one-out error)
    bags: int
    top: int | None
    impute: str
    threshold: float | str
    block: str = ALL

    def build_selector(self) -> Selector:
        selector = as_selector(self.selector.build())
        return Bagged(selector, bags=self.bags, top=self.top) if self.bags else selector

    def build_classifier(self) -> Classifier:
        return as_classifier(self.classifier.build())

    def sizes(self, features: int) -> list[int | None]:
        """The sizes to try; None where each resample finds its own."""
        if self.size == "auto":
            return [*sorted({min(size, features) for size in AUTO_SIZES})]
        return [self.size if isinstance(self.size, int) else None]

    def within(self, block: str) -> "Pipeline":
        return replace(self, name=f"{self.name}@{block}", block=block)

    @property
    def heeds_costs(self) -> bool:
        return self.selector.traits.heeds_costs or self.classifier.traits.heeds_costs

    @property
    def selection(self) -> tuple[Any, ...]:
        """Equal for pipelines that can share one run of the selector."""
        return (self.block, self.impute, self.selector.name, self.size, self.bags, self.top)

    def table(self) -> dict[str, Any]:
        """Its entry in study.toml."""
        return {
            "name": self.name,
            "selector": self.selector.name,
            "classifier": self.classifier.name,
            "size": self.size,
            "bags": self.bags,
            **({"top": self.top} if self.top else {}),
            "impute": self.impute,
            "threshold": self.threshold,
        }


@dataclass(frozen=True)
class Settings:
    pipelines: tuple[Pipeline, ...] = ()
    protocol: str = "cv"
    folds: int = 10
    repeats: int = 5
    resamples: int = 200
    permutations: int = 0
    seed: int = 0
    max_gaps: float = 0.5
    each_block: bool = False
    favourite: str | None = None  # the pipeline that wins unless a rival is clearly better
    prevalence: float | None = None
    preset: str | None = None
    cost: dict[str, float] = field(default_factory=dict)

    def document(self) -> dict[str, Any]:
        """The settings as study.toml holds them."""
        plain = asdict(replace(self, pipelines=()))
        selectors = [pipeline.selector for pipeline in self.pipelines]
        classifiers = [pipeline.classifier for pipeline in self.pipelines]
        return {name: value for name, value in plain.items() if value not in (None, {}, ())} | {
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
        if heeds_costs("selectors", SELECTORS, each["selector"])
        or heeds_costs("classifiers", CLASSIFIERS, each["classifier"])
    ]


def not_extended(new: dict[str, Any], old: dict[str, Any]) -> Iterator[str]:
    """The settings by which one document's study would not compute all that the other's did."""
    for name in sorted(new.keys() | old.keys()):
        if name in ("repeats", "resamples", "permutations"):
            holds = new[name] >= old[name]
        elif name == "pipelines":
            holds = all(pipeline in new[name] for pipeline in old[name])
        elif name in ("selectors", "classifiers"):
            holds = all(new[name].get(method) == table for method, table in old[name].items())
        elif name == "cost":
            costs = [list(each.get(name, {}).items()) for each in (new, old)]
            holds = costs[0] == costs[1] or not priced_pipelines(old)
        else:
            holds = name in ("prevalence", "favourite", "preset") or new.get(name) == old.get(name)
        if not holds:
            yield name
