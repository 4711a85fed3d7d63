"""A model against existing tests, and in subgroups, in an external cohort."""

from dataclasses import replace

import numpy as np

from panelist.arrays import Bools
from panelist.data.dataset import Columns
from panelist.data.reading.new.samples import Submission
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
            column = test.matched(column, notes)
        found.append(external_versus(*cohort, column, beside, test))
    return found


def in_subgroups(predicted: Predicted, new: Submission, counted: Bools) -> list[Subgroup]:
    table = Part.external(predicted.scores[None], predicted.outcome, predicted.groups)
    called = predicted.calibrated.get("predicted")
    return [level for each in new.by for level in subgroups(table, _among(each, counted), called)]


def _among(columns: Columns, rows: Bools) -> Columns:
    return replace(columns, values=columns.values[:, rows])
