"""The rule of a recalibrated model whose score is its prediction."""

from dataclasses import dataclass
from typing import ClassVar

from panelist.arrays import Floats
from panelist.models.rules import Rule


@dataclass(frozen=True, eq=False)
class MovedRule(Rule):
    """Another rule's score, at a new level and slope."""

    saved_as: ClassVar[str] = "moved"
    rule: Rule
    slope: float
    intercept: float

    def score(self, columns: Floats) -> Floats:
        return self.slope * self.rule.score(columns) + self.intercept

    def check(self, terms: int) -> None:
        self.rule.check(terms)
