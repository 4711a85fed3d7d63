"""What results and predictions need of a kind of outcome, in its `study.py`."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar

import numpy as np
import pandas as pd
from msgspec import Struct
from msgspec.structs import asdict

from panelist.arrays import Array, Floats, Ints
from panelist.data.dataset import Columns, Dataset
from panelist.data.preparation.splits import LEAST_GROUPS_A_CLASS
from panelist.errors import InputError
from panelist.kinds import part
from panelist.outcomes.base import Calibrator, Metric, Outcome
from panelist.outcomes.cohorts import metric_of
from panelist.study.results.schema.base import Open, typed
from panelist.study.results.schema.details import Details, PipelineDetails
from panelist.study.results.schema.markers import Misclassified
from panelist.study.results.schema.measures import Measured
from panelist.study.results.schema.result import Data, Summary
from panelist.validation.intervals import Interval
from panelist.validation.measures.calibration import worst_bin
from panelist.validation.measures.shares import Predictions
from panelist.validation.questions.associations.sampling import Sampling

if TYPE_CHECKING:  # scoring new samples loads no method, and these do
    from panelist.study.config.settings import Settings
    from panelist.study.evaluation.scores import ResampleScores
    from panelist.study.model.model import FinalModel

Target = TypeVar("Target", bound=Outcome)
FEW_SAMPLES = 20  # of a class, or events
LEAST_SAMPLES = 10
NO_BAND = -1


@dataclass(frozen=True, eq=False)
class Predicted(Generic[Target]):
    """Predictions of a cohort's samples. An external cohort is a single resample."""

    outcome: Target  # (samples,)
    groups: Ints  # (samples,)
    row: Ints  # (predictions,), as are the next three
    resample: Ints
    scores: Floats
    calibrated: dict[str, Array]
    performance: Interval
    prevalence: float | None
    horizon: float | None
    is_external: bool = False
    luck: float = 0.0  # what the performance was lowered by, for having been chosen
    is_aimed: bool = False  # whether a study's thresholds were set for a target

    @property
    def whose(self) -> Predictions:
        if self.is_external:
            return Predictions.of_cohort(self.groups)
        return Predictions.of_study(self.row, self.groups)


class Findings(NamedTuple):
    measures: Any  # for result.json
    curves: Any  # for details.json; None where the kind has none


class Kind(ABC, Generic[Target]):
    metric: ClassVar[type[Metric]]
    calibrator: ClassVar[type[Calibrator]]
    measures: ClassVar[type[Measured]]
    details: ClassVar[type[PipelineDetails]]
    parts: ClassVar[dict[str, type]]  # the dataclasses in its saved models, by their names there
    answer: ClassVar[str]  # what a judged sample gets
    text_columns: ClassVar[tuple[str, ...]] = ()  # among `answers` and `truth`
    rates: ClassVar[tuple[str, ...]] = ()  # the measures that each cohort should be able to trust
    if_rates_differ: ClassVar[str] = "The threshold"  # is what does not travel
    has_audit: ClassVar[bool] = False  # of its `optimistic` figures, on shuffled outcomes
    lacking: ClassVar[str]  # what samples fail to do that cannot validate a model
    near_perfect: ClassVar[float] = 0.99
    too_good: ClassVar[str]
    no_effect: ClassVar[float] = 0.0  # among the associations
    # How far a cohort's markers may lie beyond those of any band, in the bands' own difference.
    overreach: ClassVar[float] = 0.0

    def require_enough(self, dataset: Dataset, settings: "Settings") -> None:
        """Raise InputError, with the remedy, if the cohort is too small for this study."""
        if len(dataset.samples) < LEAST_SAMPLES or len(dataset.group_names) < LEAST_GROUPS_A_CLASS:
            raise InputError(
                f"A study needs at least {LEAST_SAMPLES} samples in {LEAST_GROUPS_A_CLASS} groups. "
                "Add samples, or use a finer --group."
            )

    @abstractmethod
    def measure(self, predicted: Predicted[Target]) -> Findings: ...

    @abstractmethod
    def answers(self, scores: Floats, calibrated: dict[str, Array], labels: Sequence[str]) -> Open:
        """The columns of predictions, by name. NaN in `calibrated` gives an empty cell."""

    def score_shape(self, labels: Sequence[str]) -> tuple[int, ...]:
        """Of one sample's scores."""
        return ()

    def raw_scores(self, scores: Floats, labels: Sequence[str]) -> Open:
        """The columns from which predictions.csv gives the verdict again."""
        return {"score": scores}

    @abstractmethod
    def truth(self, outcome: Target) -> Open:
        """The columns of outcomes, by name."""

    @abstractmethod
    def standing(self, calibrator: Any, scores: Floats) -> Floats:
        """Predictions on a scale like a probability's, where a change of 0.1 matters."""

    @abstractmethod
    def bands(self, outcome: Target, horizon: float | None) -> Ints:
        """Codes from 0, or NO_BAND, by which markers are described."""

    def band_labels(self, outcome: Target, name: str, horizon: float | None) -> list[str]:
        """Empty where the bands are the classes."""
        return []

    def on_scale(self, outcome: Target, name: str, scale: str | None) -> Target:
        """As the study fits and judges it."""
        if scale:
            raise InputError("--outcome-scale has no effect: it needs a continuous outcome.")
        return outcome

    def events(self, outcome: Target, horizon: float | None) -> Any:
        """What a model recalls of how the outcome was recorded, for reading a new cohort's."""
        return None

    def prevalence(self, outcome: Target) -> float | None:
        return None

    def at_prevalence(self, calibrator: Any, old: float | None, new: float) -> Calibrator:
        """The calibrator for people among whom the outcome is as common as `new`."""
        raise InputError("--prevalence has no effect: it needs an outcome of two classes.")

    @abstractmethod
    def introduction(self, outcome: Target) -> str:
        """How the outcome was understood, in a few words."""

    @abstractmethod
    def scarcity(self, data: Data) -> str | None:
        """What the cohort has too few of, if anything."""

    def shortfalls(self, measures: Any, curves: Any, known: int) -> list[str]:
        """Where a usable panel fails all the same, a sentence each.

        `known` counts the samples, and one that is censored before the horizon as a half.
        """
        return []

    def can_validate(self, outcome: Target) -> bool:
        return outcome.varies

    def validation_notes(self, predicted: Predicted[Target]) -> list[str]:
        return []

    def is_uncalibrated(self, calibrator: Any) -> bool:
        return not calibrator.slope

    def auc(self, performance: Interval | None) -> Interval | None:
        """The documents' `auc`, which only two classes have."""
        return None

    def unadjusted(self, columns: Columns, outcome: Target, sampling: Sampling) -> Open:
        """Further fields of a pipeline's details, from its covariates and panel."""
        return {}

    def drawings(self, model: "FinalModel | None", sequence: Open | None) -> Open:
        """Further fields of a pipeline's details, from its model and its selector's sequence."""
        return {}

    def misclassified(self, dataset: Dataset, row: Ints, calibrated: Open) -> list[Misclassified]:
        """Samples that a pipeline gets wrong nearly whenever they are held out."""
        return []

    def optimistic(
        self, final: "ResampleScores", fits: list["ResampleScores"], protocol: str
    ) -> Open:
        """The fields of `Optimistic`, which are scored on rows that shaped the model."""
        rows = np.arange(len(outcome := final.resample.outcome))
        return {"apparent_performance": metric_of(outcome, rows).value(final.scores, rows)}


def miscalibration(what: str, bins: list[tuple[float, float, float]], known: int) -> list[str]:
    if not (worst := worst_bin(bins, known)):
        return []
    return [
        f"The {what} are poorly calibrated: where {worst[0]:.0%} is predicted, {worst[1]:.0%} is "
        "observed. Rely on the order of the samples more than on their numbers."
    ]


def estimates(found: Struct) -> Open:
    return {name: {"estimate": value} for name, value in asdict(found).items()}


def with_limits(figures: Open, **intervals: Interval | None) -> Open:
    """The `estimates`, each with its `low` and `high`."""
    for name, interval in intervals.items():
        if interval and (estimate := figures[name]["estimate"]) is not None:
            limits = {"low": min(interval.low, estimate), "high": max(interval.high, estimate)}
            figures = figures | {name: figures[name] | limits}
    return figures


def texts(choices: Sequence[str], codes: Array) -> pd.Series:
    places = np.nan_to_num(codes.astype(np.float64), nan=-1).astype(np.int64)
    return pd.Series(pd.array(list(choices), "str").take(places, allow_fill=True))


def kind_named(name: str) -> Kind:
    return part(name, "study")


def summary_of(document: Open) -> Summary:
    """From result.json."""
    kind = kind_named(document["verdict"]["kind"])
    return typed(document, Summary[kind.measures, kind.calibrator])  # type: ignore[name-defined]


def details_of(document: Open, summary: Summary) -> Details:
    """From details.json."""
    kind = kind_named(summary.verdict.kind)
    return typed(document, Details[kind.details])  # type: ignore[name-defined]
