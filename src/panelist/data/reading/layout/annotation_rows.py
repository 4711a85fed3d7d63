"""Rows under the header that describe the columns: units, classes, limits of detection."""

import re
from collections import Counter
from enum import Enum, auto

from panelist.data.reading.cells.raw import RawTable
from panelist.data.reading.cells.spelling import Form, is_date, parsed

_JUDGED_ROWS, _JUDGED_COLUMNS = 120, 200
_LABEL = re.compile(
    r"(?i).*\b([lu]?l?o[dq]s?|limits?|units?|(sub)?(class|group)|pathway|hmdb|kegg|dilution)\b.*"
)


class _Cell(Enum):
    BLANK = auto()
    NUMBER = auto()
    DATE = auto()
    WORD = auto()


def _sort(text: str) -> _Cell:
    kind = parsed(text).form
    if kind in (Form.GAP, Form.PLACEHOLDER):
        return _Cell.BLANK
    if kind != Form.WORD:
        return _Cell.NUMBER
    return _Cell.DATE if is_date(text) else _Cell.WORD


def count_annotation_rows(data: RawTable) -> int:
    """How many of the first rows are unlike the samples further down."""
    rows = [
        data.words.spell(data.cells[:_JUDGED_COLUMNS, row])
        for row in range(min(data.rows, _JUDGED_ROWS))
    ]
    lower = rows[len(rows) // 2 :]
    indents = [next((at for at, text in enumerate(row) if text), len(row)) for row in lower]
    samples = [row for row, indent in zip(lower, indents, strict=True) if indent == min(indents)]
    columns = list(zip(*samples, strict=True))
    usual = [Counter(map(_sort, reversed(column))).most_common(1)[0][0] for column in columns]
    return next(
        (at for at, row in enumerate(rows[:-1]) if not _annotates(row, columns, usual)),
        len(rows) - 1,
    )


def _annotates(row: list[str], columns: list[tuple[str, ...]], usual: list[_Cell]) -> bool:
    sorts = list(map(_sort, row))
    first = next((at for at, sort in enumerate(sorts) if sort != _Cell.BLANK), len(row))
    skipped = sum(sort != _Cell.BLANK for sort in usual[:first])  # where a sample has its ids
    texts = [at for at, sort in enumerate(usual) if sort in (_Cell.WORD, _Cell.DATE)]
    described = [at for at in texts if sorts[at] != _Cell.BLANK]
    if any(row[at] in columns[at] for at in described):
        return False
    over_numbers = Counter(
        parsed(text).form
        for text, sort, column in zip(row, usual, columns, strict=True)
        if sort == _Cell.NUMBER and text not in column
    )
    if _Cell.NUMBER not in sorts:
        is_nameless = skipped and texts and not described
        if over_numbers[Form.WORD] > 1 or (
            is_nameless and over_numbers[Form.WORD] + over_numbers[Form.PLACEHOLDER]
        ):
            return True
    # Numbers, such as limits, are told from a sample's by their one label and all that they lack.
    if first == len(row) or set(described) - {first} or not row[first][0].isalpha():
        return False
    if _LABEL.fullmatch(row[first]) and (skipped or usual[first] != _Cell.NUMBER):
        return not any(map(_LABEL.fullmatch, columns[first]))
    is_out_of_place = usual[first] in (_Cell.DATE, _Cell.BLANK)
    return sorts[first] == _Cell.WORD and skipped + is_out_of_place > 1
