"""Several classes. A model's scores (rows, classes) are log probabilities plus any constant."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy
from scipy.special import log_softmax, softmax

from panelist.arrays import Array, Floats, Ints
from panelist.kinds.binary.outcome import Labelled
from panelist.kinds.classes.metric import MacroAUC
from panelist.outcomes.base import Aim, Calibrator, Outcome, of_kind


@dataclass(frozen=True, eq=False)
class Classes(Labelled):
    kind = "classes"

    def counts(self, weights: Array) -> Floats:
        return np.bincount(self.y, weights, len(self.classes)).astype(np.float64)

    def can_fit(self, weights: Array) -> bool:
        return bool(self.counts(weights).all())

    def response(self, weights: Array) -> Floats:
        return (self.y == np.arange(len(self.classes))[:, None]).astype(np.float64)

    def blank_scores(self, weights: Array, count: int) -> Floats:
        return np.zeros((count, len(self.classes)))

    def metric(self, groups: Ints) -> MacroAUC:
        return MacroAUC(self.y, groups)

    @property
    def calibrator(self) -> type["ClassCalibration"]:
        return ClassCalibration


@dataclass(frozen=True)
class ClassCalibration(Calibrator):
    """The probabilities are softmax(slope × scores + intercepts)."""

    slope: float  # never negative
    intercepts: tuple[float, ...]
    shares: tuple[float, ...]  # of the training rows, softened as the targets are

    @classmethod
    def fit(cls, scores: Floats, outcome: Outcome, weights: Ints, aim: Aim) -> Self:
        blank, present = cls.uninformed(outcome, weights, aim), weights > 0
        rows, copies = of_kind(outcome, Classes).take(present), weights[present]
        centred = scores[present] - scores[present].mean(axis=1, keepdims=True)
        if not np.ptp(centred, axis=0).any():
            return blank
        centre = centred.mean(axis=0)
        unit = float((centred - centre).std())
        standardised = (centred - centre) / unit
        # As in Platt scaling, softened targets keep the slope finite where classes separate.
        doubt = 1 / (rows.counts(copies)[rows.y, None] + 2)
        is_own = rows.response(copies).T
        targets = is_own * (1 - doubt) + (1 - is_own) * doubt / (len(rows.classes) - 1)
        shares = (copies / copies.sum())[:, None]

        def loss(point: Floats) -> tuple[float, Floats]:
            logs = log_softmax(point[0] * standardised + point[1:], axis=1)
            excess = shares * (np.exp(logs) - targets)
            gradient = np.append(np.sum(excess * standardised), excess.sum(axis=0))
            return -float(np.sum(shares * targets * logs)), gradient

        bounds = [(0, None)] + [(None, None)] * len(rows.classes)
        start = np.append(0.0, blank.intercepts)
        point = scipy.optimize.minimize(
            loss, start, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-11
        ).x
        if point[0] <= 0:
            return blank
        slope = float(point[0] / unit)
        expected = (shares * targets).sum(axis=0)
        return cls(slope, tuple((point[1:] - slope * centre).tolist()), tuple(expected.tolist()))

    @classmethod
    def uninformed(cls, outcome: Outcome, weights: Ints, aim: Aim) -> Self:
        counts = np.maximum(of_kind(outcome, Classes).counts(weights), 0.5)
        shares = counts / counts.sum()
        return cls(0.0, tuple(np.log(shares).tolist()), tuple(shares.tolist()))

    def predictions(self, scores: Floats) -> dict[str, Array]:
        probability = softmax(self.slope * scores + self.intercepts, axis=1)
        # Without a slope all probabilities are the shares, and only rounding would decide.
        merit = probability / self.shares if self.slope else scores
        return {"probability": probability, "predicted": merit.argmax(axis=1)}
