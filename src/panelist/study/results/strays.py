"""Naming the cells that lie far from all the others."""

import numpy as np

from panelist.arrays import Ints
from panelist.data.dataset import Columns
from panelist.data.preparation.strays import limits_of, within
from panelist.data.reading.cells import chunks
from panelist.outcomes.base import Tolerance
from panelist.study.evaluation.scores import Configuration
from panelist.study.kinds import KINDS
from panelist.study.plan import Plan

MOST_NAMED = 5


def about_strays(plan: Plan, chosen: Configuration) -> tuple[list[str], list[str]]:
    """Cautions on the outcome and the model's columns, and notes on the other columns."""
    dataset, cautions = plan.as_read, []
    if len(rows := np.flatnonzero(plan.dataset.target.extremes(dataset.groups))):
        (values,) = KINDS[dataset.target.kind].truth(dataset.target).values()
        named = _listed([f"{values[row]:.6g} in {dataset.samples[row]!r}" for row in rows])
        cautions.append(
            f"A few outcomes lie far from all the others: {named}. Check them. The interval "
            "covers the result both with and without these samples."
        )
    described, panel = plan.described(chosen.pipeline), list(chosen.final.panel.features)
    others = np.setdiff1d(np.arange(len(dataset.features)), panel)
    treatment = "Check them." + plan.cohort.limits_strays * (
        " Models take such a value as lying just beyond the others."
    )

    def sentences(cells: list[str], where: str) -> list[str]:
        opening = f"Stray cells {where}, far from the rest of their columns"
        return [f"{opening}: {_listed(cells)}. {treatment}"] if cells else []

    def cells(raw: Columns, columns: Columns, among: Ints) -> list[str]:
        return [
            f"{raw.names[column]!r} is {raw.values[column, row]:.6g} in {dataset.samples[row]!r}"
            for column, row in _strays(columns, among, plan.dataset.target.tolerance)
        ]

    own = dataset.with_covariates(panel), described.with_covariates(panel)
    cautions += sentences(cells(*own, np.arange(len(own[0]))), "in the model")
    outside = cells(dataset.features, described.features, others)
    return cautions, sentences(outside, "among the other candidates")


def _strays(columns: Columns, among: Ints, tolerance: Tolerance) -> list[tuple[int, int]]:
    """The column and the row of each, the farthest first."""
    among, found = np.setdiff1d(among, list(columns.levels)), []
    for part in chunks(len(among), columns.values.shape[1]):
        values = columns.values[among[part]]
        limits = limits_of(values, tolerance)
        kept = within(values, limits)
        for at, row in np.argwhere((kept < values) | (kept > values)):
            distance = abs(values[at, row] - kept[at, row]) / np.ptp(limits[at])
            found.append((-distance, int(among[part][at]), int(row)))
    return [(column, row) for _, column, row in sorted(found)]


def _listed(cells: list[str]) -> str:
    more = len(cells) - MOST_NAMED
    return "; ".join(cells[:MOST_NAMED]) + f"; and {more:,} more" * (more > 0)
