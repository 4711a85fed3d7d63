"""Columns that keep the study's books, and measure nothing: dates, counters, ids and remarks."""

from collections.abc import Iterator

import numpy as np

from panelist.data.meaning import vocabulary
from panelist.data.meaning.account import Proposal, Standing, Topic
from panelist.data.meaning.annotations import Annotation
from panelist.data.meaning.table import Table
from panelist.data.reading.layout import names

DATES, COUNTERS, IDS = "a date", "a row counter or run order", "ids or free text"
PEOPLE = "the names of people or families"
BY_NAME = "by its name"

_SERIAL_DATES = (1_000, 80_000)  # as spreadsheets count days
_COMPACT_DATES = (19_000_101, 21_001_231)
_COLLISIONS = 7  # ties that a measurement would show on average, where a numbering shows none
_LARGE = 1_000

_Found = tuple[str, str, Standing] | None  # a reading, and its evidence


def bookkeeping(table: Table) -> Iterator[Proposal]:
    columns = table.annotations
    is_redcap = any(x.name.startswith("redcap_") or x.name == "record_id" for x in columns)
    for column in columns:
        name = column.name
        found = _of_text(column) if column.is_text else _of_numbers(column, table.lines)
        if is_redcap and not found and (name.startswith("redcap_") or name.endswith("_complete")):
            found = "REDCap's own column", BY_NAME, Standing.TOLD
        if found:
            yield Proposal(Topic.BOOKKEEPING, *found[:2], [name], found[2], column.stake)


def _of_text(column: Annotation) -> _Found:
    distinct, cells = len(column.levels), column.counts.sum()
    if column.is_date:
        return DATES, "by its values", Standing.EVIDENT
    if distinct > max(10, cells / 2) or distinct == cells > 4:
        return IDS, f"{distinct:,} different texts in {cells:,} cells", Standing.EVIDENT
    if distinct >= 10 and 6 * distinct >= cells and np.isfinite(column.positions).all():
        return IDS, f"{distinct:,} numbered labels", Standing.GUESSED
    return (IDS, BY_NAME, Standing.GUESSED) if names.REMARK.fullmatch(column.name) else None


def _of_numbers(column: Annotation, lines: int) -> _Found:
    values = column.positions[np.isfinite(column.positions)]
    if not len(values):
        return None
    low, high, distinct = values.min(), values.max(), len(column.levels)
    if names.DATE.fullmatch(column.name) and any(
        first <= low and high <= last for first, last in (_SERIAL_DATES, _COMPACT_DATES)
    ):
        return DATES, "by its name and values", Standing.EVIDENT
    if not column.is_whole:
        return None
    if names.may_identify(column.name) and distinct > max(3, len(values) / 10):
        return IDS, "by its name and values", Standing.EVIDENT
    if distinct == len(column.codes) and _counts_rows(column, lines):
        return COUNTERS, "it numbers the rows", Standing.EVIDENT
    if vocabulary.is_order(column.name) and not column.is_category:
        return COUNTERS, BY_NAME, Standing.GUESSED
    steps = np.diff(values)
    in_order = distinct >= 10 and ((steps > 0).all() or (steps < 0).all())
    is_narrow = distinct >= 4 and low >= 10 * _LARGE and high < 1.1 * low and (values % 10).any()
    if (is_narrow or (in_order and low >= _LARGE)) and not column.in_bulk:
        return IDS, "long whole numbers, close together or in order", Standing.GUESSED
    # No measurement's values occur equally often.
    is_regular = np.bincount(column.counts)[2:].max(initial=0) >= 0.9 * distinct
    if distinct >= 15 and is_regular and is_dense(column) and not vocabulary.is_trait(column.name):
        return IDS, "its numbers occur equally often", Standing.GUESSED
    return None


def _counts_rows(column: Annotation, lines: int) -> bool:
    """Whether distinct whole numbers lie too close, or too evenly, to be measurements."""
    values = column.positions
    steps, span = np.diff(values), np.ptp(values)
    if len(values) < 10:
        return len(values) >= 4 and bool((steps == 1).all()) and values[0] in (0, 1)
    if ((steps > 0).all() or (steps < 0).all()) and span < 2 * lines:
        return True
    is_even = np.unique(np.diff(np.sort(values)), return_counts=True)[1].max() > 0.8 * len(values)
    is_even &= values.min() >= _LARGE
    # Among thousands of counts, some lack ties by chance.
    by_chance = _COLLISIONS * (1 + column.in_bulk)
    return bool(span < lines or is_even or len(values) ** 2 / (2 * span) > by_chance)


def is_dense(column: Annotation) -> bool:
    span = np.nanmax(column.positions) - np.nanmin(column.positions)
    return bool(span < 1.25 * len(column.levels))
