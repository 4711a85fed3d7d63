"""Reads samples to be scored, in the columns and level codes of a model."""

from collections.abc import Collection
from typing import Any

import numpy as np

from panelist.arrays import Floats
from panelist.data.cells import Table
from panelist.data.dataset import Columns, NewSamples
from panelist.data.genotypes import in_alleles_of
from panelist.data.groups import tie_by_names
from panelist.data.kinds import CellReader, level_codes
from panelist.data.layout import Layout, lay_out
from panelist.data.options import DataOptions
from panelist.data.outcomes import left_out_notes, read_outcome
from panelist.data.spelling import Kind, is_gap, label_key, meaning
from panelist.data.wording import listing, quoted
from panelist.errors import InputError, suggestion


def read_new(
    source: Any,
    wanted: Columns,
    *,
    optional: Collection[str] = (),
    classes: tuple[str, str] | None = None,
    **options: Any,
) -> NewSamples:
    """Read the `wanted` columns of every row. Those in `optional` may be absent.

    `classes` are the model's negative and positive label. The other keywords are the fields of
    `DataOptions`.
    """
    given = DataOptions.of(**options)
    layout = lay_out(source, given, expected=dict.fromkeys(wanted.names))
    rows, notes = layout.rows, layout.notes
    found = _locate(layout, wanted.names, set(optional))
    values = np.full((len(wanted), len(rows)), np.nan)
    for table in layout.tables:
        reader = CellReader(table, rows, layout.ids)
        here = {at: column for at, (owner, column) in found.items() if owner is table}
        numeric = [at for at in here if at not in wanted.levels]
        block = np.empty((len(numeric), len(rows)))
        for place in reader.fill(np.array([here[at] for at in numeric], np.int64), block):
            block[place] = _numbers(reader, here[numeric[place]])
        values[numeric] = block
        for at in sorted(here.keys() & wanted.levels.keys()):
            values[at] = _levels(reader, here[at], wanted.levels[at], at in wanted.genotypes, notes)
        notes += reader.notes()

    ties = tie_by_names(layout, rows, given)
    y = np.full(len(rows), -1)
    is_cls = layout.tables[-1].format == "CLS"
    if named := layout.outcome_column(given) or (is_cls and (layout.tables[-1], 0)):
        outcome = read_outcome(CellReader(named[0], rows, layout.ids), named[1], given, classes)
        y = outcome.y
        notes += outcome.notes + left_out_notes(outcome, ties.samples, "are scored, not counted")
        notes += ties.notes
    columns = Columns(wanted.names, values, wanted.levels, wanted.genotypes)
    return NewSamples(ties.samples, columns, np.maximum(y, 0), y >= 0, ties.groups()[0], notes)


def _locate(layout: Layout, wanted: list[str], optional: set[str]) -> dict[int, tuple[Table, int]]:
    """The table and column of each wanted name that is present."""
    place_of = {
        name: (table, column)
        for table in reversed(layout.tables)
        for column, name in enumerate(table.names)
    }
    if absent := [name for name in wanted if name not in place_of]:
        alike: dict[str, list[str]] = {}
        for name in sorted(place_of.keys() - set(wanted)):
            alike.setdefault(label_key(name), []).append(name)
        respelled = [name for name in absent if len(alike.get(label_key(name), ())) == 1]
        place_of |= {name: place_of[alike[label_key(name)][0]] for name in respelled}
        if respelled:
            layout.notes.append(f"Found in another case or spacing: {listing(respelled)}.")
    if lacking := [name for name in absent if name not in place_of and name not in optional]:
        sheet = layout.reading.get("sheet")
        raise InputError(
            f"{layout.tables[0].file} lacks columns that the model needs: {listing(lacking, 30)}. "
            "Add them; a cell may be empty where a value was not measured."
            + (f" The sheet {quoted(sheet)} was read; --sheet chooses another." if sheet else "")
            + suggestion(lacking[0], list(place_of)[:50_000])
        )
    return {at: place_of[name] for at, name in enumerate(wanted) if name in place_of}


def _numbers(reader: CellReader, column: int) -> Floats:
    values = reader.numbers(column)
    texts, text_of_row = reader.distinct(column)
    words = np.flatnonzero(np.array([meaning(t).kind == Kind.WORD for t in texts])[text_of_row])
    if len(words) > np.count_nonzero(~np.isnan(values)):
        raise InputError(
            f"{reader.table.file} has {reader.place(column, words[0])}, where the model needs a "
            "number. Write a number, or leave the cell empty."
        )
    return values


def _levels(
    reader: CellReader, column: int, levels: tuple[str, ...], is_genotype: bool, notes: list[str]
) -> Floats:
    texts, text_of_row = reader.distinct(column)
    name = quoted(reader.table.names[column])
    if is_genotype:
        if {"1", "2"} & set(texts):
            raise InputError(
                f"{name} in {reader.table.file} holds counts, but does not say of which allele. "
                f"Write genotypes such as {quoted(levels[0])}, or give a PLINK or VCF file."
            )
        labels = reader.genotypes(column, texts, text_of_row, expected=True) or []
        called = list(filter(None, labels))
        renamed = dict(zip(called, in_alleles_of(levels, called), strict=True))
        labels = [renamed.get(label, "") for label in labels]
    else:
        level_of = {label_key(level): level for level in levels}
        labels = ["" if is_gap(text) else level_of.get(label_key(text), text) for text in texts]
    if unseen := sorted(set(labels) - {"", *levels}):
        notes.append(
            f"{name} has values that the model never saw, which count as gaps: {listing(unseen)}. "
            f"It knows {listing(levels)}."
        )
    return level_codes(labels, levels)[text_of_row]
