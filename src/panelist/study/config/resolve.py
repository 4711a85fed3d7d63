"""From checked options to settings: methods by name, and every default filled in."""

from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

import numpy as np

from panelist.data.dataset import Dataset
from panelist.data.meaning.detectors.assays import INTENSITY
from panelist.errors import InputError, suggestion
from panelist.kinds import DEFAULT, KINDS
from panelist.methods import Traits, available, load
from panelist.models.kind import kind_named
from panelist.options.study import ENTRY_OPTIONS, PIPELINE_OPTIONS, STUDY_OPTIONS
from panelist.selectors.bagged import Bagged
from panelist.selectors.outside import as_selector
from panelist.study.config.for_the_outcome import for_the_outcome
from panelist.study.config.named_markers import for_a_given_panel, with_named_markers
from panelist.study.config.settings import Method, Pipeline, Settings

# Picking the best of several pipelines loses to one good pipeline, so the first is the favourite.
FAVOURITE = "stagewise"
# The lasso's path gives a model of each size, at a tenth of the cost of cross-validating it.
RIVALS_PARAMETERS = {"lasso": {"tuning": "size"}}
MANY_SAMPLES = 2_000  # from here, another repeat of cross-validation changes nothing
TOO_MANY_TO_PAIR = 5_000
TREE_ROWS, TALL_TREES = 1_000, 200  # the rival forest of a large cohort
# The study sets these itself.
NOT_PARAMETERS = frozenset({"size", "random_state", "n_jobs", "feature_costs"})


def resolve(options: dict[str, Any], data: Dataset | None = None) -> Settings:
    """Without `data`, the defaults are those of two classes and plain values."""
    settings = Settings(**{name: options[name] for name in STUDY_OPTIONS.keys() & options.keys()})
    if settings.panel:
        options = for_a_given_panel(options, FAVOURITE)
    elif options.get("ratios") and "pipelines" not in options:
        options = {"selector": [FAVOURITE]} | options
    kind = data.target.kind if data else None
    settings = for_the_outcome(settings, options, data.target) if data else settings
    is_default = not options.keys() & {"pipelines", "selector"}
    samples, tables = len(data.samples) if data else 0, options.get("selectors", {})
    if is_default and not options.get("bags"):
        tables = tables | {
            name: own | tables.get(name, {}) for name, own in RIVALS_PARAMETERS.items()
        }
    models = options.get("classifiers", {})
    if is_default and samples > TREE_ROWS:
        rows = {"sample_size": max(TREE_ROWS, samples // 8)}
        tables = tables | {"rf": rows | tables.get("rf", {})}
        models = models | {"rf": rows | {"trees": TALL_TREES} | models.get("rf", {})}
    if samples >= MANY_SAMPLES and "repeats" not in options:
        settings = replace(settings, repeats=1)
    selectors = _Catalogue("selector", kind, tables)
    classifiers = _Catalogue("classifier", kind, models)
    common = {name: options[name] for name in ENTRY_OPTIONS.keys() & options.keys()}
    if data and any(assay.holds == INTENSITY for assay in data.assays):
        common.setdefault("impute", "low")
    pipelines: list[Pipeline] = []
    entries = options.get("pipelines", [{}])
    if is_default:
        rivals = [
            name
            for name in kind_named(kind or DEFAULT).rivals
            if samples <= TOO_MANY_TO_PAIR or not selectors.method(name).traits.compares_all_samples
        ]
        entries = [{"selector": [FAVOURITE], "bags": 0}, {"selector": rivals}]
        common.setdefault("bags", 0)
    for listed in entries:
        entry = common | listed
        for given in entry["selector"]:
            given, implied = _unwrapped(given)
            selector = selectors.method(given)
            # Only a linear model gives the members of a ratio weights that sum to zero.
            traits = Traits("ratios") if entry.get("ratios") else selector.traits
            usual = traits.default_classifier(kind or DEFAULT)
            for classifier in map(classifiers.method, entry.get("classifier", [usual])):
                pipeline = _pipeline(selector, classifier, implied | entry, settings.protocol)
                if all(replace(other, name=pipeline.name) != pipeline for other in pipelines):
                    name = _unused(pipeline.name, [other.name for other in pipelines])
                    pipelines.append(replace(pipeline, name=name))
    names = [pipeline.name for pipeline in pipelines]
    if (is_default and "classifier" not in options) or (settings.panel and len(names) == 1):
        settings = replace(settings, favourite=settings.favourite or names[0])
    if settings.favourite not in (None, *names):
        raise InputError(f"favourite must be one of the pipelines: {', '.join(names)}.")
    settings = replace(settings, pipelines=tuple(pipelines))
    return with_named_markers(settings, data) if data else settings


def _unwrapped(selector: Any) -> tuple[Any, dict[str, Any]]:
    """A selector without its vote, and the options that an estimator's own settings imply."""
    if isinstance(selector, str):
        return selector, {}
    implied = {"size": as_selector(selector).size or "own", "bags": 0}
    if isinstance(selector, Bagged):
        return selector.selector, implied | {"bags": selector.bags, "top": selector.top}
    return selector, implied


def _pipeline(
    selector: Method, classifier: Method, options: dict[str, Any], protocol: str
) -> Pipeline:
    has_stop_rule = selector.traits.has_stop_rule
    size = options.get("size", "own" if protocol == "loo" and has_stop_rule else "auto")
    bags = options.get("bags", selector.traits.bags)
    if not selector.traits.selects:
        size, bags = "own", 0
    if size == "own" and not has_stop_rule:
        raise InputError(
            f"The selector {selector.name!r} has no stop rule of its own. Give --size N or auto."
        )
    if isinstance(size, int) and size > options.get("max_size", size):
        raise InputError(f"--size {size} is above --max-size. Leave one of them out.")
    if options.get("ratios") and size in (1, "loo"):
        raise InputError("A ratio takes at least two markers. Give --size auto, or 2 or more.")
    if size == "loo" and bags:
        raise InputError("--size loo searches one ranking, so it needs --bags 0.")
    own_boundary = protocol != "cv" or classifier.traits.has_own_boundary
    values: dict[str, Any] = {
        "impute": "nearest" if protocol == "loo" else selector.traits.imputes,
        "threshold": "own" if own_boundary else "prevalence",
        **{name: options[name] for name in PIPELINE_OPTIONS.keys() & options.keys()},
    } | {"size": size, "bags": bags, "top": options.get("top") if bags else None}
    name = options.get("name", f"{selector.name}+{classifier.name}")
    return Pipeline(name, selector, classifier, **values)


def _unused(name: str, taken: list[str]) -> str:
    variants = (f"{name}-{number}" for number in count(2))
    return name if name not in taken else next(each for each in variants if each not in taken)


def _parameters(estimator: Any) -> dict[str, Any]:
    return {
        name: value.item() if isinstance(value, np.generic) else value
        for name, value in estimator.get_params(deep=False).items()
        if name not in NOT_PARAMETERS
    }


@dataclass
class _Catalogue:
    """The selectors or the classifiers of one study."""

    role: str
    outcome: str | None  # its kind, once the data is read
    tables: dict[str, dict[str, Any]]  # the user's parameters, by method
    from_estimators: list[Method] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.known: dict[str, str] = {}
        for kind in reversed(KINDS):
            self.known |= available(self.role, kind)
        self.built_ins = available(self.role, self.outcome) if self.outcome else self.known
        # A mistake in the parameters of a method that is not run is still a mistake.
        for name in self.tables:
            self._named(name)

    def method(self, given: Any) -> Method:
        return self._named(given) if isinstance(given, str) else self._of_estimator(given)

    def _named(self, name: str) -> Method:
        table = dict(self.tables.get(name, {}))
        if "estimator" in table:
            raise InputError(f"{name} is not built in, so that study repeats from Python only.")
        own = str(table.pop("method", name))
        if self.outcome and own in self.known.keys() - self.built_ins.keys():
            raise InputError(
                f"The {self.role} {own!r} does not take {kind_named(self.outcome).words}. "
                f"Those that do are {', '.join(self.built_ins)}."
            )
        if own not in self.built_ins:
            raise InputError(
                f"There is no {self.role} {own!r}.{suggestion(own, self.built_ins)} "
                f"The {self.role}s are {', '.join(self.built_ins)}."
            )
        defaults = _parameters(load(self.built_ins[own])())
        for parameter in table.keys() - defaults.keys():
            raise InputError(
                f"The {self.role} {own!r} has no parameter {parameter!r}."
                f"{suggestion(parameter, defaults)} It has {', '.join(defaults) or 'none'}."
            )
        return Method(name, own, self.built_ins[own], defaults | table)

    def _of_estimator(self, estimator: Any) -> Method:
        if self.role == "selector" and not hasattr(estimator, "get_support"):
            raise InputError(f"{type(estimator).__name__} is no selector: it has no get_support.")
        if getattr(estimator, "feature_costs", None) is not None:
            raise InputError("In a study, give costs by the features' names: cost={'CRP': 5}.")
        method = Method(type(estimator).__name__, None, estimator=estimator)
        for own, location in self.built_ins.items():
            if location.endswith(f":{method.name}") and type(estimator) is load(location):
                method = Method(own, own, location, _parameters(estimator))
                if method == self._named(own):
                    return method
        for known in self.from_estimators:
            if replace(known, name=method.name) == method:
                return known
        taken = [*self.built_ins, *self.tables, *(known.name for known in self.from_estimators)]
        self.from_estimators.append(replace(method, name=_unused(method.name, taken)))
        return self.from_estimators[-1]
