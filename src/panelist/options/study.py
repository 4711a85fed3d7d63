"""The options of a study. Those of the data are in `data.reading.options`."""

# ruff: noqa: RUF009
from collections.abc import Sequence
from dataclasses import MISSING, dataclass
from functools import partial
from typing import Annotated, Any, Literal

from msgspec import Meta

from panelist.data.reading.options import DATA_OPTIONS
from panelist.errors import InputError
from panelist.methods import CLASSIFIERS, SELECTORS
from panelist.options.declaration import (
    Amount,
    FromOne,
    FromTwo,
    FromZero,
    Option,
    Share,
    checked,
    converted,
    declared,
    option,
)

Name = Annotated[str, Meta(description="a pipeline's name")]
Limit = Annotated[float, Meta(ge=0, le=1, description="a number between 0 and 1")]
_study = partial(option, group="Study", commands=("run", "demo"))
_by_method = partial(_study, default=MISSING)
_design = partial(_study, fitting=False)  # decides which tasks there are, not what one gives
_extent = partial(_design, may="grow")
_free = partial(_design, may="change")
_running = partial(_free, group="Running")


def _entries(value: Any) -> Sequence[Any]:
    return value if isinstance(value, list | tuple) else [value]


def _methods(option: Option, value: Any) -> list[Any]:
    """Names (separated by commas) and estimators, as a flat list."""
    methods: list[Any] = []
    for entry in _entries(value):
        if isinstance(entry, str):
            methods += [word.strip() for word in entry.split(",") if word.strip()]
        elif hasattr(entry, "fit") and not isinstance(entry, type):
            methods.append(entry)
        else:
            raise option.refusal("a method's name or an estimator", entry)
    if not methods:
        raise option.refusal("at least one method's name", value)
    return methods


def _horizons(option: Option, value: Any) -> tuple[float, ...]:
    return tuple(map(STUDY_OPTIONS["horizon"].check, _entries(value)))


def _costs(option: Option, value: Any) -> dict[str, float]:
    pairs = (str(entry).rpartition("=")[::2] for entry in _entries(value))
    costs: dict[str, float] = {}
    for pattern, cost in value.items() if isinstance(value, dict) else pairs:
        costs.pop(pattern, None)  # a pattern that is given again takes the later place
        costs[pattern] = converted(cost, Amount)
        if not (pattern and costs[pattern]):
            raise option.refusal("NAME=NUMBER with a number above 0", f"{pattern}={cost}")
    return costs


def _tables(option: Option, value: Any) -> dict[str, dict[str, Any]]:
    if not isinstance(value, dict) or not all(isinstance(table, dict) for table in value.values()):
        name = option.name
        raise InputError(f"{name} must hold a table of parameters for each method: [{name}.rf].")
    return value


def _pipelines(option: Option, value: Any) -> list[dict[str, Any]]:
    is_list = isinstance(value, list | tuple) and len(value) > 0
    if not is_list or not all(isinstance(entry, dict) and "selector" in entry for entry in value):
        raise InputError("pipelines must be a list of tables, each with at least a selector.")
    name = Option("Name", "NAME", "The pipeline's name.", name="name", annotation=Name)
    return [checked(entry, ENTRY_OPTIONS | {"name": name}) for entry in value]


@dataclass(frozen=True)
class MethodOptions:
    selector: Sequence[Any] = _study(
        "Selectors",
        "A,B",
        f"Selectors to compare, among {', '.join(SELECTORS)}.",
        default_text="stagewise,cart,rf,svm,lasso",
        words=SELECTORS,
        parse=_methods,
    )
    classifier: Sequence[Any] = _study(
        "Classifiers",
        "A,B",
        f"Run every selector with each of these, among {', '.join(CLASSIFIERS)}.",
        default_text="each selector's own",
        words=CLASSIFIERS,
        parse=_methods,
    )


@dataclass(frozen=True, kw_only=True)
class PipelineOptions:
    """Each is an attribute of `Pipeline`, and can differ between the pipelines of a study."""

    size: FromOne | Literal["auto", "own", "loo"] = _by_method(
        "Panel size", "N|auto|own|loo", "Features in a panel.", default_text="auto, up to 20"
    )
    max_size: FromOne | None = _study("Most markers", "N", "No panel has more features than this.")
    ratios: bool = _study(
        "Panel of ratios",
        "",
        "Make a panel of log-ratios, which needs only its own columns.",
        False,
    )
    bags: FromZero = _by_method(
        "Bags",
        "N",
        "Resamples in the vote, or 0.",
        default_text="50 for cart, rf, svm and lasso if --selector names them, else 0",
    )
    top: FromOne | None = _study(
        "Votes of a bag", "N", "Features that each bag votes for.", default_text="1.2 × size"
    )
    impute: Literal["mean", "nearest", "low"] = _by_method(
        "Filling gaps",
        "mean|nearest|low",
        "How gaps are filled.",
        default_text="by assay, selector and protocol",
    )
    threshold: Share | Literal["prevalence", "own"] = _by_method(
        "Threshold",
        "P|prevalence|own",
        "Where a sample is called positive.",
        default_text="by protocol",
    )


@dataclass(frozen=True, kw_only=True)
class StudyOptions:
    """Each is an attribute of `Settings`."""

    protocol: Literal["cv", "bootstrap", "loo"] = _design(
        "Validation", "cv|bootstrap|loo", "How to validate.", "cv"
    )
    folds: FromTwo = _design("Folds", "K", "Folds of cross-validation, for cv and loo.", 10)
    repeats: FromOne = _extent(
        "Repeats",
        "R",
        "Repeats of cross-validation, for cv and loo.",
        5,
        "5, or 1 from 2,000 samples",
    )
    resamples: FromTwo = _extent("Resamples", "N", "Outer resamples of the bootstrap.", 200)
    permutations: FromZero = _extent(
        "Permutations", "N", "Get a p-value from up to N searches on shuffled outcomes.", 0
    )
    seed: FromZero = _study("Seed", "N", "Seed of every random draw.", 0)
    max_gaps: Limit = _study(
        "Most gaps allowed", "SHARE", "Drop features, then training samples, with more gaps.", 0.5
    )
    each_block: bool = _design(
        "Each block alone too", "", "Also study genotypes and the other features alone.", False
    )
    favourite: Name | None = _free(
        "Favourite", "NAME", "The pipeline that wins unless a rival is clearly better.", commands=()
    )
    prevalence: Share | None = _free(
        "Prevalence",
        "SHARE",
        "Share of positives where the model will be used, for probabilities and predictive values.",
        default_text="the data's",
        commands=("run", "demo", "predict"),
    )
    specificity: Share | None = _study(
        "Specificity to reach",
        "P",
        "Put the threshold where this share of controls is cleared.",
        commands=("run", "demo", "recalibrate"),
    )
    sensitivity: Share | None = _study(
        "Sensitivity to reach",
        "P",
        "Put the threshold where this share of cases is found.",
        commands=("run", "demo", "recalibrate"),
    )
    # Once the settings are resolved, `horizon` is the first and `other_horizons` has the rest.
    horizon: Amount | None = _study(
        "Time of the risks",
        "NUMBER",
        "Survival: the time by which risks are given, in the unit of the follow-up times, such as "
        "60 for five years in months. Of several, the first sets the risk groups.",
        default_text="the median time of the events",
        commands=("run", "demo", "predict"),
        repeats=True,
    )
    other_horizons: Sequence[float] = _study(
        "Further times of the risks",
        "NUMBER",
        "The horizons after the first.",
        (),
        commands=(),
        parse=_horizons,
    )
    outcome_scale: Literal["log", "plain"] | None = _study(
        "Scale of the outcome",
        "log|plain",
        "A continuous outcome: fit and judge its logarithm, or the values as they are.",
        default_text="plain; asked if it is skewed",
    )
    preset: Literal["double-bootstrap", "rls-comparison"] | None = _free(
        "A paper's study", "NAME", "A paper's study: double-bootstrap or rls-comparison."
    )
    cost: dict[str, float] = _study(
        "Costs",
        "GLOB=NUMBER",
        "A feature's cost, for stagewise, rls and cpl.",
        {},
        "1",
        parse=_costs,
    )
    budget: Amount | None = _study("Budget", "NUMBER", "The most that a panel may cost in all.")
    force: Sequence[str] = _study(
        "Markers that must be in", "GLOB", "In every panel, and counted in its size.", ()
    )
    panel: Sequence[str] = _study(
        "Your own panel", "A,B,C", "No search: validate these markers, refitted in the folds.", ()
    )


@dataclass(frozen=True)
class TableOptions:
    """No command takes these: they need a configuration file or Python."""

    pipelines: Any = option("Pipelines", "", "The pipelines, one by one.", parse=_pipelines)
    selectors: Any = option("Selectors' parameters", "", "A table for each.", parse=_tables)
    classifiers: Any = option("Classifiers' parameters", "", "A table for each.", parse=_tables)


@dataclass(frozen=True)
class RunningOptions:
    """Keywords of `panelist.run` that no configuration file holds."""

    config: Any = _running(
        "Configuration", "FILE.toml", "Options and method parameters, as in study.toml."
    )
    jobs: FromOne | None = _running(
        "Threads", "N", "Threads to use.", default_text="all allowed cores"
    )
    scheduler: Any = _running("Dask scheduler", "ADDRESS", "Run on this Dask scheduler.")
    overwrite: bool = _running("Replace", "", "Replace a different study in the folder.", False)


PIPELINE_OPTIONS, STUDY_OPTIONS = declared(PipelineOptions), declared(StudyOptions)
ENTRY_OPTIONS = declared(MethodOptions) | PIPELINE_OPTIONS  # of an entry in `pipelines`
SETTING_OPTIONS = ENTRY_OPTIONS | STUDY_OPTIONS | declared(TableOptions)
OPTIONS = DATA_OPTIONS | SETTING_OPTIONS | declared(RunningOptions)
