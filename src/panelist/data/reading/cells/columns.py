"""Gathers chosen columns into `Columns`."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from panelist.arrays import Bools, Ints
from panelist.data.dataset import Columns
from panelist.data.reading.cells.raw import chunks
from panelist.data.reading.cells.reader import CellReader, level_codes
from panelist.data.reading.layout.tables import Layout
from panelist.data.reading.options import DataOptions
from panelist.errors import InputError

MOST_LEVELS = 20


@dataclass(frozen=True)
class Gathered:
    columns: Columns
    origins: Ints  # (columns, 2): the table, and the column in it

    def among(self, columns: Sequence[Collection[int]]) -> Bools:
        """Which of these columns are among those given for each table."""
        table, column = self.origins.T
        found = np.zeros(len(table), bool)
        for index, chosen in enumerate(columns):
            found |= (table == index) & np.isin(column, list(chosen))
        return found

    def without(self, names: Collection[str]) -> "Gathered":
        """Closes the ranks in place: a copy would double the memory."""
        old = self.columns
        kept = np.flatnonzero([name not in names for name in old.names])
        for part in chunks(len(kept), old.values.shape[1]):
            old.values[part] = old.values[kept[part]]
        moved = {at: new for new, at in enumerate(kept.tolist()) if at in old.levels}
        columns = Columns(
            [old.names[at] for at in kept.tolist()],
            old.values[: len(kept)],
            {new: old.levels[at] for at, new in moved.items()},
            frozenset(moved[at] for at in old.genotypes & moved.keys()),
            old.gaps,
        )
        return Gathered(columns, self.origins[kept])


def gather(
    readers: Sequence[CellReader], chosen: Sequence[Ints], gap: Sequence[str] = ()
) -> Gathered:
    """The chosen columns of each reader's table, in which the texts of `gap` were blanked."""
    tables = np.repeat(np.arange(len(chosen)), [len(columns) for columns in chosen])
    origins = np.column_stack([tables, np.concatenate(chosen)])
    values = np.empty((len(origins), len(readers[0].rows)))
    names: list[str] = []
    levels: dict[int, tuple[str, ...]] = {}
    genotypes: set[int] = set()
    gaps: dict[str, tuple[str, ...]] = {}
    for reader, columns in zip(readers, chosen, strict=True):
        start = len(names)
        names += [reader.table.names[column] for column in columns.tolist()]
        block = values[start : len(names)]
        gaps |= dict.fromkeys(names[start:] if gap else (), tuple(gap))
        numeric = np.ones(len(columns), bool)
        for at in reader.fill(columns, block):
            column = int(columns[at])
            texts, text_of_row = reader.distinct(column)
            if reader.is_numeric(texts, text_of_row):
                if words := reader.blank_undetermined(column, texts):
                    gaps[names[start + at]] = (*gap, *words)
                block[at] = reader.numbers(column)
                continue
            numeric[at] = False
            if labels := reader.genotypes(column, texts, text_of_row):
                genotypes.add(start + at)
            else:
                labels = reader.categories(column, texts, text_of_row)
            levels[start + at] = tuple(sorted(set(labels) - {""}))
            block[at] = level_codes(labels, levels[start + at])[text_of_row]
        for at, codes in reader.blank_codes(columns, block, numeric).items():
            gaps[names[start + at]] = (*gaps.get(names[start + at], ()), *codes)
    return Gathered(Columns(names, values, levels, frozenset(genotypes), gaps), origins)


def single_column(
    layout: Layout, rows: Ints, flag: str, name: str, options: DataOptions
) -> Columns:
    """The column that an option names, from whichever table has it."""
    table, column = layout.column(flag, name)
    found = gather([CellReader(table, rows, layout.ids)], [np.array([column])], options.gap).columns
    values = found.values[0]
    if np.isnan(values).all():
        raise InputError(f"{flag} {name!r}: that column is empty in the samples that are used.")
    if len(found.levels.get(0, ())) > max(MOST_LEVELS, len(rows) / 4):
        raise InputError(
            f"{flag} {name!r} holds ids or free text. Name a column with a few levels."
        )
    return found


def subgroup_column(layout: Layout, rows: Ints, name: str, options: DataOptions) -> Columns:
    found = single_column(layout, rows, "--by", name, options)
    levels = len(np.unique(found.values[~np.isnan(found.values)]))
    if levels > max(MOST_LEVELS, len(rows) / 20):
        raise InputError(
            f"--by {name!r} has {levels:,} different values, which leaves too few samples in each. "
            "Add a column of a few bands, and name that."
        )
    return found
