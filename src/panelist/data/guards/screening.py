"""Runs the guards over one data set, in the order in which each needs the others."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from panelist.arrays import Ints
from panelist.data.dataset import Columns
from panelist.data.guards import batches, bookkeeping, relatives, restatements
from panelist.data.guards.annotations import Annotation, Use, find_annotations
from panelist.data.guards.groups import subject_columns, tie_by_names, tie_identical_rows
from panelist.data.reading.columns import Gathered
from panelist.data.reading.layout import Layout
from panelist.data.reading.options import DataOptions
from panelist.data.reading.targets import Target
from panelist.data.wording import listing

PEOPLE = "naming people or families"
MOST_BATCHES = 7  # that a figure can tell apart


class Screening:
    def __init__(
        self,
        layout: Layout,
        rows: Ints,
        options: DataOptions,
        uses: Sequence[np.ndarray],
        target: Target,
    ) -> None:
        self._layout, self._options, self._uses, self._target = layout, options, uses, target
        self._annotations = found = find_annotations(layout.tables, uses, rows, layout.ids)
        restatements.refuse_censored_time(found, target)
        self._bookkeeping = bookkeeping.find_bookkeeping(found, layout.tables[0].rows)
        self._batches = batches.find_named_batches(found)
        self._consequences = restatements.find_consequences(found, target)
        unfit = self._consequences | self._bookkeeping
        unfit |= dict.fromkeys(self._batches, batches.BATCHES)
        self._left_out = {column.place: what for column, what in unfit.items()}
        self._left_out |= dict.fromkeys(subject_columns(layout, options), PEOPLE)
        self.ties = tie_by_names(layout, rows, options)
        self._group_an_order()

    def feature_columns(self) -> list[Ints]:
        """Of each table, less those that are plainly no measurements."""
        chosen = [use == Use.FEATURE for use in self._uses]
        for table, column in self._left_out:
            chosen[table][column] = False
        return [
            np.flatnonzero(each | (use == Use.KEPT))
            for each, use in zip(chosen, self._uses, strict=True)
        ]

    def find_relatives(self, gathered: Gathered, comparable: Columns) -> Gathered:
        """Tie related samples, and drop the features that turn out to name them.

        `comparable` holds the same features after their assays' normalisation.
        """
        self._comparable = comparable
        if self._options.independent:
            return gathered
        if tie_identical_rows(self.ties, gathered.columns.values):
            relatives.tie_relatives(self.ties, comparable, self._annotations, self._bookkeeping)
        groups = self.ties.groups()[0]
        naming = [
            column
            for column in self._annotations
            if column.use is Use.FEATURE and column.place not in self._left_out
            if relatives.identifies_people(column, groups)
        ]
        self._left_out |= {column.place: PEOPLE for column in naming}
        if naming:
            is_shared = comparable is gathered.columns
            gathered = gathered.without({column.name for column in naming})
            self._comparable = gathered.columns if is_shared else comparable
        return gathered

    def check_batches(self) -> list[str]:
        """Warnings of batches that predict the outcome, unless one stops the run."""
        suspects = [
            column
            for column in self._annotations
            if column not in self._consequences
            if self._left_out.get(column.place) != PEOPLE or column.counts.max() == 1
        ]
        outcome, groups = self._target.outcome, self.ties.groups()[0]
        responses = outcome.response(np.ones(len(groups), np.int64))
        strata = np.unique(self._target.labels, return_inverse=True)[1]
        if self._target.measured is not None and self._target.threshold is None:
            strata = batches.stretches(responses[0], int(np.clip(len(groups) // 15, 1, 8)))
        known = groups, suspects, self._batches, self._bookkeeping
        guards = (batches.BatchGuard(self._comparable, y, strata, *known) for y in responses)
        self._warnings = {name: text for guard in guards for name, text in guard.check()}
        return list(self._warnings.values())

    def batch_labels(self) -> list[Columns]:
        """The columns that were taken for batches, or that `check_batches` warned of."""
        return [
            _as_labels(column)
            for column in self._annotations
            if column in self._batches or column.name in self._warnings
            if len(column.levels) > 1
        ]

    def check_restatements(self, gathered: Gathered) -> list[str]:
        data = self._layout.tables[0]
        may_stop = gathered.among([np.flatnonzero(self._uses[0] == Use.FEATURE)])
        return restatements.check_restatements(
            gathered.columns,
            self._annotations,
            self._target,
            may_stop & (not data.is_matrix),
            data.file,
        )

    def left_out_notes(self) -> list[str]:
        by_reason = defaultdict(list)
        for (table, column), what in sorted(self._left_out.items()):
            if self._uses[table][column] is Use.FEATURE:
                by_reason[what].append(self._layout.tables[table].names[column])
        return [
            f"Left out as {what}, and so no feature unless --keep names it: {listing(found)}."
            for what, found in by_reason.items()
        ]

    def _group_an_order(self) -> None:
        """Grouping by single dates or positions would leave near neighbours on both sides."""
        for column in self._annotations:
            is_order = column in self._bookkeeping and (column.is_date or not column.is_text)
            is_order &= self._left_out.get(column.place) != PEOPLE
            if column.use is Use.GROUP and is_order and column.counts.max() == 1:
                keys = [f"stretch {each + 1}" for each in batches.stretches(column.positions, 10)]
                self.ties.notes.clear()
                self.ties.link(column.name, keys, f"lie next to each other in {column.name!r}")


def _as_labels(column: Annotation) -> Columns:
    """Many dates or numbers become quarters of their order; of many names, the rarer are pooled."""
    codes, levels, is_known = column.codes.copy(), column.levels, column.codes >= 0
    if len(levels) > MOST_BATCHES and (column.is_date or not column.is_text):
        is_known &= np.isfinite(column.positions)
        codes[is_known] = batches.stretches(column.positions[is_known], 4)
        levels = [f"quarter {number}" for number in range(1, 5)]
    elif len(levels) > MOST_BATCHES:
        largest = np.sort(np.argsort(-column.counts, kind="stable")[: MOST_BATCHES - 1])
        codes = np.where(np.isin(codes, largest), np.searchsorted(largest, codes), len(largest))
        levels = [*(levels[code] for code in largest), "all others"]
    return Columns([column.name], np.where(is_known, codes, np.nan)[None], {0: tuple(levels)})
