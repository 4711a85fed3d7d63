"""A table as the detectors see it. What several of them need is computed once."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from panelist.arrays import Array, Floats, Ints
from panelist.data.dataset import Assay, Columns
from panelist.data.meaning.account import Proposal
from panelist.data.meaning.annotations import Annotation, Use
from panelist.data.meaning.similarity import principal_components
from panelist.data.meaning.ties import Ties
from panelist.data.meaning.trial import (
    Fit,
    correlations,
    fitted,
    normal_scores,
    stretches,
    within_classes,
)
from panelist.data.preparation.cohort import tie_breakers
from panelist.data.preparation.normalisation import NORMALISERS, normalise
from panelist.data.preparation.splits import LEAST_GROUPS_A_CLASS, groups_by_stratum
from panelist.data.reading.targets.target import Target

_SAMPLED = (200, 2_000)  # the fewest and the most features that stand for all
_CELLS = 4_000_000
_FEW_GROUPS = 15  # which are as large as sites


@dataclass(eq=False)
class Table:
    """The fields with defaults are filled in this order, each before anything reads it."""

    file: str
    is_matrix: bool  # so that every feature is a measurement, whatever its name
    lines: int  # its rows, with those that have no outcome
    target: Target
    annotations: list[Annotation]
    ties: Ties
    roles: dict[str, Proposal] = field(default_factory=dict)  # of columns that are no markers
    features: Columns = field(init=False)
    assays: list[Assay] = field(default_factory=list)
    is_told_plain: bool = False  # so that the user has answered for depth
    notes: list[str] = field(default_factory=list)  # of what needs no decision

    @cached_property
    def responses(self) -> Floats:
        """As far as they vary within cohorts."""
        found = self.target.outcome.response(np.ones(len(self.ties.samples), np.int64))
        return found if self.cohorts is None else within_classes(found, self.cohorts)

    @property
    def cohorts(self) -> Ints | None:
        return self.target.outcome.cohorts

    def ranked(self, values: Floats) -> Floats:
        """Normal scores within each cohort."""
        if self.cohorts is None:
            return normal_scores(values)
        scores = np.empty(values.shape)
        for members in (self.cohorts == code for code in np.unique(self.cohorts)):
            scores[:, members] = normal_scores(values[:, members])
        return scores

    @cached_property
    def classes(self) -> tuple[list[str], Ints]:
        """Names and codes of the classes before any were pooled, or of a number's two halves."""
        target = self.target
        if target.measured is None or target.threshold is not None:
            names, codes = np.unique(target.labels, return_inverse=True)
            return names.tolist(), codes
        halves = ["late or no event", "early event"] if target.time else ["low", "high"]
        return halves, stretches(self.responses[0], 2)

    @cached_property
    def groups(self) -> Ints:
        return self.ties.groups()[0]

    @cached_property
    def rows(self) -> Ints:
        """One row of each person and class."""
        firsts = np.unique(self.groups * len(self.classes[0]) + self.classes[1], True)[1]
        return np.sort(firsts) if self.groups.max() >= _FEW_GROUPS else np.arange(len(self.groups))

    def fit(self, stake: Array, rows: Ints | None = None) -> Fit:
        return fitted(stake, self.responses, self.rows if rows is None else rows)

    def can_hold_out(self, sets: Ints) -> bool:
        """Whether a study could still be run if each of these sets stayed together."""
        counts = groups_by_stratum(self.target.outcome.strata, self.ties.joined(sets))
        return bool(counts.min() >= LEAST_GROUPS_A_CLASS)

    def holds(self, column: Annotation) -> bool:
        """Whether the groups, cohorts or covariates already hold all that the column tells."""
        covariates = (each for each in self.annotations if each.use is Use.COVARIATE)
        return not column.is_order and (
            _is_constant_within(self.groups, column.codes)
            or (self.cohorts is not None and _is_constant_within(column.codes, self.cohorts))
            or any(_is_constant_within(column.codes, x.codes) for x in covariates if x.is_category)
        )

    @cached_property
    def annotation(self) -> dict[str, Annotation]:
        return {each.name: each for each in self.annotations}

    @cached_property
    def place(self) -> dict[str, int]:
        return {name: at for at, name in enumerate(self.features.names)}

    @cached_property
    def comparable(self) -> Columns:
        """The features free of depth and loading."""
        features, ones = self.features, np.ones(len(self.ties.samples), np.int64)
        if assays := [each for each in self.assays if each.holds in NORMALISERS]:
            features = replace(features, values=features.values.copy())
        for assay in assays:
            normalise(features.values, assay, None, ones, "mean")
        return features

    @cached_property
    def strength(self) -> Floats:
        """(features, responses) Their correlations."""
        return correlations(self.comparable.values, self.responses)

    @cached_property
    def sampled(self) -> Ints:
        """Features that vary, in an arbitrary order that follows their names and not places."""
        values, names = self.comparable.values, self.features.names
        varies = np.fmin.reduce(values, axis=1) < np.fmax.reduce(values, axis=1)
        varies[[self.place[name] for name in self.roles if name in self.place]] = False
        order = np.argsort(tie_breakers(names), kind="stable")
        return order[varies[order]][: np.clip(_CELLS // values.shape[1], *_SAMPLED)]

    @cached_property
    def scores(self) -> Floats:
        """Of the sampled features."""
        return self.ranked(self.comparable.values[self.sampled])

    @cached_property
    def components(self) -> Floats:
        return principal_components(self.scores)

    def by_class(self, stake: Array, levels: list[str] | None = None) -> str:
        """How a stake differs between the classes, in counts or in medians."""
        names, codes = self.classes
        if stake.dtype.kind != "i":
            known = [stake[(codes == code) & np.isfinite(stake)] for code in range(len(names))]
            medians = {name: np.median(x) for name, x in zip(names, known, strict=True) if len(x)}
            order = sorted(medians, key=medians.__getitem__)
            ends = dict.fromkeys(order[:1] + order[-1:])
            return "the median is " + " and ".join(f"{_rounded(medians[x])} in {x!r}" for x in ends)
        parts: list[str] = []
        for level in np.argsort(-np.bincount(stake[stake >= 0]), kind="stable")[:4].tolist():
            counts = np.bincount(codes[stake == level], minlength=1)
            name = repr(levels[level]) if levels else f"cluster {len(parts) + 1}"
            share = f"{counts.max()} of {counts.sum()} in {name} are {names[counts.argmax()]!r}"
            parts += [share] * bool(counts.any())
        return ", ".join(parts)


def _rounded(number: float) -> str:
    return f"{number:.0f}" if 100 <= abs(number) < 1e15 else f"{number:.3g}"


def _is_constant_within(values: Ints, sets: Ints) -> bool:
    values, sets = values[sets >= 0], sets[sets >= 0]
    last = np.zeros(sets.max(initial=0) + 1, np.int64)
    last[sets] = values
    return bool((last[sets] == values).all())
