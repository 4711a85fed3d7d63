"""A data set in the numeric form that every resample's preparation starts from."""

from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import Self
from zlib import crc32

import numpy as np

from panelist.arrays import Bools, Floats, Ints
from panelist.data.dataset import Assay, Columns, Dataset
from panelist.data.meaning.vocabulary import is_trait
from panelist.data.preparation.normalisation import (
    NORMALISERS,
    Intensities,
    Normaliser,
    Scaled,
    normalise,
)
from panelist.data.preparation.ratios import need_logs
from panelist.data.preparation.scales import CohortScales
from panelist.errors import InputError, suggestion
from panelist.outcomes.base import Outcome

ALL = "all"


@dataclass(frozen=True, eq=False)
class ColumnValues:
    """Columns without their names."""

    values: Floats  # (columns, samples)
    levels: Ints  # how many each column has; 0 for a numeric one
    is_genotype: Bools

    @classmethod
    def of(cls, columns: Columns) -> Self:
        levels = np.zeros(len(columns), np.int64)
        levels[list(columns.levels)] = [len(names) for names in columns.levels.values()]
        is_genotype = np.zeros(len(columns), bool)
        is_genotype[list(columns.genotypes)] = True
        return cls(np.ascontiguousarray(columns.values, np.float64), levels, is_genotype)


@dataclass(frozen=True, eq=False)
class Cohort:
    """All that a task needs of the data. It holds no names and no outcome."""

    features: ColumnValues
    covariates: ColumnValues
    groups: Ints
    blocks: dict[str, Ints]  # the features of each block
    costs: Floats  # (features,)
    tie_breakers: Ints  # (features,) an arbitrary order that follows names, not positions
    has_scale: Bools  # (features,) the numbers that a lab's method could shift, unlike an age
    assays: list[Assay] = field(default_factory=list)  # those that have yet to be normalised
    has_intensities: bool = False
    budget: float | None = None  # of a panel
    is_candidate: Bools | None = None  # (features,) None if all are
    limits_strays: bool = True  # the papers' own procedures do not
    logs_for_ratios: bool | None = None  # None unless panels are of ratios
    scales: CohortScales | None = None  # of the features, once they are applied

    @classmethod
    def of(cls, dataset: Dataset, costs: dict[str, float], budget: float | None = None) -> Self:
        names = dataset.features.names
        return cls(
            features=ColumnValues.of(dataset.features),
            covariates=ColumnValues.of(dataset.covariates),
            groups=dataset.groups,
            blocks=blocks_of(dataset),
            costs=_cost_of_each(names, costs),
            tie_breakers=tie_breakers(names),
            has_scale=_has_scale(dataset),
            budget=budget,
            is_candidate=dataset.is_candidate,
            assays=[each for each in dataset.assays if each.holds in NORMALISERS],
            has_intensities=any(each.holds == Intensities.assay for each in dataset.assays),
        )

    def normalised(
        self, outcome: Outcome, weights: Ints, impute: str
    ) -> tuple[Self, list[Normaliser]]:
        """All samples after each assay's normaliser, and then on the cohorts' common scale.

        The rows of positive weight teach both.
        """
        if not self.assays and outcome.cohorts is None:
            return self, []
        values = self.features.values.copy()
        learnt = [normalise(values, each, outcome, weights, impute) for each in self.assays]
        done = replace(self, features=replace(self.features, values=values), assays=[])
        if outcome.cohorts is None:
            return done, learnt
        responses = replace(outcome, cohorts=None).response(weights)
        scales = CohortScales.fit(values, self.has_scale, outcome.cohorts, responses, weights)
        scales.apply(values, outcome.cohorts, weights)
        return replace(done, scales=scales), learnt

    def among(self, samples: Ints | None) -> Self:
        if samples is None:
            return self
        features, covariates = (
            replace(each, values=each.values.take(samples, axis=1))
            for each in (self.features, self.covariates)
        )
        groups = np.unique(self.groups[samples], return_inverse=True)[1]
        return replace(self, features=features, covariates=covariates, groups=groups)

    def for_ratios(self, weights: Ints) -> Self:
        """The raw values, of which ratios are taken panel by panel."""
        training = self.features.values[self.features.levels == 0].compress(weights, axis=1)
        is_raw = any(each.holds != Scaled.assay for each in self.assays)
        return replace(self, assays=[], logs_for_ratios=is_raw or need_logs(training))

    def members(self, block: str) -> Ints:
        """Its candidates, less those that no panel could afford."""
        members = np.arange(len(self.tie_breakers)) if block == ALL else self.blocks[block]
        members = members if self.is_candidate is None else members[self.is_candidate[members]]
        return members[self.costs[members] <= self.budget] if self.budget else members


def _has_scale(dataset: Dataset) -> Bools:
    features = dataset.features
    if dataset.cohorts is None:
        return np.zeros(len(features), bool)
    return np.array(
        [at not in features.levels and not is_trait(x) for at, x in enumerate(features.names)]
    )


def tie_breakers(names: list[str]) -> Ints:
    return np.array([crc32(name.encode()) for name in names], np.int64)


def blocks_of(dataset: Dataset) -> dict[str, Ints]:
    """The user's blocks and the features left over; with none named, genotypes and the rest."""
    if ALL in dataset.blocks:
        raise InputError(f"{ALL!r} stands for all blocks together. Give that --block another name.")
    blocks = dict(dataset.blocks)
    rest = "other" if "other" not in blocks else "remaining"
    if not blocks:
        blocks, rest = {"genetic": np.array(sorted(dataset.features.genotypes))}, "phenotypic"
    blocks[rest] = np.setdiff1d(np.arange(len(dataset.features)), np.hstack([*blocks.values()]))
    return {
        name: np.sort(members).astype(np.int64) for name, members in blocks.items() if len(members)
    }


def _cost_of_each(names: list[str], costs: dict[str, float]) -> Floats:
    """Costs by pattern, with exact names taking precedence; 1 for any other feature."""
    cost_of_feature = np.ones(len(names))
    index = {name: column for column, name in enumerate(names)} if costs else {}
    for pattern, cost in sorted(costs.items(), key=lambda entry: entry[0] in index):
        if pattern in index:
            matched = [index[pattern]]
        else:
            matched = [column for name, column in index.items() if fnmatchcase(name, pattern)]
        if not matched:
            raise InputError(f"--cost {pattern!r} matches no feature.{suggestion(pattern, names)}")
        cost_of_feature[matched] = cost
    return cost_of_feature
