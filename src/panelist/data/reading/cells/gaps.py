"""Gaps that a cell alone does not show: those that the user names, and codes such as 999."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import compress

import numpy as np

from panelist.arrays import Bools, Floats
from panelist.data.reading.cells.raw import RawTable, chunks, word_codes
from panelist.data.reading.cells.spelling import Form, clean, is_bound, is_gap, label_key, parsed
from panelist.data.reading.layout.names import position
from panelist.data.reading.options import DataOptions
from panelist.data.wording import counted, listing

_NINES = [10**digits - 1 for digits in range(2, 10)]
_OTHERS = [777, 888, 997, 998, 7777, 8888, 9997, 9998, 99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99]
_CODES = np.array([*_NINES, *_OTHERS, *(-code for code in (9, 77, 88, 666, *_NINES, *_OTHERS))])
_FEWEST_VALUES = 5  # to tell where a column's values lie
_FEWEST_NEIGHBOURS = 20
_FEWEST_ANSWERS, _MOST_CODES, _MOST_CODED = 10, 5, 0.2  # in a column of a survey; the last a share
_CHANCE_OF_HOLE = 0.002
_WIDEST_SURVEY = 200  # columns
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
    is_number = parsed(text).form in (Form.NUMBER, Form.MARKED) and not is_bound(text)
    return parsed(text).value(table.decimal or ".") if is_number else None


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


def is_code(text: str) -> bool:
    """Whether a text is a number that often stands for a gap."""
    return bool(parsed(text).with_point in _CODES or parsed(text).with_point <= -3)


def codes_in(values: Floats, numeric: Bools, is_matrix: bool) -> dict[int, list[float]]:
    """For the columns that have any, the codes that recur outside the other values."""

    @cache
    def is_ordinary(code: float) -> bool:
        """Whether the table has the numbers next to the code about as often as the code."""
        own = beside = 0
        for part in chunks(*values.shape):
            own += int(np.count_nonzero(values[part] == code))
            beside += int(np.count_nonzero(np.abs(values[part] - code) == 1))
        return beside >= max(own, _FEWEST_NEIGHBOURS)

    far: dict[int, dict[float, int]] = {}
    below_zero: list[int] = []
    for part in chunks(*values.shape):
        block = values[part]
        is_finite = np.isfinite(block)
        low = block.min(axis=1, where=is_finite, initial=np.inf)
        high = block.max(axis=1, where=is_finite, initial=-np.inf)
        suspects = (np.isin(low, _CODES) | np.isin(high, _CODES)) & numeric[part]
        is_signed = (low < 0) & (low == np.floor(low)) & (high > 0) & numeric[part]
        below_zero += (part.start + np.flatnonzero(is_signed)).tolist()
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
    for at, negative in _negative_codes(values, [] if is_matrix else below_zero).items():
        codes[at] = sorted({*codes[at], *negative})
    return dict(codes)


def _negative_codes(values: Floats, columns: list[int]) -> dict[int, list[float]]:
    """A survey's -1 for 'do not know' and -3 for 'no answer', among answers from zero up."""
    suspects = list(_with_few_negatives(values, columns))
    if len(columns) - len(suspects) > max(_FEWEST_NEIGHBOURS, len(suspects) / 4):
        return {}  # in a table of signed values, a few columns look coded by chance
    # Among logarithms, -1 is the floor for 'not detected'.
    if len(values) > _WIDEST_SURVEY:
        suspects = [at for at in suspects if not (values[at][np.isfinite(values[at])] % 1).any()]
    without_zero = [at for at in suspects if not (values[at] == 0).any()]
    known: set[float] = set()
    # What is too rare to tell in one column may be plain in several.
    for together in (suspects, without_zero, *([at] for at in suspects)):
        known |= _standing_apart(values[together])
    negatives = {at: values[at][values[at] < 0] for at in suspects}
    return {
        at: np.unique(own).tolist()
        for at, own in negatives.items()
        if known.issuperset(own.tolist())
        if len(own) <= _MOST_CODED * values.shape[1] or _standing_apart(values[at])
    }


def _standing_apart(values: Floats) -> set[float]:
    """The negative numbers, if a scale that ran on below zero would not leave such a hole."""
    codes, counts = np.unique(values[values < 0], return_counts=True)
    answers = np.unique(values[np.isfinite(values) & (values >= 0)])
    if len(answers) < 2 or not 0 < len(codes) <= _MOST_CODES or counts.max() < 2:
        return set()
    if -codes[0] == answers[-1] <= 3:  # as in a scale from -2 to 2 without a middle
        return set()
    step = 0.1 if (answers % 1).any() else 1
    spans, holes = codes - codes[0] + step, np.diff(np.append(codes, answers[0])) - step
    chances = (spans / (spans + holes)) ** np.cumsum(counts)
    return set(codes.tolist()) if chances.min() < _CHANCE_OF_HOLE else set()


def _with_few_negatives(values: Floats, columns: list[int]) -> Iterator[int]:
    """Those of the columns whose values below zero are a few whole numbers, and a minority."""
    for part in chunks(len(columns), values.shape[1]):
        block = values[columns[part]]
        negative = np.sort(np.where((block < 0) & np.isfinite(block), block, 0), axis=1)
        fits = (negative == np.floor(negative)).all(axis=1)
        fits &= (np.diff(negative, axis=1) > 0).sum(axis=1) <= _MOST_CODES
        fits &= (block >= 0).sum(axis=1) >= np.maximum((block < 0).sum(axis=1), _FEWEST_ANSWERS)
        yield from compress(columns[part], fits)


def _far_codes(values: Floats, is_ordinary: Callable[[float], bool]) -> dict[float, int]:
    is_listed = np.isin(values, _CODES)
    if np.count_nonzero(~is_listed) < _FEWEST_VALUES:
        return {}
    low, middle, high = np.quantile(values[~is_listed], [0, 0.5, 1])
    span = high - low

    def is_far(code: float) -> bool:
        if code < 0:
            return bool(span and (low - code > _FAR * span or (low >= 0 and not is_ordinary(code))))
        if code < 100 and middle == 0 and is_ordinary(code):  # a sparse count
            return False
        # A skewed marker's next value may be as many times its highest as that is its median.
        is_leap = low < 0 or code * middle > high * high
        return bool(span and code - high > (_FAR if is_leap else _VERY_FAR) * span)

    codes, counts = np.unique(values[is_listed], return_counts=True)
    return {
        code: n for code, n in zip(codes.tolist(), counts.tolist(), strict=True) if is_far(code)
    }


def may_be_cycles(values: Floats) -> bool:
    """Whether a column's numbers lie where the threshold cycles of a PCR do."""
    numbers = values[np.isfinite(values)]
    first, reached, last = _CYCLES
    return not len(numbers) or bool(numbers.min() >= first and reached <= numbers.max() <= last)


def are_cycles(values: Floats) -> bool:
    """Whether most lie where threshold cycles do, whatever an artefact or two may say."""
    numbers = values[np.isfinite(values)]
    return bool(len(numbers) and _CYCLES[1] <= np.median(numbers) <= _CYCLES[2])


def names_cycles(name: str) -> bool:
    return _CYCLE_NAME.search(name) is not None
