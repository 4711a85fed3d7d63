"""Performance in each level of a column."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from msgspec import Struct

from panelist.arrays import Array, Bools
from panelist.data.dataset import Columns
from panelist.data.wording import NOT_RECORDED
from panelist.validation.intervals import Interval
from panelist.validation.measures.parts import UNCHOSEN, Correction, Part
from panelist.validation.questions.kind import kind_of
from panelist.validation.scores import HeldOut

MOST_VALUES = 10  # a numeric column with more is cut into thirds


class Subgroup(Struct, frozen=True, kw_only=True):
    column: str
    level: str
    samples: int
    groups: int
    performance: Interval | None = None
    obstacle: str | None = None  # why there is none
    added: Interval | None = None  # over the covariates' own model
    sensitivity: Interval | None = None  # at the model's threshold, even in a level of one class
    specificity: Interval | None = None


def subgroups(
    table: HeldOut, column: Columns, called: Array | None = None, correction: Correction = UNCHOSEN
) -> list[Subgroup]:
    """`table` holds the panel's scores and then, if there is one, those of the covariates' model.

    For an external cohort it is a `Part.external`. `called` (predictions,) is for two classes.
    """
    found, ungrouped = [], replace(table, groups=np.arange(len(table.groups)))
    for level, among in levels_of(column).items():
        groups = len(np.unique(table.groups[among]))
        # A level that is one group, such as a site, asks how the model does within that group.
        own = table if groups > 1 else ungrouped
        part = Part.of(own, among)
        has_baseline = len(table.scores) > 1 and not part.obstacle
        found.append(
            Subgroup(
                column=column.names[0],
                level=level,
                samples=int(among.sum()),
                groups=groups,
                performance=None if part.obstacle else part.performance(0, correction),
                obstacle=part.obstacle,
                added=part.gain(correction) if has_baseline else None,
                **({} if called is None else kind_of(own.outcome).in_subgroup(own, among, called)),
            )
        )
    return found


def levels_of(column: Columns) -> dict[str, Bools]:
    """The samples of each level that has any, for a single column."""
    values = column.values[0]
    known = values[~np.isnan(values)]
    if column.levels:
        levels = {name: values == code for code, name in enumerate(column.levels[0])}
    elif len(distinct := np.unique(known)) <= MOST_VALUES:
        levels = {f"{each:.12g}": values == each for each in distinct}
    else:
        cuts = np.unique(np.quantile(known, [1 / 3, 2 / 3], method="lower"))
        levels = {f"≤ {cuts[0]:.12g}": values <= cuts[0]}
        for low, high in pairwise(cuts):
            levels[f"> {low:.12g}, ≤ {high:.12g}"] = (low < values) & (values <= high)
        levels[f"> {cuts[-1]:.12g}"] = values > cuts[-1]
    levels[NOT_RECORDED] = np.isnan(values)
    return {name: among for name, among in levels.items() if among.any()}
