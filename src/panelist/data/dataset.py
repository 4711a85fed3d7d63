"""A data set as it was read: nothing in it has been filtered, imputed or scaled."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

import numpy as np

from panelist.arrays import Bools, Floats, Ints
from panelist.data.meaning.account import Meaning, Topic
from panelist.kinds.binary.outcome import two_classes
from panelist.outcomes.base import Outcome


@dataclass(frozen=True, eq=False)
class Columns:
    """Named columns of numbers or levels.

    A gap is NaN. A value beyond the measurable range with no stated limit (`<LOD`) is -inf or
    +inf, which the preparation replaces from training rows. A column of levels holds indices into
    its entry in `levels`.
    """

    names: list[str]
    values: Floats  # (columns, samples), C-contiguous
    levels: dict[int, tuple[str, ...]] = field(default_factory=dict)  # sorted, by column index
    genotypes: frozenset[int] = frozenset()  # the columns of levels that are genotypes
    # By name, the texts that were gaps in that column alone, and so are in new samples.
    gaps: dict[str, tuple[str, ...]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.names)

    def take(self, columns: Sequence[int] | Ints) -> Self:
        chosen = [int(column) for column in columns]
        return type(self)(
            [self.names[column] for column in chosen],
            self.values[chosen],
            {new: self.levels[old] for new, old in enumerate(chosen) if old in self.levels},
            frozenset(new for new, old in enumerate(chosen) if old in self.genotypes),
            self.gaps,
        )


@dataclass(frozen=True, eq=False)
class Assay:
    """What numbers some features are."""

    block: str | None  # None for the features of no named block
    holds: str  # counts, shares, scaled, intensity or plain
    columns: Ints


@dataclass(frozen=True, eq=False)
class Dataset:
    """Samples that have an outcome, with their features and covariates."""

    samples: list[str]
    features: Columns
    covariates: Columns
    target: Outcome
    outcome: str  # the outcome's name
    groups: Ints  # (samples,) codes from 0; a sample tied to no other has its own
    group_names: list[str]  # by code
    group: str | None = None  # what the groups come from; None if no two samples share one
    cohort_names: list[str] = field(default_factory=list)  # of its sites or studies, by code
    cohort: str | None = None  # the column that they come from
    time: str | None = None  # the name of a survival outcome's times
    measured_outcome: Floats | None = None  # (samples,) the numbers that were split into classes
    is_candidate: Bools | None = None  # (features,) if some serve only to normalise the others
    blocks: dict[str, Ints] = field(default_factory=dict)  # the features of those named
    versus: list[Columns] = field(default_factory=list)  # existing tests, one column each
    by: list[Columns] = field(default_factory=list)  # subgroups, likewise
    batches: list[Columns] = field(default_factory=list)  # as the guards saw them, likewise
    assays: list[Assay] = field(default_factory=list)
    labels: dict[str, str] = field(default_factory=dict)  # a gene or the like, by feature name
    notes: list[str] = field(default_factory=list)  # every repair and decision, a sentence each
    meaning: Meaning = field(default_factory=Meaning)
    source: str | None = None  # the file's name, without its folder
    options: dict[str, Any] = field(default_factory=dict)  # the data options given, TOML-ready
    reading: dict[str, Any] = field(default_factory=dict)  # format, orientation, id, rows left out

    @property
    def warnings(self) -> list[str]:
        return self.meaning.warnings

    @property
    def cohorts(self) -> Ints | None:
        """(samples,) codes from 0, if there are several sites or studies."""
        return self.target.cohorts

    def without_normalisation(self) -> Self:
        entries = [each for each in self.meaning.entries if each.topic is not Topic.ASSAY]
        return replace(
            self,
            assays=[replace(each, holds="plain") for each in self.assays],
            meaning=replace(self.meaning, entries=entries),
            notes=[note for note in self.notes if not note.startswith("The assay ")],
            options=self.options | {"assay": ["plain"]},
        )

    @property
    def y(self) -> Ints:
        """(samples,) 1 for the positive of two classes, else 0."""
        return two_classes(self.target).y

    @property
    def negative(self) -> str:
        return two_classes(self.target).classes[0]

    @property
    def positive(self) -> str:
        return two_classes(self.target).classes[1]

    @property
    def class_sizes(self) -> dict[str, int]:
        return self.target.class_sizes

    def __repr__(self) -> str:
        sizes = [f"{size:,} {label!r}" for label, size in self.class_sizes.items()]
        samples = " and ".join(sizes[::-1]) or f"{len(self.samples):,}"
        return (
            f"<Dataset: {len(self.features):,} features of {samples} samples; summary() says more>"
        )

    def with_covariates(self, features: list[int]) -> Columns:
        """The covariates, then these features."""
        first, second = self.covariates, self.features.take(features)
        return Columns(
            first.names + second.names,
            np.vstack([first.values, second.values]),
            first.levels | {len(first) + index: levels for index, levels in second.levels.items()},
            first.genotypes | {len(first) + index for index in second.genotypes},
            first.gaps | second.gaps,
        )

    def summary(self) -> dict[str, Any]:
        """The `data` entry of result.json, which `inspect --json` prints too."""
        features, target = self.features, self.target
        if self.is_candidate is not None:
            features = features.take(np.flatnonzero(self.is_candidate))
        own = dict.fromkeys(("positive", "negative", "events", "competing_events", "sets", "range"))
        return {
            "samples": len(self.samples),
            "features": len(features),
            "kind": target.kind,
            "classes": self.class_sizes,
            "time": self.time,
            **own | target.summary(),
            "outcome": self.outcome,
            "source": self.source,
            "kinds": {
                "numeric": len(features) - len(features.levels),
                "category": len(features.levels) - len(features.genotypes),
                "genotype": len(features.genotypes),
            },
            "gaps": int(np.count_nonzero(np.isnan(features.values))),
            "covariates": self.covariates.names,
            "group": self.group,
            "groups": len(self.group_names),
            "cohort": self.cohort,
            "cohorts": dict(
                zip(self.cohort_names, np.bincount(target.cohort_codes).tolist(), strict=False)
            ),
            "blocks": {name: len(members) for name, members in self.blocks.items()},
            "assays": [
                {"block": each.block, "kind": each.holds, "features": len(each.columns)}
                for each in self.assays
            ],
            "reading": self.reading,
            "meaning": [asdict(each) for each in self.meaning.entries],
            "optimistic": self.meaning.optimistic,
            "notes": self.notes,
            "warnings": self.warnings,
        }


@dataclass(frozen=True, eq=False)
class NewSamples:
    """Every row of a file to be scored, in the columns and level codes that a model asked for."""

    samples: list[str]
    columns: Columns  # a level that the model never saw is a gap
    y: Ints  # (samples,) 0 or 1 where `has_outcome`
    has_outcome: Bools
    groups: Ints
    group_names: list[str]  # by code
    notes: list[str] = field(default_factory=list)
