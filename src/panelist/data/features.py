"""Gathers chosen columns into `Columns`, leaving out those that are no measurements."""

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, field

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.data import names
from panelist.data.cells import chunks
from panelist.data.dataset import Columns
from panelist.data.kinds import CellReader, level_codes
from panelist.data.spelling import is_date, is_gap
from panelist.data.wording import listing

_SERIAL_DATES = (1_000, 80_000)  # as spreadsheets count days
_COMPACT_DATES = (19_000_101, 21_001_231)


@dataclass(frozen=True)
class Choice:
    """Columns of one table."""

    reader: CellReader
    columns: Ints
    asked_for: Container[int]  # these stay, whatever they hold


@dataclass
class Gathered:
    columns: Columns
    origins: Ints  # (columns, 2): the index of the choice, and the column in its table
    left_out: dict[str, list[str]] = field(default_factory=dict)  # names, by what they are

    def notes(self) -> list[str]:
        return [
            f"Left out as {what}: {listing(found)}. To use one as a feature, name it in --keep."
            for what, found in self.left_out.items()
        ]


def gather(choices: Sequence[Choice]) -> Gathered:
    origins = np.array(
        [
            np.repeat(np.arange(len(choices)), [len(choice.columns) for choice in choices]),
            np.concatenate([choice.columns for choice in choices]),
        ]
    ).T
    values = np.empty((len(origins), len(choices[0].reader.rows)))
    all_names: list[str] = []
    levels: dict[int, tuple[str, ...]] = {}
    genotypes: set[int] = set()
    unfit: dict[int, str] = {}
    for choice in choices:
        reader, start = choice.reader, len(all_names)
        table = reader.table
        all_names += [table.names[column] for column in choice.columns.tolist()]
        block = values[start : len(all_names)]
        for at in reader.fill(choice.columns, block):
            column = int(choice.columns[at])
            texts, text_of_row = reader.distinct(column)
            if reader.is_numeric(texts, text_of_row):
                block[at] = reader.numbers(column)
                continue
            if labels := reader.genotypes(column, texts, text_of_row):
                genotypes.add(start + at)
            elif column not in choice.asked_for and (
                what := _unfit_text(table.names[column], texts, text_of_row)
            ):
                unfit[start + at] = what
                continue
            else:
                labels = reader.categories(column, texts, text_of_row)
            levels[start + at] = tuple(sorted(set(labels) - {""}))
            block[at] = level_codes(labels, levels[start + at])[text_of_row]
        if not table.is_matrix:
            for at, what in _unfit_numbers(choice, block).items():
                if start + at not in levels and choice.columns[at] not in choice.asked_for:
                    unfit.setdefault(start + at, what)
    gathered = Gathered(Columns(all_names, values, levels, frozenset(genotypes)), origins)
    return _without(gathered, unfit) if unfit else gathered


def _without(gathered: Gathered, unfit: dict[int, str]) -> Gathered:
    """Closes the ranks in place: a copy would double the memory."""
    old = gathered.columns
    kept = np.delete(np.arange(len(old)), list(unfit))
    for part in chunks(len(kept), old.values.shape[1]):
        old.values[part] = old.values[kept[part]]
    left_out = defaultdict(list)
    for at in sorted(unfit):
        left_out[unfit[at]].append(old.names[at])
    moved = dict(zip(old.levels, np.searchsorted(kept, list(old.levels)).tolist(), strict=True))
    columns = Columns(
        [old.names[at] for at in kept.tolist()],
        old.values[: len(kept)],
        {moved[at]: levels for at, levels in old.levels.items()},
        frozenset(moved[at] for at in old.genotypes),
    )
    return Gathered(columns, gathered.origins[kept], left_out)


def _unfit_text(name: str, texts: list[str], text_of_row: Ints) -> str | None:
    present = {
        text: count
        for text, count in zip(texts, np.bincount(text_of_row).tolist(), strict=True)
        if not is_gap(text)
    }
    cells = sum(present.values())
    if 2 * sum(count for text, count in present.items() if is_date(text)) > cells:
        return "dates"
    mostly_distinct = len(present) > max(10, cells / 2) or len(present) == cells > 4
    if mostly_distinct or names.REMARK.fullmatch(name):
        return "ids or free text"
    return None


def _unfit_numbers(choice: Choice, block: Floats) -> dict[int, str]:
    """Row counters, numeric ids and numeric dates, by their place in `block`."""
    table = choice.reader.table
    unfit = {}
    for part in chunks(len(block), block.shape[1]):
        whole = part.start + np.flatnonzero(~(np.abs(np.modf(block[part])[0]) > 0).any(axis=1))
        # Rows without an outcome leave holes in a counter, so spans are held against all rows.
        spans = np.fmax.reduce(block[whole], axis=1), np.fmin.reduce(block[whole], axis=1)
        narrow = (spans[0] >= spans[1] + block.shape[1] - 1) & (
            spans[0] < spans[1] + 2 * table.rows
        )
        for at in whole[narrow].tolist():
            if _counts_rows(block[at], table.rows):
                unfit[at] = "row counters"
    for at, column in enumerate(choice.columns.tolist()):
        name = table.names[column]
        if names.DATE.fullmatch(name) and _are_dates(block[at]):
            unfit[at] = "dates"
        elif names.may_identify(name) and _are_ids(block[at]):
            unfit.setdefault(at, "ids or free text")
    return unfit


def _counts_rows(values: Floats, rows: int) -> bool:
    """Whether whole numbers run on from row to row, or number the rows in some other order."""
    if not np.isfinite(values).all():
        return False
    steps = np.diff(values)
    if len(values) < 10:
        return len(values) >= 4 and bool((steps == 1).all()) and values[0] in (0, 1)
    in_order = bool((steps > 0).all() or (steps < 0).all())
    return in_order or bool(np.ptp(values) < rows and len(np.unique(values)) == len(values))


def _are_dates(values: Floats) -> bool:
    present = values[~np.isnan(values)]
    return len(present) > 0 and any(
        low <= present.min() and present.max() <= high
        for low, high in (_SERIAL_DATES, _COMPACT_DATES)
    )


def _are_ids(values: Floats) -> bool:
    present = values[np.isfinite(values)]
    return bool((present == np.round(present)).all()) and len(np.unique(present)) > max(
        3, len(present) / 10
    )
