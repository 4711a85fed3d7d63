"""Naming the cells that lie far from all the others."""

import numpy as np

from panelist.data.dataset import Columns
from panelist.study.evaluation.scores import Configuration
from panelist.study.kind import kind_named
from panelist.study.plan import Plan

MOST_NAMED = 5
Cell = tuple[str, float, str]  # the column, the value as read, and the sample


def about_strays(plan: Plan, chosen: Configuration) -> tuple[list[str], list[str]]:
    """Cautions on the outcome and the model's columns, and notes on the other columns."""
    dataset, cautions = plan.as_read, []
    if len(rows := np.flatnonzero(plan.dataset.target.extremes(dataset.groups))):
        (values,) = kind_named(dataset.target.kind).truth(dataset.target).values()
        named = _listed([f"{values[row]:.6g} in {dataset.samples[row]!r}" for row in rows])
        cautions.append(
            f"A few outcomes lie far from all the others: {named}. Check them. The interval "
            "covers the result both with and without these samples."
        )
    before = plan.with_strays(chosen.pipeline)
    after = plan.described(chosen.pipeline)
    cells = _changed(dataset.features, before.features, after.features, dataset.samples)
    used = _changed(dataset.covariates, before.covariates, after.covariates, dataset.samples)
    panel = {dataset.features.names[at] for at in chosen.final.panel.features}
    used += [cell for cell in cells if cell[0] in panel]
    others = [cell for cell in cells if cell[0] not in panel]
    return cautions + _told(used, "in the model"), _told(others, "among the other candidates")


def _changed(raw: Columns, before: Columns, after: Columns, samples: list[str]) -> list[Cell]:
    """The farthest first."""
    if before is after:
        return []
    at, rows = np.nonzero((after.values < before.values) | (after.values > before.values))
    typical = np.nanmedian(after.values[at], axis=1)
    distance = (before.values[at, rows] - typical) / (after.values[at, rows] - typical)
    return [
        (raw.names[column], raw.values[column, row], samples[row])
        for column, row in np.column_stack([at, rows])[np.argsort(-distance, kind="stable")]
    ]


def _told(cells: list[Cell], where: str) -> list[str]:
    named = _listed([f"{name!r} is {value:.6g} in {sample!r}" for name, value, sample in cells])
    sentence = (
        f"Stray cells {where}, far from the rest of their columns: {named}. Check them. Such a "
        "value counts as lying just beyond the others."
    )
    return [sentence] if cells else []


def _listed(cells: list[str]) -> str:
    more = len(cells) - MOST_NAMED
    return "; ".join(cells[:MOST_NAMED]) + f"; and {more:,} more" * (more > 0)
