"""Turns a table with a row for each sample and feature wide."""

import re
from collections.abc import Sequence

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.data.reading.cells.raw import RawTable, is_empty, word_codes
from panelist.data.reading.cells.spelling import parsed
from panelist.data.reading.formats import size_limits
from panelist.data.reading.formats.exports.parts import (
    Parts,
    chosen,
    codes_of,
    facts,
    first_filled,
    first_rows,
    is_constant_within,
)
from panelist.data.reading.layout import names
from panelist.data.reading.options import DataOptions
from panelist.data.wording import counted, listing, quoted
from panelist.errors import InputError

OCCASION = re.compile(
    r"(?i)(.*[\W_])?(a?visit(num)?|time(point)?|tp|day|week|month|year|date|event|period|session"
    r"|phase|tissue|matrix|specimen|condition|treatment|region|side|eye)s?([\W_].*)?"
)
_PLATE = re.compile(r"(?i)(plate|batch)[\W_]*(id)?")


def named_columns(table: RawTable, options: DataOptions) -> list[int | None]:
    """The columns of the sample, the feature and the value, as far as options name them."""
    given = {
        "--long-sample": options.long_sample,
        "--long-feature": options.long_feature,
        "--long-value": options.long_value,
    }
    found = [names.find(flag, name, [table])[1] if name else None for flag, name in given.items()]
    if len(set(found) - {None}) < len(found) - found.count(None):
        raise InputError(f"{', '.join(given)} must name different columns of {table.file}.")
    return found


def sample_columns(
    table: RawTable, sample: int, features: Sequence[int], options: DataOptions
) -> list[int]:
    """The ids, and what tells one person's samples apart, such as a visit or a tissue."""
    found = [sample]
    pairs = codes_of(table, sample, *features).max()
    for column, name in enumerate(table.names):
        tells = OCCASION.fullmatch(name) or name == options.outcome_column
        if tells and column not in (sample, *features) and pairs < table.rows - 1:
            more = codes_of(table, *found, column, *features).max()
            # A visit is shared by a sample's features, which the time of each reading is not.
            if more > pairs and 2 * codes_of(table, *found, column).max() <= more:
                found, pairs = [*found, column], more
    return found


def widened(
    table: RawTable,
    rows: Ints,
    sample: int,
    features: Sequence[int],
    value: int,
    options: DataOptions,
) -> Parts:
    """The parts of these rows. The first fact of each sample and each feature is its name."""
    nameless = is_empty(table.cells[sample]) | is_empty(table.cells[list(features)]).all(axis=0)
    if count := nameless[rows].sum():
        table.notes.append(f"Rows that name no sample or no feature were left out ({count:,}).")
    rows = rows[~nameless[rows]]
    if not len(rows):
        raise InputError(f"No row of {table.file} holds a sample's measurement. Check the export.")
    notes, file = table.notes, table.file
    table = chosen(table, range(len(table.names)), rows)
    keys = sample_columns(table, sample, features, options)
    of_sample, of_feature = codes_of(table, *keys), codes_of(table, *features)
    shape = int(of_feature.max()) + 1, int(of_sample.max()) + 1
    size_limits.check_shape(file, *shape[::-1])
    notes.append(
        f"{file} is a long table, and was turned wide: {counted(shape[1], 'sample')} by "
        f"{listing([table.names[at] for at in keys])}, {counted(shape[0], 'feature')} by "
        f"{quoted(table.names[features[0]])}, and values from {quoted(table.names[value])}."
    )
    of_pair = codes_of(table, *keys, *features)
    first = first_rows(of_pair)
    values = np.full(shape, np.nan)
    values[of_feature[first], of_sample[first]] = _one_each(table, value, of_pair, notes)
    others = [at for at in range(len(table.names)) if at not in (*keys, *features, value)]
    about = keys + [
        at
        for at in others
        if table.names[at]
        if is_constant_within(table.cells[at], of_sample) or _PLATE.fullmatch(table.names[at])
    ]
    if any(table.names[at] == options.outcome_column for at in {*others} - {*about}):
        raise InputError(
            f"{quoted(options.outcome_column or '')} differs between the rows of one "
            f"{quoted(table.names[sample])} in {file}. Correct it, or name the column of the "
            "samples with --long-sample."
        )
    cells = np.array([first_filled(table.cells[at], of_sample) for at in about])
    if described := [table.names[at] for at in about[1:]]:
        notes.append(
            "Columns that describe the samples are no features, unless --keep names one: "
            f"{listing(described)}."
        )
    return Parts(
        values,
        chosen(table, [*features, *others], first_rows(of_feature)),
        facts(table, [table.names[at] for at in about], cells),
    )


def _one_each(table: RawTable, value: int, of_pair: Ints, notes: list[str]) -> Floats:
    """Each pair's cell, or the mean of its numbers where its rows differ."""
    cells = table.cells[value]
    found = first_filled(cells, of_pair)
    differs = (found[of_pair].view(np.int64) != cells.view(np.int64)) & ~is_empty(cells)
    if not differs.any():
        return found
    of_word = np.array([parsed(text).value(table.decimal or ".") for text in table.words.texts])
    numbers = cells.copy()
    numbers[np.isnan(cells)] = of_word[word_codes(cells[np.isnan(cells)])]
    known = np.isfinite(numbers)
    counts = np.bincount(of_pair[known], minlength=len(found))
    sums = np.bincount(of_pair[known], numbers[known], len(found))
    averaged = (np.bincount(of_pair[differs], minlength=len(found)) > 0) & (counts > 0)
    found[averaged] = sums[averaged] / counts[averaged]
    notes.append(
        f"Where a sample has several rows for a feature, their numbers were averaged "
        f"({counted(int(averaged.sum()), 'value')})."
    )
    return found
