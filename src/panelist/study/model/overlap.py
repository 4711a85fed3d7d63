"""Enough of the training samples to recognise them when they come back as "new" ones."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from panelist.arrays import Bools, Floats, Ints
from panelist.data.dataset import Columns, Dataset
from panelist.data.preparation.cohort import Cohort
from panelist.study.model.files import columns_of, describe_columns
from panelist.study.results.schema.model import SavedSamples

# Telltales are columns beyond the panels. A few continuous ones tell two samples apart, but
# relatives and clones agree in most genotypes and genes.
CONTINUOUS_TELLTALES = 40
MOST_TELLTALES = 2000
MOST_TELLTALE_VALUES = 500_000
FEWEST_CONTINUOUS_VALUES = 12
# In SDs, so that a sample is still recognised after a trip through another program.
TOLERANCE = 0.01
COARSEST = 0.25
# A match counts only if a stranger would have less than this chance of one.
COINCIDENCE = 0.01


@dataclass(frozen=True, eq=False)
class KnownSamples:
    ids: list[str]
    columns: Columns
    groups: list[str]  # their names; empty for a study without groups
    grouping: dict[str, str]  # the options that named them

    @classmethod
    def of(cls, dataset: Dataset, cohort: Cohort, panels: set[int]) -> Self:
        kept = sorted({*panels, *_telltale_columns(dataset, cohort).tolist()})
        options = dataset.options
        return cls(
            dataset.samples,
            dataset.with_covariates(kept),
            dataset.group_names if dataset.group else [],
            {name: options[name] for name in ("group", "group_pattern") if name in options},
        )

    def saved(self) -> SavedSamples:
        values = [
            [value if math.isfinite(value) else None for value in column]
            for column in self.columns.values.tolist()
        ]
        columns = describe_columns(self.columns)
        return SavedSamples(
            ids=self.ids, columns=columns, groups=self.groups, grouping=self.grouping, values=values
        )

    @classmethod
    def from_saved(cls, saved: SavedSamples) -> Self:
        values = np.array(saved.values, np.float64).reshape(-1, len(saved.ids))
        return cls(saved.ids, columns_of(saved.columns, values), saved.groups, saved.grouping)

    def recognise(self, values: Floats, ids: list[str]) -> tuple[Bools, Bools]:
        """Which new samples (columns, samples) equal a known one: surely, and perhaps by chance."""
        is_given = np.isfinite(values).any(axis=1)
        everything = np.where(np.isfinite(self.columns.values), self.columns.values, np.nan)
        known, values = everything[is_given], values[is_given]
        spread = np.ma.masked_invalid(known).std(axis=1).filled(0.0)
        tolerance = np.maximum(TOLERANCE * spread, _rounding_steps(values) / 2)
        # Rounding coarser than this would leave nothing to recognise.
        tolerance = np.minimum(tolerance, COARSEST * spread) * (1 + 1e-9)
        is_continuous = _varieties(known) >= FEWEST_CONTINUOUS_VALUES
        # Evidence adds up only over independent columns; ties among the known show otherwise.
        has_lookalikes = _distinct_rows(known) < (1 - COINCIDENCE) * _distinct_rows(everything)
        needed, known_ids = np.log(len(self.ids) / COINCIDENCE), np.array(self.ids)
        sure, equal = np.zeros((2, len(ids)), bool)
        for sample, new in enumerate(values.T):
            distance = np.abs(known - np.where(np.isfinite(new), new, np.nan)[:, None])
            shared, agrees = ~np.isnan(distance), distance <= tolerance[:, None]
            evidence = np.log(shared.sum(axis=1).clip(1) / agrees.sum(axis=1).clip(1))
            twins = (agrees == shared).all(axis=0) & shared.any(axis=0)
            equal[sample] = twins.any()
            if has_lookalikes:
                twins &= known_ids == ids[sample]
            # Some columns may have been corrected or rescaled since; any subset could be those.
            telling = is_continuous & (evidence > np.log(5))
            compared = shared[is_continuous].sum(axis=0)
            in_part = evidence[telling] @ agrees[telling] - np.log(2) * compared
            in_part *= 2 * agrees[telling].sum(axis=0) > compared
            sure[sample] = (evidence @ agrees[:, twins] > needed).any() or in_part.max() > needed
        return sure, equal & ~sure


def _telltale_columns(dataset: Dataset, cohort: Cohort) -> Ints:
    arbitrary = np.argsort(cohort.tie_breakers, kind="stable")[: 2 * MOST_TELLTALES]
    variety = _varieties(dataset.features.values[arbitrary])
    count = CONTINUOUS_TELLTALES
    if np.count_nonzero(variety >= FEWEST_CONTINUOUS_VALUES) < count:
        count = max(count, min(MOST_TELLTALES, MOST_TELLTALE_VALUES // len(dataset.samples)))
    return arbitrary[np.argsort(-variety, kind="stable")[:count]]


def _varieties(columns: Floats) -> Ints:
    """How many different values each column has."""
    return np.array([len(np.unique(each[~np.isnan(each)])) for each in columns], np.int64)


def _distinct_rows(columns: Floats) -> int:
    return len({row.tobytes() for row in np.nan_to_num(columns.T, nan=np.inf)})


def _rounding_steps(columns: Floats) -> Floats:
    """The unit of the last decimal that each column uses; 0 beyond six."""
    finite, steps = np.where(np.isfinite(columns), columns, 0.0), np.zeros(len(columns))
    for decimals in range(6, -1, -1):
        steps[(np.abs(finite.round(decimals) - finite) < 1e-9).all(axis=1)] = 10.0**-decimals
    return steps
