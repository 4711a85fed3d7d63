"""A model against existing tests, and in subgroups, in an external cohort."""

from dataclasses import replace

import numpy as np

from panelist.arrays import Bools
from panelist.data.dataset import Columns
from panelist.data.reading.new.samples import Submission, in_levels
from panelist.data.wording import listing, quoted
from panelist.errors import InputError
from panelist.study.kind import Predicted
from panelist.validation.measures.parts import Part
from panelist.validation.questions.existing_test import ExistingTest
from panelist.validation.questions.subgroups import Subgroup, subgroups
from panelist.validation.questions.versus import Versus, external_versus


def against_tests(
    predicted: Predicted,
    new: Submission,
    counted: Bools,
    covariates: int,
    tests: dict[str, ExistingTest],
    notes: list[str],
) -> list[Versus]:
    """`predicted` holds the `counted` samples, and `tests` are those that the study fitted."""
    beside = _among(new.columns.take(range(covariates)), counted)
    found, cohort = [], (predicted.scores, predicted.outcome, predicted.groups)
    for column in (_among(each, counted) for each in new.versus):
        if np.isnan(column.values).all():
            raise InputError(f"--versus {column.names[0]!r} is empty in the samples that count.")
        if test := tests.get(column.names[0]):
            column = _as_in_study(column, test, notes)
        found.append(external_versus(*cohort, column, beside, test))
    return found


def in_subgroups(predicted: Predicted, new: Submission, counted: Bools) -> list[Subgroup]:
    table = Part.external(predicted.scores[None], predicted.outcome, predicted.groups)
    called = predicted.calibrated.get("predicted")
    return [level for each in new.by for level in subgroups(table, _among(each, counted), called)]


def _among(columns: Columns, rows: Bools) -> Columns:
    return replace(columns, values=columns.values[:, rows])


def _as_in_study(column: Columns, test: ExistingTest, notes: list[str]) -> Columns:
    name, known = quoted(column.names[0]), test.codings[0].levels
    if not known:
        if column.levels:
            raise InputError(
                f"--versus {name} held numbers in the study, but here {listing(column.levels[0])}. "
                "Write it as the study did, or rename the column to compare with it as it is."
            )
        return column
    matched, unseen = in_levels(column, known)
    if np.isnan(matched.values).all():
        raise InputError(
            f"--versus {name} held {listing(known)} in the study, but here {listing(unseen)}. "
            "Write it as the study did, or rename the column to compare with it as it is."
        )
    if unseen:
        notes.append(
            f"{name} has values that the study never saw, whose samples are left out of that "
            f"comparison: {listing(unseen)}."
        )
    return matched
