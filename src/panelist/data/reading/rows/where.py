"""The tests of --where. They are parsed, and never evaluated as code."""

import operator
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

import numpy as np

from panelist.arrays import Bools, Ints
from panelist.data.reading.cells import gaps
from panelist.data.reading.cells.dates import days_of
from panelist.data.reading.cells.raw import RawTable
from panelist.data.reading.cells.reader import CellReader
from panelist.data.reading.cells.spelling import Form, is_bound, is_date, is_gap, label_key, parsed
from panelist.data.reading.layout import names
from panelist.data.reading.layout.tables import Layout
from panelist.data.reading.options import DataOptions
from panelist.data.reading.targets.labels import labels_of, measurements, tally
from panelist.data.wording import counted, listing, quoted
from panelist.errors import InputError, suggestion

_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_SPELLINGS = {"==": "=", "≠": "!=", "<>": "!=", "≥": ">=", "=>": ">=", "≤": "<="}
_SIGN = re.compile("|".join(sorted([*_COMPARISONS, *_SPELLINGS, "!=", "="], key=len, reverse=True)))
_QUOTES = "\"'“”‘’ "


@dataclass(frozen=True)
class Test:
    typed: str
    column: str
    sign: str
    value: str

    def refusal(self, why: str) -> InputError:
        return InputError(f"--where {self.typed!r}: {why}")


def _readings(typed: str) -> Iterator[Test]:
    """One for each sign, since a column's name may hold one too."""
    for sign in _SIGN.finditer(typed):
        column, value = typed[: sign.start()].strip(_QUOTES), typed[sign.end() :].strip()
        yield Test(typed, column, _SPELLINGS.get(sign[0], sign[0]), value)


def tested(options: DataOptions, columns: Collection[str]) -> set[str]:
    """Those of the columns that a test may name."""
    keys = {label_key(each.column) for typed in options.where for each in _readings(typed)}
    return {name for name in columns if label_key(name) in keys} if keys else set()


def narrowed(layout: Layout, options: DataOptions, is_new: bool) -> Layout:
    """With the rows that pass every test. New samples need not have each label that one names."""
    everyone = layout.rows
    for typed in options.where:
        test, table, column = _located(typed, layout)
        reader = CellReader(table, everyone, layout.ids)
        passes, is_untold = (
            each[np.isin(everyone, layout.rows)] for each in _passing(test, reader, column, is_new)
        )
        if not passes.any():
            values = Counter(labels_of(table.words.spell(table.cells[column][layout.rows])))
            del values[""]
            earlier = " that the earlier tests left" * (len(layout.rows) < len(everyone))
            raise test.refusal(
                f"none of the {counted(len(passes), 'row')}{earlier} passes. They have "
                f"{tally(values) or 'only gaps'} in {quoted(table.names[column])}."
            )
        note = f"The test {quoted(typed)} kept {passes.sum():,} of {counted(len(passes), 'row')}."
        if untold := [layout.ids[row] for row in layout.rows[is_untold & ~passes]]:
            note += f" A gap does not pass it ({len(untold):,}): {listing(untold)}."
        if label_key(test.column) in map(label_key, options.outcome_columns):
            note += " It tests the outcome, so the results hold only for samples chosen so."
        layout = layout.keeping(layout.rows[passes], f"With {typed}", note)
        layout.left_over = _still_left_over(layout.left_over, test)
    reading = layout.reading | ({"where": [*options.where]} if options.where else {})
    return replace(layout, untested=everyone, reading=reading)


def _located(typed: str, layout: Layout) -> tuple[Test, RawTable, int]:
    tests = [each for each in _readings(typed) if each.column]
    if not tests:
        raise InputError(
            f"--where {typed!r} is no test. Write one such as 'visit=baseline', 'site!=A,B' or "
            "'age>=50', in quotation marks, since a shell takes > and < for its own."
        )
    for test in reversed(tests):
        if any(names.position(test.column, each.names) is not None for each in layout.tables):
            return test, *layout.column("--where", test.column)
    if names.SAMPLE.fullmatch(tests[0].column):  # the ids that head a matrix are no column
        return tests[0], RawTable.of_texts(layout.file, [(tests[0].column, layout.ids)]), 0
    return tests[0], *layout.column("--where", tests[0].column)


def _passing(test: Test, reader: CellReader, column: int, is_lenient: bool) -> tuple[Bools, Bools]:
    """The reader's rows that pass, and those that have a gap."""
    texts, text_of_row = reader.distinct(column)
    is_numeric = reader.is_numeric(texts, text_of_row)
    is_untold = np.array([*map(is_gap, texts)])[text_of_row]
    if test.sign in _COMPARISONS:
        if all(is_date(text) or is_gap(text) for text in texts) and not is_untold.all():
            if not is_date(value := test.value.strip(_QUOTES)):
                raise test.refusal("that column holds dates. Write one such as 2021-03-31.")
            values, limit = days_of(texts)[text_of_row], days_of([value])[0]
        elif is_numeric or is_untold.all():
            values, limit = measurements(reader, column), _limit(test, reader.table)
        else:
            raise test.refusal(
                f"that column holds labels, which have no order: {_labels(reader, column)}. "
                f"Name those to keep, as in '{test.column}=A,B'."
            )
        return _COMPARISONS[test.sign](values, limit), np.isnan(values)
    is_named = np.zeros(len(reader.rows), bool)
    whole = _equal(reader, column, test.value.strip(_QUOTES))  # a label may hold a comma
    for part in [test.value] if whole.any() else test.value.split(","):
        found = _equal(reader, column, part := part.strip(_QUOTES))
        if not (found.any() or is_lenient or is_gap(part)):
            hint = suggestion(part, texts[:5_000]) * (not is_numeric) + _one_at_a_time(test)
            raise test.refusal(
                f"no row has {quoted(part)}.{hint} It has {_labels(reader, column)}."
            )
        is_named |= found
    if is_numeric:
        is_untold |= np.isnan(measurements(reader, column))
    return is_named if test.sign == "=" else ~is_named & ~is_untold, is_untold


def _equal(reader: CellReader, column: int, label: str) -> Bools:
    texts, text_of_row = reader.distinct(column)
    found = gaps.named(reader.table, reader.table.cells[column][reader.rows], [label])
    if is_gap(label):
        return np.array([*map(is_gap, texts)])[text_of_row]
    if not found.any() and parsed(label).form is Form.MARKED:  # the file may have another mark
        found = measurements(reader, column) == parsed(label).with_point
    if found.any() or "*" not in label:
        return found
    return np.array([bool(text) and fnmatchcase(text, label) for text in texts])[text_of_row]


def _limit(test: Test, table: RawTable) -> float:
    text = test.value.strip(_QUOTES)
    number = parsed(text)
    if number.form not in (Form.NUMBER, Form.MARKED) or is_bound(text):
        raise test.refusal(f"{quoted(text)} is no number.{_one_at_a_time(test)}")
    limit = number.value(table.decimal or ".")
    return float(np.fmin(number.with_point, number.with_comma)) if np.isnan(limit) else limit


def _one_at_a_time(test: Test) -> str:
    return " Give each test its own --where." * bool(_SIGN.search(test.value))


def _labels(reader: CellReader, column: int) -> str:
    texts = reader.table.words.spell(reader.table.cells[column][reader.rows])
    return tally(Counter(filter(None, labels_of(texts)))) or "only gaps"


def _still_left_over(sheet: RawTable | None, test: Test) -> RawTable | None:
    """Of a sheet's rows without data, only those that pass are a loss."""
    if sheet is None or (column := names.position(test.column, sheet.names)) is None:
        return None
    rows: Ints = np.arange(sheet.rows)
    try:
        rows = rows[_passing(test, CellReader(sheet, rows, [""] * len(rows)), column, True)[0]]
    except InputError:
        return None
    return sheet.aligned(rows) if len(rows) else None
