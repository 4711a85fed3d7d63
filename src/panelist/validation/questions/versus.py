"""The panel against an existing test, paired on the samples that have both."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct, structs

from panelist.arrays import Floats, Ints
from panelist.data.dataset import Columns
from panelist.outcomes.base import Outcome
from panelist.validation.intervals import Interval
from panelist.validation.measures.parts import UNCHOSEN, Correction, Part
from panelist.validation.questions.existing_test import ExistingTest
from panelist.validation.questions.kind import kind_of
from panelist.validation.scores import HeldOut


class RocBand(Struct, frozen=True):
    false_positive_rate: list[float]
    sensitivity: list[float]
    low: list[float]
    high: list[float]


class OperatingPoint(Struct, frozen=True):
    """A two-valued test is one point, and its AUC understates it. So compare at that point."""

    sensitivity: Interval
    specificity: Interval
    panel_sensitivity: Interval  # at the test's specificity


class Versus(Struct, frozen=True, kw_only=True):
    column: str
    samples: int  # that have the column
    left_out: int
    obstacle: str | None = None  # why there is no comparison
    gain: Interval | None = None  # of the panel over the test
    panel: Interval | None = None
    test: Interval | None = None
    panel_roc: RocBand | None = None
    test_roc: RocBand | None = None
    point: OperatingPoint | None = None
    with_covariates: bool = False  # the test's model holds them, as the panel's does
    fitted_here: bool = False  # the test was fitted to the external cohort, which favours it


def versus(
    table: HeldOut,
    column: Columns,
    covariates: Columns,
    weights: Sequence[Ints],
    probability: Floats | None = None,
    correction: Correction = UNCHOSEN,
    verdict: Interval | None = None,
) -> Versus:
    """`table` holds the panel's scores first, and `weights` are those of its resamples.

    `probability` (predictions,) is the panel's, and gives two classes their curves. If no sample
    is left out, the `verdict` stands as the panel's figure.
    """
    scores = np.empty_like(table.scores[0])
    for number in np.unique(table.resample):
        test = ExistingTest.fit(column, covariates, table.outcome, weights[number])
        own = table.resample == number
        scores[own] = _like(scores[own], test.score(column, covariates)[table.row[own]])
    paired = HeldOut(
        table.outcome, table.groups, table.row, table.resample, np.array([table.scores[0], scores])
    )
    found = _compare(paired, column, probability, correction)
    if verdict and found.panel and not found.left_out:
        found = structs.replace(found, panel=verdict)
    return structs.replace(found, with_covariates=bool(len(covariates)))


def external_versus(
    scores: Floats,
    outcome: Outcome,
    groups: Ints,
    column: Columns,
    covariates: Columns,
    test: ExistingTest | None = None,
) -> Versus:
    """`test` is the study's fit to all its rows. Without one, this cohort teaches it."""
    fitted = test or ExistingTest.fit(column, covariates, outcome, np.ones_like(groups))
    of_test = _like(scores, fitted.score(column, covariates))
    table = Part.external(np.array([scores, of_test]), outcome, groups)
    found = _compare(table, fitted.readable(column), scores, UNCHOSEN)
    return structs.replace(found, with_covariates=bool(len(covariates)), fitted_here=test is None)


def _like(panel: Floats, test: Floats) -> Floats:
    """A test has one score, where a panel has one for each part of the outcome."""
    return np.broadcast_to(test.T, panel.T.shape).T


def _compare(
    table: HeldOut, column: Columns, pooled: Floats | None, correction: Correction
) -> Versus:
    known = ~np.isnan(column.values[0])
    part = Part.of(table, known)
    found = Versus(column=column.names[0], samples=int(known.sum()), left_out=int(np.sum(~known)))
    if part.obstacle:
        return structs.replace(found, obstacle=part.obstacle)
    panel, test = part.performance(0, correction), part.performance(1)
    found = structs.replace(found, gain=part.gain(correction), panel=panel, test=test)
    if pooled is None:
        return found
    kept = known[table.row]
    values = column.values[0, table.row[kept]]
    own = kind_of(part.outcome).beside_test(part, pooled[kept], values, panel)
    return structs.replace(found, **own)
