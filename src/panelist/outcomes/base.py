"""What a kind of outcome supplies. Splitting, fitting and the verdict know no more than this."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar, NamedTuple, Self, TypeVar

import numpy as np

from panelist.arrays import Array, Bools, Floats, Ints


def few_of(count: int) -> int:
    """How many of so many rows may be strays, rather than a part of the population."""
    return min(max(count // 8, 1), 5)


@dataclass(frozen=True)
class Tolerance:
    """How far out a marker's value may lie. A metric of ranks bears more than one of squares."""

    gap: float = 5.0  # between a stray and the other values, in their range
    extrapolates: bool = True  # beyond the training values of a column without strays


class Order(NamedTuple):
    """Rows as times, of which the earlier should have the higher score."""

    time: Floats
    event: Array  # 0 where a row is only known to come later than its time
    entry: Floats | None = None  # a row is compared only with the events after this

    def take(self, rows: Array) -> "Order":
        return Order(*(None if each is None else each[rows] for each in self))  # type: ignore[arg-type]


class Shortage(NamedTuple):
    """The words for rows that are too few, or too alike."""

    uniform: str  # what they have if the outcome does not vary
    subjects: str  # completes "fewer than 5 ..."
    to_split: str  # why they cannot be both learnt and held out, and the remedy


@dataclass(frozen=True, eq=False)
class Outcome(ABC):
    """The outcomes of some rows. Every array among its fields has an entry for each row."""

    kind: ClassVar[str]
    shortage: ClassVar[Shortage]
    tolerance: ClassVar[Tolerance] = Tolerance()
    is_ranked: ClassVar[bool] = True  # its metric asks only for the order of the scores

    # Codes of the sites or studies, within which alone these outcomes are compared.
    cohorts: Ints | None = field(default=None, kw_only=True)

    @property
    def cohort_codes(self) -> Ints:
        """All 0 without cohorts."""
        return np.zeros(len(self), np.int64) if self.cohorts is None else self.cohorts

    @property
    def matched_sets(self) -> Ints | None:
        """Codes of the sets within which alone rows are compared. No split divides a set."""
        return None

    @property
    def arrays(self) -> dict[str, Array]:
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        return {name: value for name, value in values.items() if isinstance(value, np.ndarray)}

    def __len__(self) -> int:
        return len(next(iter(self.arrays.values())))

    def take(self, rows: Array) -> Self:
        return replace(self, **{name: each[rows] for name, each in self.arrays.items()})

    @property
    def levels(self) -> Ints:
        """Codes that are equal where the outcomes are."""
        return np.unique([*self.arrays.values()], axis=1, return_inverse=True)[1].ravel()

    @property
    @abstractmethod
    def strata(self) -> Ints:
        """Codes from 0 of the sorts of row that every fold should get a share of."""

    @property
    def bands(self) -> Ints:
        """Like `strata`, but spread only as far as they go: a small one costs no fold."""
        return self.strata

    @property
    def most_folds(self) -> int:
        return len(self)

    @property
    def class_sizes(self) -> dict[str, int]:
        """By label, in the order of their codes; empty if it has no classes."""
        return {}

    @property
    def varies(self) -> bool:
        """Whether a model can be judged on these rows."""
        return self.can_fit(np.ones(len(self)))

    @property
    @abstractmethod
    def orders(self) -> list[Order]:
        """For each response, times whose Harrell's C is its AUC or its concordance."""

    @property
    def parts(self) -> Sequence["Outcome"]:
        """What each gets a model of its own on the panel, and so a score of its own."""
        return [self]

    def summary(self) -> dict[str, Any]:
        """Its own entries in `Dataset.summary`."""
        return {}

    def extremes(self, groups: Ints) -> Bools:
        """The few rows that would outweigh all the others in the metric."""
        return np.zeros(len(self), bool)

    def is_ruled_by_few(self, groups: Ints) -> bool:
        """Whether the `extremes` hold most of the variance."""
        response = self.response(np.ones(len(self)))
        return bool(response[:, ~self.extremes(groups)].var() < response.var() / 2)

    @abstractmethod
    def can_fit(self, weights: Array) -> bool:
        """Whether the rows of positive weight vary enough to train on, or to be scored on."""

    @abstractmethod
    def response(self, weights: Array) -> Floats:
        """(responses, rows) The numbers that a least-squares method follows."""

    def blank_scores(self, weights: Array, count: int) -> Floats:
        """The equal scores, for `count` rows, of a model that knows only the training outcomes."""
        return np.zeros(count)

    @abstractmethod
    def metric(self, groups: Ints) -> "Metric":
        """The verdict's measure of performance, in a cohort with these outcomes and groups."""

    @property
    @abstractmethod
    def calibrator(self) -> type["Calibrator"]: ...


Kind = TypeVar("Kind", bound=Outcome)


def of_kind(outcome: Outcome, kind: type[Kind]) -> Kind:
    """For the code that has a meaning for one kind alone."""
    if not isinstance(outcome, kind):
        raise TypeError(f"This needs a {kind.kind} outcome, not a {outcome.kind} one.")
    return outcome


@dataclass(frozen=True, eq=False)
class Tally:
    """What a metric makes of a table of held-out scores."""

    values: Floats  # (configurations, resamples)
    influence: Floats  # (configurations, groups) on the mean value; its squares sum to a variance
    weights: Floats | None = None  # (resamples,) in the mean value, unless they are equal


class Metric(ABC):
    """A measure of performance in one cohort. Higher is better."""

    name: ClassVar[str]
    chance: ClassVar[float]
    useful: ClassVar[float]  # a panel below this is weak
    least: ClassVar[float]  # may be −∞
    most: ClassVar[float]

    @abstractmethod
    def value(self, scores: Floats, rows: Ints) -> float:
        """Of one model's `scores` for these held-out rows. Combine resamples with `pooled`."""

    def weight(self, rows: Ints) -> float:
        """What the value for these held-out rows counts for among the resamples."""
        return 1.0

    def apart_from_level(self) -> "Metric":
        """This measure, blind to an error that all scores share. One of ranks is so already."""
        return self

    def pooled(self, values: Floats, held_out: Sequence[Ints]) -> Floats:
        """`HeldOut.means` from `values` (resamples, configurations) and each resample's rows."""
        return np.average(values, axis=0, weights=[self.weight(rows) for rows in held_out])

    @abstractmethod
    def tally(self, scores: Floats, row: Ints, resample: Ints) -> Tally:
        """Of `scores` (configurations, predictions), with the models taken as fixed."""

    @property
    @abstractmethod
    def units(self) -> int:
        """The number of groups that limits what the cohort can show."""

    @property
    def subjects(self) -> int:
        """The groups that a reader would count: those of the smallest class, for example."""
        return self.units

    @property
    @abstractmethod
    def design_effect(self) -> float:
        """The factor on `typical_variance` if the samples of a group were copies."""

    @abstractmethod
    def typical_variance(self, value: float) -> float:
        """Of an estimate of this true value, among independent samples."""

    @abstractmethod
    def mixing(self, value: float) -> float:
        """1 at chance, and 0 where prediction is perfect."""

    @abstractmethod
    def above_chance(self, value: float) -> float:
        """How far a value lies above chance, on a scale where its variance is that at chance."""

    @abstractmethod
    def sharpened(self, value: float, blur: float) -> float:
        """A value above chance, had the separation behind it not been multiplied by `blur`."""


@dataclass(frozen=True)
class Aim:
    """What is asked of a model's predictions."""

    threshold: float | str = "prevalence"  # a probability, "prevalence" or "own"
    neutral: float = 0.0  # the classifier's own boundary, on the score
    horizon: float | None = None  # the time of a survival model's risks
    specificity: float | None = None  # either target takes the place of `threshold`
    sensitivity: float | None = None
    other_horizons: Sequence[float] = ()

    def __post_init__(self) -> None:
        targets = [each for each in (self.specificity, self.sensitivity) if each is not None]
        if len(targets) > 1 or not all(0 < each < 1 for each in targets):
            raise ValueError("Aim at either a specificity or a sensitivity, between 0 and 1.")


@dataclass(frozen=True)
class Calibrator(ABC):
    """From a model's scores to predictions. Its fields are plain values, and are saved."""

    @classmethod
    @abstractmethod
    def fit(cls, scores: Floats, outcome: Outcome, weights: Ints, aim: Aim) -> Self:
        """To training rows, each scored by a fit that left it out."""

    @classmethod
    @abstractmethod
    def uninformed(cls, outcome: Outcome, weights: Ints, aim: Aim) -> Self:
        """For a model that failed, and knows no more than the training rows' outcomes."""

    def on_its_scale(self, outcome: Outcome) -> Outcome:
        """New samples' outcomes, as the scores predict them."""
        return outcome

    @abstractmethod
    def predictions(self, scores: Floats) -> dict[str, Array]:
        """The columns of a table of predictions, by name; classes are given as codes."""
