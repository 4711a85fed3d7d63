"""The sites or studies of a table: as told, or else as a column's name and levels show."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from panelist.arrays import Bools, Ints
from panelist.data.meaning import vocabulary
from panelist.data.meaning.account import Proposal, Standing, Topic
from panelist.data.meaning.annotations import Annotation, Use, natural_order
from panelist.data.preparation.scales import FEWEST_SAMPLES
from panelist.data.reading.layout.tables import Layout
from panelist.data.reading.options import DataOptions
from panelist.data.reading.targets.labels import labels_of
from panelist.data.reading.targets.target import Target
from panelist.data.wording import NOT_RECORDED, listing, quoted
from panelist.errors import InputError
from panelist.outcomes.base import Outcome

FEWEST_SUBJECTS = 5  # of each class, or with an event, for a cohort to be judged alone
MOST_UNASKED = 20  # each costs a search of its own


@dataclass(frozen=True, eq=False)
class Cohorts:
    column: str
    names: list[str]
    codes: Ints

    @classmethod
    def of(cls, column: str, keys: Sequence[str]) -> Self:
        names = sorted(set(keys), key=lambda key: (not key, natural_order(key)))
        code_of = {name: code for code, name in enumerate(names)}
        codes = np.array([code_of[key] for key in keys], np.int64)
        return cls(column, [name or NOT_RECORDED for name in names], codes)

    def among(self, rows: Bools) -> Self:
        return replace(self, codes=self.codes[rows])

    def outcomes(self, outcome: Outcome) -> list[Outcome]:
        return [outcome.take(self.codes == code) for code in range(len(self.names))]

    def obstacle(self, outcome: Outcome) -> str | None:
        """Why no study can compare samples within these cohorts, if so."""
        if len(self.names) < 2:
            return f"every sample is from {quoted(self.names[0])}"
        # In a smaller one, no fold could both train on and hold out a comparison.
        usable = [_subjects(each) for each in self.outcomes(outcome) if len(each) >= 6]
        if len(usable := [count for count in usable if count >= 2]) < 2:
            return "fewer than two of its values have several samples that differ in outcome"
        if sum(usable) < FEWEST_SUBJECTS:
            return f"its values hold fewer than {FEWEST_SUBJECTS} {outcome.shortage.subjects}"
        return None

    def are_large(self, outcome: Outcome) -> bool:
        return 1 < len(self.names) <= MOST_UNASKED and all(
            len(each) >= FEWEST_SAMPLES
            and each.can_fit(np.ones(len(each)))
            and _subjects(each) >= FEWEST_SUBJECTS
            for each in self.outcomes(outcome)
        )

    def proposal(self, standing: Standing) -> Proposal:
        sizes = np.bincount(self.codes).tolist()
        span = " to ".join(f"{each:,}" for each in sorted({min(sizes), max(sizes)}))
        evidence = f"{listing(self.names)}, of {span} samples"
        return Proposal(Topic.COHORTS, "cohorts", evidence, [self.column], standing)


def _subjects(outcome: Outcome) -> int:
    return outcome.metric(np.arange(len(outcome))).subjects if outcome.varies else 0


def cohorts_named(layout: Layout, rows: Ints, name: str) -> Cohorts:
    table, column = layout.column("--cohort", name)
    return Cohorts.of(table.names[column], labels_of(table.words.spell(table.cells[column][rows])))


def large_cohorts(layout: Layout, rows: Ints, target: Target) -> Cohorts | None:
    """The sites of a table that validates a model, which would flatter it as they would a study."""
    names = {x for table in layout.tables if not table.is_matrix for x in table.names}
    named = [cohorts_named(layout, rows, x) for x in sorted(names) if vocabulary.is_cohort(x)]
    large = [x for x in named if x.among(target.is_known).are_large(target.known().outcome)]
    return max(large, key=lambda each: len(each.names), default=None)


def find_cohorts(
    layout: Layout, rows: Ints, annotations: list[Annotation], target: Target, options: DataOptions
) -> Cohorts | None:
    """Of several columns that name sites or studies, the finest."""
    if options.cohort:
        told = cohorts_named(layout, rows, options.cohort)
        if told.column in (target.name, target.time):
            raise InputError(f"{quoted(told.column)} is the outcome. Take it out of --cohort.")
        if obstacle := told.obstacle(target.outcome):
            raise InputError(
                f"Samples are compared only within their cohort, but in {quoted(told.column)} "
                f"{obstacle}. Where each cohort has its own outcome, no study can tell the two "
                "apart. Name another column in --cohort, or add samples."
            )
        return told
    named = [
        Cohorts.of(each.name, each.keys)
        for each in annotations
        if each.use in (Use.FEATURE, Use.UNUSED)
        and each.is_category
        and vocabulary.is_cohort(each.name)
    ]
    large = [each for each in named if each.are_large(target.outcome)]
    return max(large, key=lambda each: len(each.names), default=None)
