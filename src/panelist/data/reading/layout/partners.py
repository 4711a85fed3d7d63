"""Markers and patients that are not where the options say: in one workbook, or changed round."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from panelist.data.reading import patterns
from panelist.data.reading.cells.raw import RawTable
from panelist.data.reading.formats import is_workbook
from panelist.data.reading.layout import names
from panelist.data.reading.layout.joining import NoSharedIdsError
from panelist.data.reading.layout.tables import Layout, lay_out
from panelist.data.reading.options import DataOptions
from panelist.data.wording import counted, listing, quoted
from panelist.errors import Choice, InputError, Stop

_MANY = 20  # numeric columns, from which a sheet with the outcome is a table of markers itself
_FEWEST, _TIMES_AS_MANY = 8, 3  # numeric columns, for a sample sheet to look like the data
_MOST_SHEETS = 6
_JUDGED_ROWS = 200


def with_partner(source: Any, options: DataOptions, expected: Collection[str]) -> Layout:
    """One data file and at most one sample sheet, each in its right place."""
    if options.samples is not None:
        return _the_right_way_round(source, options, expected)
    if options.samples_sheet:
        if not is_workbook(source):
            raise InputError("--samples-sheet has no effect without --samples or a workbook.")
        return lay_out(source, replace(options, samples=source), expected)
    layout = lay_out(source, options, expected)
    if options.sheet or not is_workbook(source) or _is_complete(layout, options, expected):
        return layout
    pairs = [*_pairs(source, layout, options, expected)]
    if not pairs:
        return layout
    if expected or not options.outcome_column:
        markers, patients, joined = pairs[0]
        joined.notes.append(f"The sheet {quoted(markers)} was joined to {quoted(patients)}.")
        return joined
    patients = pairs[0][1]
    choices = [
        Choice(
            f"join them: the {counted(_numeric(joined.tables[0]), 'column')} of {quoted(markers)} "
            f"are the markers, and {quoted(patients)} describes the samples"
            + " (safer if unsure)"
            * (len(pairs) == 1),
            {"sheet": markers, "samples_sheet": patients},
        )
        for markers, _, joined in pairs
    ]
    choices.append(Choice(f"study the columns of {quoted(patients)} alone", {"sheet": patients}))
    raise Stop.asking(
        "worksheets",
        f"In {layout.file}, the sheet {quoted(patients)} has the outcome, and the same samples "
        f"have values in {listing([each[0] for each in pairs])}. Which are the markers?",
        choices,
    )


def _is_complete(layout: Layout, options: DataOptions, expected: Collection[str]) -> bool:
    data = layout.tables[0]
    has_outcome = _has(layout.tables, options.outcome_column)
    if expected:
        return {*expected} <= {*data.names} and (has_outcome or not options.outcome_column)
    if options.outcome is not None:
        return not has_outcome or _numeric(data) >= 5 * _MANY
    has_labels = any(
        not _is_numeric(data)[at] for at in {*range(len(data.names))} - layout.bookkeeping
    )
    return has_labels and _numeric(data) >= _MANY


def _pairs(
    source: Any, read: Layout, options: DataOptions, expected: Collection[str]
) -> Iterator[tuple[str, str, Layout]]:
    """Sheets of markers, each with a sheet that has most of its samples, and the two joined."""
    from panelist.data.reading.formats.stored.workbook import tables_in

    own = str(read.reading["sheet"])
    measured, others = (each[:_MOST_SHEETS] for each in tables_in(Path(source).expanduser()))
    pairs = [(each, own) for each in measured if each != own]
    if not _has(read.tables, options.outcome_column):
        pairs = [(own, each) for each in (*others, *measured) if each != own] + pairs
    found = []
    for markers, patients in pairs:
        with suppress(InputError):
            both = replace(options, sheet=markers, samples=source, samples_sheet=patients)
            if _belong_together(joined := lay_out(source, both, expected), options, expected):
                found.append((markers, patients, joined))
    yield from sorted(found, key=lambda each: -_numeric(each[2].tables[0]))


def _belong_together(joined: Layout, options: DataOptions, expected: Collection[str]) -> bool:
    data, sheet, pairing = joined.tables[0], joined.tables[-1], joined.pairings[0]
    key = next(
        (x for at, x in enumerate(sheet.names) if pairing.sheet.texts(at) == pairing.ids), ""
    )
    # A key to the markers fits the table too, and so does any column that counts the rows.
    is_of_samples = names.may_identify(key) or not all(map(str.isdecimal, pairing.ids))
    is_of_samples &= options.outcome_column is not None or not names.FEATURE.fullmatch(key)
    if not is_of_samples or 2 * (pairing.rows >= 0).sum() < min(
        len(joined.rows), pairing.sheet.rows
    ):
        return False
    if expected:
        return {*expected} <= {*data.names, *sheet.names}
    described = {*sheet.names}
    fresh = sum(
        x not in described for x, own in zip(data.names, _is_numeric(data), strict=True) if own
    )
    return 2 * fresh > _numeric(data) and (fresh >= _numeric(sheet) or _numeric(sheet) < _MANY)


def _the_right_way_round(source: Any, options: DataOptions, expected: Collection[str]) -> Layout:
    def swapped() -> Layout:
        sheets = {"sheet": options.samples_sheet, "samples_sheet": options.sheet}
        layout = lay_out(options.samples, replace(options, samples=source, **sheets), expected)  # type: ignore[arg-type]
        layout.notes.append(
            f"The two files were given in each other's place: {layout.file} was read as the data, "
            f"and {layout.tables[-1].file} as the sample sheet."
        )
        return layout

    if options.markers_in == "sheet":
        return swapped()
    try:
        layout = lay_out(source, options, expected)
    except NoSharedIdsError:
        with suppress(InputError):
            if not options.markers_in and _numeric((other := swapped()).tables[0]) >= _FEWEST:
                return other
        raise
    data, sheet = layout.tables[0], layout.tables[-1]
    if (
        options.markers_in
        or expected
        or options.sheet
        or not _looks_like_data(sheet, data, options)
    ):
        return layout
    if (sheet.is_matrix or sheet.is_genotypes) and not data.is_matrix:
        return swapped()
    raise Stop.asking(
        "swapped files",
        f"{sheet.file} was given as the sample sheet, but has {_numeric(sheet):,} columns of "
        f"numbers, and {data.file} has {_numeric(data):,}. Which file holds the markers?",
        [
            Choice(f"{sheet.file}: the two change places", {"markers_in": "sheet"}),
            Choice(f"{data.file}, as given", {"markers_in": "data"}),
        ],
    )


def _looks_like_data(sheet: RawTable, data: RawTable, options: DataOptions) -> bool:
    if data.is_matrix or sheet.format == "CLS":
        return False
    is_used = any(_has([sheet], name) and not _has([data], name) for name in options.named_columns)
    if is_used or patterns.matched_by([*options.covariate, *options.keep], sheet.names):
        return False
    fewest = max(_FEWEST, _TIMES_AS_MANY * _numeric(data), 0.8 * len(sheet.names))
    return sheet.is_genotypes or _numeric(sheet) >= fewest


def _has(tables: Collection[RawTable], name: str | None) -> bool:
    return name is not None and any(names.position(name, x.names) is not None for x in tables)


def _is_numeric(table: RawTable) -> list[bool]:
    glance = table.cells[:, :: 1 + table.rows // _JUDGED_ROWS]
    return (np.isfinite(glance).mean(axis=1) > 0.2).tolist()


def _numeric(table: RawTable) -> int:
    return sum(_is_numeric(table))
