"""Gaps that a cell alone does not show: those that the user names, and codes such as 999."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache

import numpy as np

from panelist.arrays import Bools, Floats
from panelist.data.reading.cells import RawTable, chunks, word_codes
from panelist.data.reading.names import position
from panelist.data.reading.options import DataOptions
from panelist.data.reading.spelling import Kind, clean, is_bound, is_gap, label_key, meaning
from panelist.data.wording import counted, listing

_NINES = [10**digits - 1 for digits in range(2, 10)]
_OTHERS = [777, 888, 997, 998, 7777, 8888, 9997, 9998, 99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99]
_CODES = np.array([*_NINES, *_OTHERS, *(-code for code in (9, 77, 88, 666, *_NINES, *_OTHERS))])
_FEWEST_VALUES = 5  # to tell where a column's values lie
_FEWEST_NEIGHBOURS = 20
_FAR, _VERY_FAR = 3, 10  # in ranges of the other values
_CYCLES = (3, 15, 50)  # Ct values lie between the outer two, and reach the middle one
_CYCLE_NAME = re.compile(r"(?<![A-Za-z])([Cc][tq]|CQ|Crt)(?![a-z])")


def named(table: RawTable, cells: Floats, texts: Collection[str]) -> Bools:
    """Which of these cells spell one of the texts, in any case or as an equal number."""
    keys = {label_key(clean(text)) for text in texts}
    numbers = {_number(clean(text), table) for text in texts} - {None}
    found = np.isin(cells, np.array(list(numbers), np.float64))
    is_text = np.isnan(cells)
    codes, code_of_cell = np.unique(word_codes(cells[is_text]), return_inverse=True)
    words = (table.words.texts[code] for code in codes)
    is_named = [
        bool(word) and (label_key(word) in keys or _number(word, table) in numbers)
        for word in words
    ]
    found[is_text] = np.array(is_named, bool)[code_of_cell]
    return found


def _number(text: str, table: RawTable) -> float | None:
    is_number = meaning(text).kind in (Kind.NUMBER, Kind.MARKED) and not is_bound(text)
    return meaning(text).value(table.decimal or ".") if is_number else None


def blank_named(tables: Sequence[RawTable], options: DataOptions) -> list[str]:
    """Empty the cells that --gap names. Returns the notes."""
    if not options.gap:
        return []
    count = 0
    for table in tables:
        outcome = position(options.outcome_column, table.names) if options.outcome_column else None
        for part in chunks(*table.cells.shape):
            found = named(table, table.cells[part], options.gap)
            if outcome is not None and part.start <= outcome < part.stop:
                # --gap 0 means the markers, not the controls of an outcome of 0 and 1.
                labels = np.array(table.texts(outcome))
                kept = labels[~found[outcome - part.start]]
                if _classes(labels) == 2 > _classes(kept):
                    found[outcome - part.start] = False
            table.cells[part][found] = np.nan
            count += int(found.sum())
    return [f"--gap {listing(options.gap)} made gaps of {counted(count, 'cell')}."]


def _classes(labels: Iterable[str]) -> int:
    return len({label_key(label) for label in labels if not is_gap(label)})


def codes_in(values: Floats, numeric: Bools) -> dict[int, list[float]]:
    """For the columns that have any, the codes that recur far outside the other values."""

    @cache
    def is_ordinary(code: float) -> bool:
        """Whether the table has the numbers next to the code about as often as the code."""
        own = beside = 0
        for part in chunks(*values.shape):
            own += int(np.count_nonzero(values[part] == code))
            beside += int(np.count_nonzero(np.abs(values[part] - code) == 1))
        return beside >= max(own, _FEWEST_NEIGHBOURS)

    far: dict[int, dict[float, int]] = {}
    for part in chunks(*values.shape):
        block = values[part]
        is_finite = np.isfinite(block)
        low = block.min(axis=1, where=is_finite, initial=np.inf)
        high = block.max(axis=1, where=is_finite, initial=-np.inf)
        suspects = (np.isin(low, _CODES) | np.isin(high, _CODES)) & numeric[part]
        for at in np.flatnonzero(suspects).tolist():
            far[part.start + at] = _far_codes(block[at][is_finite[at]], is_ordinary)
    recurring = {code for counts in far.values() for code, count in counts.items() if count > 1}
    codes = defaultdict(list)
    for at, counts in far.items():
        for code, count in counts.items():
            # A lone one counts where another column shows it to be the file's code. 99 is too
            # common a count for that.
            if count > 1 or (code in recurring and not 0 < code < 100):
                codes[at].append(code)
    return dict(codes)


def _far_codes(values: Floats, is_ordinary: Callable[[float], bool]) -> dict[float, int]:
    is_code = np.isin(values, _CODES)
    if np.count_nonzero(~is_code) < _FEWEST_VALUES:
        return {}
    low, middle, high = np.quantile(values[~is_code], [0, 0.5, 1])
    span = high - low

    def is_far(code: float) -> bool:
        if code < 0:
            return bool(span and (low - code > _FAR * span or (low >= 0 and not is_ordinary(code))))
        if code < 100 and middle == 0 and is_ordinary(code):  # a sparse count
            return False
        # A skewed marker's next value may be as many times its highest as that is its median.
        is_leap = low < 0 or code * middle > high * high
        return bool(span and code - high > (_FAR if is_leap else _VERY_FAR) * span)

    codes, counts = np.unique(values[is_code], return_counts=True)
    return {
        code: n for code, n in zip(codes.tolist(), counts.tolist(), strict=True) if is_far(code)
    }


def may_be_cycles(values: Floats) -> bool:
    """Whether a column's numbers lie where the threshold cycles of a PCR do."""
    numbers = values[np.isfinite(values)]
    first, reached, last = _CYCLES
    return not len(numbers) or bool(numbers.min() >= first and reached <= numbers.max() <= last)


def names_cycles(name: str) -> bool:
    return _CYCLE_NAME.search(name) is not None
