"""Enough of the training samples to recognise them when they come back as "new" ones."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from panelist.arrays import Bools, Floats
from panelist.data.cohort import Cohort
from panelist.data.dataset import Columns, Dataset
from panelist.study.final_models import with_covariates
from panelist.study.model_files import columns_of, describe_columns
from panelist.study.storage import FORMAT

# Columns beyond the panels: a few genotypes alone cannot tell two people apart.
WITNESSES = 40
# In SDs, so that a sample is still recognised after an export rounded it.
TOLERANCE = 0.01
# A match counts only if a stranger would have less than this chance of one.
COINCIDENCE = 0.01


@dataclass(frozen=True, eq=False)
class KnownSamples:
    ids: list[str]
    columns: Columns

    @classmethod
    def of(cls, dataset: Dataset, cohort: Cohort, panels: set[int]) -> Self:
        arbitrary = np.argsort(cohort.lots, kind="stable")[: 10 * WITNESSES]
        variety = [len(np.unique(dataset.features.values[each])) for each in arbitrary]
        witnesses = arbitrary[np.argsort(np.negative(variety), kind="stable")[:WITNESSES]]
        return cls(
            dataset.samples, with_covariates(dataset, sorted({*panels, *witnesses.tolist()}))
        )

    def plain(self) -> dict[str, Any]:
        values = [
            [value if np.isfinite(value) else None for value in column]
            for column in self.columns.values.tolist()
        ]
        columns = describe_columns(self.columns)
        return {"format": FORMAT, "ids": self.ids, "columns": columns, "values": values}

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> Self:
        values = np.array(plain["values"], np.float64).reshape(-1, len(plain["ids"]))
        return cls(plain["ids"], columns_of(plain["columns"], values))

    def recognise(self, values: Floats) -> tuple[Bools, Bools]:
        """Which new samples (columns, samples) equal a known one: surely, and perhaps by chance."""
        known = np.where(np.isfinite(self.columns.values), self.columns.values, np.nan)
        spread = np.ma.masked_invalid(known).std(axis=1).filled(0.0)
        tolerance = (TOLERANCE * spread + 1e-12)[:, None]
        evidence = -np.log([_chance_of_a_tie(*each) for each in zip(known, tolerance, strict=True)])
        needed = np.log(len(self.ids) / COINCIDENCE)
        sure, equal = np.zeros((2, values.shape[1]), bool)
        for sample, new in enumerate(values.T):
            columns = np.flatnonzero(np.isfinite(new))
            distance = np.abs(known[columns] - new[columns, None])
            shared = ~np.isnan(distance)
            twins = ~(distance > tolerance[columns]).any(axis=0) & shared.any(axis=0)
            equal[sample] = twins.any()
            sure[sample] = (evidence[columns] @ shared[:, twins] > needed).any()
        return sure, equal & ~sure


def _chance_of_a_tie(column: Floats, tolerance: Floats) -> float:
    """How often two different samples agree in this column."""
    ordered = np.sort(column[~np.isnan(column)])
    count = len(ordered)
    ties = (np.searchsorted(ordered, ordered + tolerance, "right") - np.arange(1, count + 1)).sum()
    return float((ties + 1) / (count * (count - 1) / 2 + 1))
