"""Two classes."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import expit, logit

from panelist.arrays import Array, Bools, Floats, Ints
from panelist.kinds.binary.metric import AUC
from panelist.kinds.binary.platt import fit_calibration
from panelist.outcomes.base import Aim, Calibrator, Order, Outcome, Shortage, of_kind


@dataclass(frozen=True, eq=False)
class Labelled(Outcome):
    """What two classes share with several."""

    shortage = Shortage(
        "one class only",
        "subjects of a class",
        "A class occurs in fewer than two samples or groups, so it cannot be both learnt and "
        "held out. Add samples of that class, or use a finer grouping.",
    )

    y: Ints  # an index into `classes`
    classes: tuple[str, ...]

    def __post_init__(self) -> None:
        if self.y.dtype != np.int64:
            raise TypeError(f"Classes are coded as whole numbers, not as {self.y.dtype}.")

    @property
    def strata(self) -> Ints:
        return self.y

    @property
    def class_sizes(self) -> dict[str, int]:
        sizes = np.bincount(self.y, minlength=len(self.classes))
        return dict(zip(self.classes, sizes.tolist(), strict=True))

    @property
    def varies(self) -> bool:
        return len(np.unique(self.y)) > 1

    @property
    def orders(self) -> list[Order]:
        return [Order(-each, each.astype(np.int64)) for each in self.response(np.ones(len(self)))]


@dataclass(frozen=True, eq=False)
class Binary(Labelled):
    kind = "binary"

    classes: tuple[str, str] = ("0", "1")  # negative, positive

    def summary(self) -> dict[str, Any]:
        return {"negative": self.classes[0], "positive": self.classes[1]}

    def can_fit(self, weights: Array) -> bool:
        return bool(0 < weights @ self.y < weights.sum())

    def response(self, weights: Array) -> Floats:
        return self.y[None].astype(np.float64)

    def metric(self, groups: Ints) -> AUC:
        return AUC(self.y, groups)

    @property
    def calibrator(self) -> type["Calibration"]:
        return Calibration


def two_classes(outcome: Outcome) -> Binary:
    """For the code that has a meaning for two classes alone."""
    return of_kind(outcome, Binary)


@dataclass(frozen=True)
class Calibration(Calibrator):
    """Platt scaling from scores to probabilities, and a threshold from those to classes."""

    slope: float
    intercept: float
    threshold: float | None  # on the probability; None leaves the decision to the classifier
    neutral: float  # on the score: the classifier's own boundary, or a target's if the slope is 0

    @classmethod
    def fit(cls, scores: Floats, outcome: Outcome, weights: Ints, aim: Aim) -> Self:
        y, threshold = two_classes(outcome).y, aim.threshold
        slope, intercept = fit_calibration(scores, y, weights)
        if aim.specificity or aim.sensitivity:
            # A copy of a row says nothing new about the tails.
            boundary = aimed_boundary(scores[weights > 0], y[weights > 0], aim)
            probability = float(expit(slope * boundary + intercept))
            if slope and 0 < probability < 1:
                return cls(float(slope), float(intercept), probability, aim.neutral)
            return cls(float(slope), float(intercept), None, boundary)
        # Without a slope all probabilities are the prevalence, and only rounding would decide.
        if threshold == "prevalence" and slope:
            threshold = float(weights @ y / weights.sum())
        cut = None if isinstance(threshold, str) else threshold
        return cls(float(slope), float(intercept), cut, aim.neutral)

    @classmethod
    def uninformed(cls, outcome: Outcome, weights: Ints, aim: Aim) -> Self:
        y = two_classes(outcome).y
        return cls(0.0, float(np.log(weights @ y / (weights @ (1 - y)))), None, aim.neutral)

    def predictions(self, scores: Floats) -> dict[str, Array]:
        return {"probability": self.probability(scores), "predicted": self.predicted(scores)}

    def probability(self, scores: Floats) -> Floats:
        return expit(self.slope * scores + self.intercept)

    def margin(self, scores: Floats) -> Floats:
        """How far each score lies on the positive side of the decision."""
        if self.threshold is None:
            return scores - self.neutral
        return self.slope * scores + self.intercept - logit(self.threshold)

    def predicted(self, scores: Floats) -> Bools:
        return self.margin(scores) > 0


def needed_for(target: float, training_share: float = 1.0) -> int:
    """The controls that a specificity needs, or the cases that a sensitivity needs.

    A new subject lies beyond all of n others with chance 1 / (n + 1), so no threshold among them
    reaches more than n / (n + 1). `training_share` is the share of them that a resample trains on.
    """
    in_training = math.ceil(max(target, 1 - target) / min(target, 1 - target) - 1e-9)
    return math.ceil(in_training / training_share - 1e-9)


def aimed_boundary(scores: Floats, y: Ints, aim: Aim) -> float:
    """The score that new samples respect as often as the aim asks, on average."""
    label, side, target = (0, 1, aim.specificity) if aim.specificity else (1, -1, aim.sensitivity)
    own = side * scores[y == label]
    if not len(own) or target is None:
        return aim.neutral
    # Scores that tie with the boundary go to the target's side, whatever the rounding.
    clearance = 1e-7 * (float(np.abs(scores).max()) or 1.0)
    return side * (float(np.quantile(own, target, method="weibull")) + clearance)
