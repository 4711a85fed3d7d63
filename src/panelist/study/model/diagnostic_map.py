"""The diagnostic map of Bobrowski et al.: a linear score split into two blocks' shares."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from panelist.arrays import Bools, Floats, Ints
from panelist.models.rules import LinearRule
from panelist.study.results.schema.markers import MapPoints

PRECEDENTS = 5


@dataclass(frozen=True, eq=False)
class DiagnosticMap:
    """A sample lies at (x, y); its score is x + y - boundary."""

    axes: list[str]
    weights: Floats  # (2, terms) each term's weight on its own axis, 0 on the other
    boundary: float
    points: Floats  # (2, samples) of the study, in their order
    outcomes: Ints

    @classmethod
    def of(
        cls, axes: list[str], vertical: Bools, rule: LinearRule, terms: Floats, outcomes: Ints
    ) -> Self:
        weights = rule.coefficients * np.array([~vertical, vertical])
        return cls(axes, weights, -float(rule.intercept), weights @ terms, outcomes)

    def place(self, terms: Floats) -> Floats:
        return self.weights @ terms

    def precedents(self, place: Floats) -> Ints:
        """The study's five nearest samples and any that are as near, nearest first."""
        distance = np.hypot(*(self.points - place[:, None])).round(9)
        nearest = np.argsort(distance, kind="stable")
        return nearest[distance[nearest] <= distance[nearest[:PRECEDENTS]].max()]

    def samples(self) -> MapPoints:
        x, y = self.points.tolist()
        outcomes = self.outcomes.tolist()
        return MapPoints(axes=self.axes, boundary=self.boundary, x=x, y=y, outcomes=outcomes)

    def check(self, terms: int) -> None:
        if self.weights.shape != (2, terms) or self.points.shape != (2, len(self.outcomes)):
            raise ValueError("the map does not match the terms")
