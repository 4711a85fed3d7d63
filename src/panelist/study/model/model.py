"""A fitted pipeline, which scores a sample from the columns that it names."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from msgspec.structs import asdict

from panelist.arrays import Bools, Floats
from panelist.data.dataset import Columns
from panelist.data.preparation.cohort import ColumnValues
from panelist.data.preparation.encoding import NUMERIC
from panelist.data.preparation.scales import on_common_scale
from panelist.data.reading.new.samples import Submission
from panelist.data.wording import listing
from panelist.errors import InputError, suggestion
from panelist.kinds import DEFAULT
from panelist.outcomes.base import Aim
from panelist.study.kind import kind_named
from panelist.study.model.cohorts import KnownCohorts
from panelist.study.model.diagnostic_map import DiagnosticMap
from panelist.study.model.limits import Limits
from panelist.study.model.profiles import Profile, read_normalised
from panelist.study.model.reference import Reference
from panelist.study.results.schema.base import typed
from panelist.study.results.schema.new_samples import Origin, Site, StudyCohort
from panelist.study.scorer import Scorer
from panelist.validation.questions.existing_test import ExistingTest

COMPACT = "compact"  # the name of the compact panel's model


@dataclass(frozen=True, eq=False)
class FinalModel:
    """All that is saved of one pipeline's model."""

    name: str
    classes: list[str]  # by their codes, so the negative comes first; empty if there are none
    columns: Columns = field(repr=False)  # the covariates, then the panel; no samples
    covariates: int = field(repr=False)
    scorer: Scorer = field(repr=False)
    calibration: Any = field(repr=False)  # the kind's calibrator
    map: DiagnosticMap | None = field(repr=False)
    reference: Reference = field(repr=False)  # what new samples are held against
    profiles: list[Profile] = field(default_factory=list, repr=False)
    kind: str = DEFAULT
    outcome: str = field(default="", repr=False)  # its name
    events: Any = field(default=None, repr=False)  # see `Kind.events`
    quantity: str | None = field(default=None, repr=False)  # of an export, if the study chose one
    prevalence: float | None = field(default=None, repr=False)  # at which the probabilities hold
    cohorts: KnownCohorts | None = field(default=None, repr=False)
    aim: Aim = field(default=Aim(), repr=False)  # by which its threshold was set
    # (columns, 2) A site's value is `offset + stretch × the value on the study's scale`.
    conversion: Floats | None = field(default=None, repr=False)

    def read(self, source: Any, **options: Any) -> Submission:
        """On the samples' own scale, until they are `converted`."""
        imputer = self.scorer.preparation.imputer
        options |= {"study_quantity": self.quantity}
        options |= {"study_cohort": self.cohorts and self.cohorts.column}
        return read_normalised(
            source, self.columns, self.profiles, self.reference, imputer, **options
        )

    def on_its_scale(self, values: Floats) -> Floats:
        """A copy of a site's `values` for the scorer, unless the model has `cohorts`."""
        if self.conversion is None:
            return values.copy()
        return on_common_scale(values, *self.conversion.T)

    def converted(self, new: Submission) -> Submission:
        if self.cohorts:
            return self.cohorts.on_one_scale(new, self.reference.reliance)
        if self.conversion is None:
            return new
        moved = np.flatnonzero((self.conversion != (0, 1)).any(axis=1)).tolist()
        columns = replace(new.columns, values=self.on_its_scale(new.columns.values))
        return replace(new, columns=columns, rescaled=tuple(moved))

    @property
    def horizon(self) -> float | None:
        return getattr(self.calibration, "horizon", None)

    @cached_property
    def limits(self) -> Limits:
        return Limits.of(self.reference)

    def at_prevalence(self, prevalence: float | None) -> "FinalModel":
        if prevalence is None:
            return self
        moved = kind_named(self.kind).at_prevalence(self.calibration, self.prevalence, prevalence)
        return replace(self, calibration=moved, prevalence=prevalence)

    def named(self, chosen: Bools) -> str:
        """These columns, with those first that the model relies on most."""
        order = np.argsort(-self.reference.reliance, kind="stable")
        return listing([self.columns.names[at] for at in order[chosen[order]]], 3)

    @property
    def term_names(self) -> list[str]:
        encoding, names = self.scorer.preparation.encoding, self.columns.names
        return [
            names[column] + ("" if level == NUMERIC else f"={self.columns.levels[column][level]}")
            for column, level in zip(encoding.column_of_term, encoding.level_of_term, strict=True)
        ]

    @property
    def holds_training_values(self) -> bool:
        has_donors = self.scorer.preparation.imputer.donors is not None
        return has_donors or self.scorer.rule.holds_training_values or self.map is not None

    def check(self) -> None:
        """Raise ValueError unless the parts fit together."""
        self.scorer.preparation.check(ColumnValues.of(self.columns).levels)
        self.scorer.rule.check(len(self.term_names))
        kind = kind_named(self.kind)
        if not isinstance(self.calibration, kind.calibrator):
            raise ValueError("the calibration does not match the kind of outcome")
        scores = self.scorer.rule.score(np.zeros((len(self.term_names), 1)))
        if scores.shape[1:] != kind.score_shape(self.classes):
            raise ValueError("the scores do not match the classes")
        if self.map:
            self.map.check(len(self.term_names))
        self.reference.check(len(self.columns), len(self.term_names))
        if self.cohorts:
            self.cohorts.scales.check(len(self.columns), len(self.cohorts.names))
        if self.conversion is not None and self.conversion.shape != (len(self.columns), 2):
            raise ValueError("the conversion does not match the columns")
        for profile in self.profiles:
            profile.normaliser.check(len(profile.names))


@dataclass(frozen=True, eq=False)
class Models:
    """The models of a study, as `model/` holds them."""

    by_name: dict[str, FinalModel]
    best: str
    signal: bool
    split: float | None  # where a continuous outcome was cut
    study: Origin | None  # None if it is not known
    tests: dict[str, ExistingTest] = field(default_factory=dict)  # of --versus, by column
    site: Site | None = None  # for which the model was recalibrated
    is_published: bool = False  # its weights came from a table, and from no study

    def study_cohort(self, pipeline: str) -> StudyCohort | None:
        if not (study := self.study):
            return None
        figure = study.performance[pipeline]
        auc = kind_named(self.by_name[pipeline].kind).auc(figure)
        return typed(asdict(study) | {"performance": figure, "auc": auc}, StudyCohort)

    def pick(self, pipeline: str | None) -> FinalModel:
        """The pipeline of that name, or else the verdict's."""
        if pipeline is None and not self.signal:
            raise InputError(
                "This study found no usable panel, so its scores would mean little. To score "
                f"samples anyway, name a pipeline: --pipeline {self.best}"
            )
        name = pipeline or self.best
        if name not in self.by_name:
            raise InputError(
                f"There is no model for the pipeline {name!r}.{suggestion(name, self.by_name)} "
                f"The models are: {', '.join(self.by_name) or 'none'}. One that uses your own "
                "estimator as its classifier is not saved, and predicts in memory only."
            )
        return self.by_name[name]
