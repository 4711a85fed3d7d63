"""Columns that keep the study's books, and measure nothing: dates, counters, ids and remarks."""

from collections.abc import Sequence

import numpy as np

from panelist.data.guards import vocabulary
from panelist.data.guards.annotations import Annotation
from panelist.data.reading import names

DATES, COUNTERS, IDS, FORMS = "dates", "row counters", "ids or free text", "REDCap's own columns"

_SERIAL_DATES = (1_000, 80_000)  # as spreadsheets count days
_COMPACT_DATES = (19_000_101, 21_001_231)
_COLLISIONS = 7  # ties that a measurement would show on average, where a numbering shows none
_LARGE = 10_000
_FEW_LARGE = 3  # more columns of large whole numbers are readings, such as peak areas


def find_bookkeeping(annotations: Sequence[Annotation], rows: int) -> dict[Annotation, str]:
    """What each such column is. `rows` counts those without an outcome too."""
    large = [each for each in annotations if each.is_whole and _least(each) >= _LARGE]
    is_redcap = any(
        each.name.startswith("redcap_") or each.name == "record_id" for each in annotations
    )
    found = {}
    for each in annotations:
        if what := _of_text(each) if each.is_text else _of_numbers(each, rows):
            found[each] = what
        elif each in large and len(large) <= _FEW_LARGE and _is_serial_number(each):
            found[each] = IDS
        elif is_redcap and (each.name.startswith("redcap_") or each.name.endswith("_complete")):
            found[each] = FORMS
    return found


def _of_text(column: Annotation) -> str | None:
    if column.is_date:
        return DATES
    distinct, cells = len(column.levels), column.counts.sum()
    mostly_distinct = distinct > max(10, cells / 2) or distinct == cells > 4
    numbered_sets = distinct >= 10 and 6 * distinct >= cells and np.isfinite(column.positions).all()
    return IDS if mostly_distinct or numbered_sets or names.REMARK.fullmatch(column.name) else None


def _of_numbers(column: Annotation, rows: int) -> str | None:
    present = column.positions[np.isfinite(column.positions)]
    if not len(present):
        return None
    if names.DATE.fullmatch(column.name) and any(
        low <= present.min() and present.max() <= high
        for low, high in (_SERIAL_DATES, _COMPACT_DATES)
    ):
        return DATES
    if not column.is_whole:
        return None
    if names.may_identify(column.name) and len(column.levels) > max(3, len(present) / 10):
        return IDS
    if _counts_rows(column, rows) or (vocabulary.is_order(column.name) and not column.is_category):
        return COUNTERS
    return IDS if _numbers_sets(column) and not vocabulary.is_trait(column.name) else None


def _counts_rows(column: Annotation, rows: int) -> bool:
    """Whether whole numbers run on from row to row, or number the rows in some other order."""
    values = column.positions
    if len(column.levels) < len(values) or not np.isfinite(values).all():
        return False
    steps, span = np.diff(values), np.ptp(values)
    if len(values) < 10:
        return len(values) >= 4 and bool((steps == 1).all()) and values[0] in (0, 1)
    in_order = (steps > 0).all() or (steps < 0).all()
    if in_order and (span < 2 * rows or _least(column) >= 1_000):
        return True
    # Among thousands of counts, some lack ties by chance.
    by_chance = _COLLISIONS * (1 + column.in_bulk)
    return bool(span < rows or len(values) ** 2 / (2 * span) > by_chance)


def _numbers_sets(column: Annotation) -> bool:
    """Whether numbers such as 1 to 30 occur equally often, which no measurement's do."""
    sizes = np.bincount(column.counts)
    regular = sizes[2:].max(initial=0) >= 0.9 * len(column.levels)
    return len(column.levels) >= 15 and regular and is_dense(column)


def is_dense(column: Annotation) -> bool:
    span = np.nanmax(column.positions) - _least(column)
    return bool(span < 1.25 * len(column.levels))


def _is_serial_number(column: Annotation) -> bool:
    """Whether long numbers are all as long, and too close or too long to be readings."""
    low, high = _least(column), np.nanmax(column.positions)
    if len(column.levels) < 4 or not np.isfinite(high) or not np.nansum(column.positions % 10):
        return False
    same_length = len(str(int(low))) == len(str(int(high)))
    return bool(high < 1.1 * low or (same_length and low >= 10 * _LARGE))


def _least(column: Annotation) -> float:
    return float(np.nanmin(column.positions))
