"""A finished model's way from raw values to scores, for held-out rows and new samples alike."""

from dataclasses import dataclass

from panelist.arrays import Floats
from panelist.data.preparation.prepare import Preparation
from panelist.models.rules import Rule


@dataclass(frozen=True, eq=False)
class Scorer:
    preparation: Preparation
    rule: Rule

    def score(self, values: Floats) -> Floats:
        """Scores for the raw `values` (covariates then panel, rows), which it consumes."""
        return self.rule.score(self.preparation.apply(values))
