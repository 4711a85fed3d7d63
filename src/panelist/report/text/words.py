"""The phrases that a kind of outcome supplies to sentences that all kinds share."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

import pandas as pd

from panelist.outcomes.auc import Concordance
from panelist.report.text import wording
from panelist.study.results.schema.base import Open
from panelist.study.results.schema.markers import ColumnByClass
from panelist.study.results.schema.measures import Census
from panelist.study.results.schema.result import Data, PipelineEntry
from panelist.validation.intervals import Interval

Measures = TypeVar("Measures")
NO_DIRECTION = "no clear direction"


class Measure(NamedTuple):
    key: str
    name: str
    value: float | None
    show: Callable[[float], str]
    meaning: str = ""

    @property
    def shown(self) -> str:
        return "–" if self.value is None else self.show(self.value)


def measures_from(
    found: Any, rows: dict[str, tuple[str, Callable[[float], str], str]]
) -> list[Measure]:
    """Each row has a field's name for readers, its way to be shown, and its meaning."""
    return [
        Measure(key, name, getattr(found, key).estimate, show, meaning)
        for key, (name, show, meaning) in rows.items()
    ]


class Answer(NamedTuple):
    """A column of the table of new samples."""

    key: str
    heading: str
    show: Callable[[Any], str] = str
    is_share: bool = False


class Flattering(NamedTuple):
    """A figure from samples that helped to build the model."""

    key: str  # in the names of columns, and of its field
    heading: str
    legend: str = ""  # the rest are for the one that a study puts first
    is_error: bool = False
    in_terminal: str = ""
    in_methods: str = ""

    def of(self, entry: PipelineEntry) -> float | None:
        return getattr(entry.optimistic, self.key)

    def audited(self, entry: PipelineEntry) -> float | None:
        return getattr(entry.audit, self.key) if entry.audit else None


@dataclass(frozen=True)
class Words(ABC, Generic[Measures]):
    metric: ClassVar[str]
    a_metric: ClassVar[str]  # with its article
    plural: ClassVar[str] = "figures"
    key: ClassVar[str] = "performance"  # of the metric's columns
    chance: ClassVar[float] = Concordance.chance
    at_chance: ClassVar[str] = "guessing"
    useful: ClassVar[float] = Concordance.useful
    if_weak: ClassVar[str]
    more_samples: ClassVar[str] = "More samples"
    model: ClassVar[str] = "model"  # what stands on a panel
    models_by: ClassVar[str] = "predicts"
    answer: ClassVar[str] = "call"
    calibrated: ClassVar[str]  # the measures that need a calibration
    by_band: ClassVar[str] = "class"
    unbanded: ClassVar[str] = ""  # why a sample may be in no band
    limiting: ClassVar[tuple[str, str] | None] = ("smallest_class", "In the smallest class")
    not_by_cohort: ClassVar[tuple[str, ...]] = ()  # measures that the table of cohorts leaves out
    repeats_rates: ClassVar[bool] = False  # whether `in_practice` only spells out `rates`
    marker_test: ClassVar[str] = "a moderated t-test (Smyth 2004)"
    marker_metric: ClassVar[str] = "AUC"
    marker_ratio: ClassVar[str] = ""  # the name of a marker's effect, if that is a ratio
    works: ClassVar[dict[str, str]] = {}  # that only this kind cites
    other_intervals: ClassVar[str] = (  # for the methods text
        "Intervals for shares of calls are Wilson's and those for predictive values rest on "
        "Jeffreys' prior; those for the Brier score and calibration come from"
    )
    estimation: ClassVar[str]  # of the metric and its interval, for the methods; may say {standing}

    outcome: str
    labels: list[str]
    prefix: str  # for a label that says nothing alone
    horizon: float | None
    is_optimistic: bool = False  # then no figure may be called held out
    has_cohorts: bool = False  # within which the metric compares

    @property
    def standing(self) -> str:
        """Of the study's figures."""
        return "Optimistic" if self.is_optimistic else "Held-out"

    @property
    def held_out_metric(self) -> str:
        return f"{self.standing.lower()} {self.metric}"

    @property
    def held_out(self) -> str:
        """What sets the resamples' figures apart from the apparent ones."""
        return "Resampled" if self.is_optimistic else "Held out"

    @property
    def where(self) -> str:
        return "in resampling (optimistic)" if self.is_optimistic else "on held-out samples"

    @property
    def classes(self) -> list[str]:
        """By their codes, as sentences name them."""
        return wording.class_names(self.labels, self.prefix)

    @property
    def class_keys(self) -> list[str]:
        """The names of columns that describe each class."""
        return self.labels

    @property
    def count_keys(self) -> list[str]:
        return [f"samples_{label}" for label in self.labels]

    @property
    def heading(self) -> str:
        return self.metric[0].upper() + self.metric[1:]

    @property
    def the_metric(self) -> str:
        return self.metric if "'s" in self.metric else f"the {self.metric}"

    def limits(self, figure: Interval) -> str:
        return wording.limits(figure, self.chance)

    def interval(self, figure: Interval) -> str:
        return wording.interval(figure, self.chance)

    def class_sizes(self, cohort: Census, whole: bool = True) -> list[str]:
        """Such as "242 Control" and "91 Impaired"."""
        counts = [(cohort.classes or {})[label] for label in self.labels]
        return wording.class_sizes(counts, wording.class_names(self.labels, self.prefix, whole))

    @abstractmethod
    def aim(self) -> tuple[str, str, str]:
        """What the panel is for: a verb, its -ing form and its object."""

    def achieved(self, measures: Measures) -> tuple[str, str, str]:
        """As much of the aim as a usable panel has met."""
        return self.aim()

    @abstractmethod
    def make_up(self, data: Data) -> str:
        """The study's outcomes in brief."""

    def analysed(self, data: Data) -> str:
        """The same, for the methods text."""
        return self.make_up(data)

    @abstractmethod
    def definition(self, data: Data) -> str:
        """The outcome's columns."""

    def samples(self, cohort: Census) -> str:
        return f"{cohort.samples:,} samples"

    @abstractmethod
    def meaning(self, performance: Interval) -> str: ...

    @abstractmethod
    def in_practice(self, measures: Measures) -> str: ...

    @abstractmethod
    def measures(self, measures: Measures) -> list[Measure]:
        """All, with the two for the first screen first."""

    def rates(self, measures: Measures) -> list[Measure]:
        return self.measures(measures)[:2]

    def compared(self, measures: Measures) -> list[Measure]:
        """Those that stand beside the metric where pipelines are compared."""
        return self.rates(measures)

    def foremost(self, measures: Measures) -> Measure:
        """The one for which a terminal has room."""
        return self.measures(measures)[0]

    def in_brief(self, measures: Measures) -> str:
        return ", ".join(f"{each.name} {each.shown}" for each in self.measures(measures)[:3])

    @abstractmethod
    def rule(self, threshold: float | None) -> str:
        """How a score becomes a prediction."""

    @abstractmethod
    def calibration(self, settings: Open) -> str:
        """The same, for the methods text."""

    def target(self, settings: Open, measures: Measures) -> str:
        """What came of an aim that the user set for the calls."""
        return ""

    def flattering(self, protocol: str) -> Flattering:
        return Flattering("apparent_performance", "Apparent", f"apparent {self.metric}")

    def in_grid(self, entries: list[PipelineEntry]) -> dict[str, list]:
        """More columns for the table of selectors by models."""
        return {}

    @property
    @abstractmethod
    def direction_heading(self) -> str: ...

    @property
    def where_higher(self) -> str:
        """Of a marker whose own metric is above 0.5."""
        return self.direction_heading[0].lower() + self.direction_heading[1:]

    def direction(self, marker: ColumnByClass) -> str:
        """How the last class or band differs in this marker, taken alone."""
        if marker.level_of_positives is not None:
            return f"more often {marker.level_of_positives}"
        return marker.direction if isinstance(marker.direction, str) else NO_DIRECTION

    @abstractmethod
    def answers(self, threshold: float | None) -> list[Answer]: ...

    @property
    def truth(self) -> list[Answer]:
        return [Answer("outcome", "Outcome")]

    def about_answers(self, threshold: float | None) -> str:
        return self.rule(threshold)

    def tally(self, judged: pd.DataFrame) -> str:
        """The predictions of new samples in brief."""
        called = [int((judged["predicted"] == label).sum()) for label in self.labels]
        return ", ".join(
            self.in_order(
                [f"{n:,} called {name}" for n, name in zip(called, self.classes, strict=True)]
            )
        )

    def in_order(self, by_code: list[Any]) -> list[Any]:
        return by_code
