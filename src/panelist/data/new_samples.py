"""Reads samples to be scored, in the columns and level codes of a model."""

import re
from collections.abc import Collection
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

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
from panelist.errors import InputError


@dataclass(frozen=True)
class Design:
    """How a study read its outcome and groups, which a validation repeats."""

    classes: tuple[str, str]  # negative, positive
    split: float | None = None
    grouping: dict[str, str] = field(default_factory=dict)  # options, by name


def read_new(
    source: Any,
    wanted: Columns,
    *,
    optional: Collection[str] = (),
    design: Design | None = None,
    **options: Any,
) -> NewSamples:
    """Read the `wanted` columns of every row. Those in `optional` may be absent or unreadable.

    The other keywords are the fields of `DataOptions`.
    """
    given = DataOptions.of(**options)
    if isinstance(source, pd.Series | dict):
        source = pd.DataFrame([source])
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
            block[place] = np.nan
            with _excusing(wanted.names[numeric[place]] in optional):
                block[place] = _numbers(reader, here[numeric[place]])
        values[numeric] = block
        for at in sorted(here.keys() & wanted.levels.keys()):
            levels, is_genotype = wanted.levels[at], at in wanted.genotypes
            with _excusing(wanted.names[at] in optional):
                values[at] = _levels(reader, here[at], levels, is_genotype, notes)
        notes += reader.notes()

    is_cls = layout.tables[-1].format == "CLS"
    named = layout.outcome_column(given) or (is_cls and (layout.tables[-1], 0))
    if named and design and not (given.group or given.group_pattern):
        given = _grouped_as_in(design, layout, given)
    ties, y = tie_by_names(layout, rows, given), np.full(len(rows), -1)
    if named:
        reader, column = CellReader(named[0], rows, layout.ids), named[1]
        # This cohort's own median would define other classes than the model predicts.
        if design and design.split is not None and given.split in (None, "median"):
            is_measured = reader.is_numeric(*reader.distinct(column))
            given = replace(given, split=design.split if is_measured else None)
        outcome = read_outcome(reader, column, given, design.classes if design else None)
        y = outcome.y
        notes += outcome.notes + left_out_notes(outcome, ties.samples, "are scored, not counted")
        notes += ties.notes
    columns = Columns(wanted.names, values, wanted.levels, wanted.genotypes)
    return NewSamples(ties.samples, columns, np.maximum(y, 0), y >= 0, *ties.groups(), notes)


def _excusing(is_optional: bool) -> AbstractContextManager[None]:
    return suppress(InputError) if is_optional else nullcontext()


def _grouped_as_in(design: Design, layout: Layout, given: DataOptions) -> DataOptions:
    column, pattern = design.grouping.get("group"), design.grouping.get("group_pattern")
    if column and any(column in table.names for table in layout.tables):
        given = replace(given, group=column)
    if pattern and any(re.search(pattern, sample) for sample in layout.ids):
        given = replace(given, group_pattern=pattern)
    if design.grouping and not (given.group or given.group_pattern):
        layout.notes.append(
            f"The study grouped its samples by {quoted(column or pattern or '')}, which is not "
            "found here. If these samples are related too, give --group, or the interval is too "
            "narrow."
        )
    return given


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
