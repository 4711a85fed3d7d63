"""LEfSe's input, which has no header: its first rows hold each sample's class and id."""

import re
from collections.abc import Sequence

from panelist.data.reading.cells.spelling import Form, clean, label_key, parsed
from panelist.data.reading.formats.texts.text import Row
from panelist.data.reading.layout import names

LEADING_ROWS = 30

_CLASS = re.compile(r"(?i)class|label|group|condition|status|diagnosis|disease|phenotype|outcome")
_MOST_CLASSES = 12
_JUDGED_CELLS = 200


def header(head: list[Row], outcome: str | None) -> Row | None:
    """A header of ids for these rows, if the first holds classes."""
    rows = [list(map(clean, fields)) for _, fields in head[:LEADING_ROWS]]
    if len(rows) < 3 or len(rows[0]) < 5:
        return None
    corner, *classes = rows[0]
    key = label_key(outcome or "")
    is_announced = _CLASS.fullmatch(corner) or label_key(corner) == key or "|" in rows[-1][0]
    repeats = 1 < len(set(classes)) <= min(_MOST_CLASSES, len(classes) / 2)
    if not (corner and is_announced and repeats and all(classes[:-1])) or corner in classes:
        return None
    if (key and key in map(label_key, rows[1][1:])) or _are_words(rows[-1][1:]):
        return None
    at = id_row(rows)
    numbered = [f"sample {at}" if label else "" for at, label in enumerate(classes, 1)]
    return head[0][0], ["feature", *(numbered if at is None else rows[at][1:])]


def id_row(rows: Sequence[Sequence[str]]) -> int | None:
    for pattern in (names.SAMPLE, names.SUBJECT):
        for at, row in enumerate(rows):
            if at and pattern.fullmatch(row[0]):
                return at
    distinct = (at for at, row in enumerate(rows) if len(set(row[1:])) == len(row) - 1)
    return next((at for at in distinct if _are_words(rows[at][1:])), None)


def count_leading(rows: Sequence[Sequence[str]]) -> int:
    """How many of the first rows describe the samples."""
    if at := id_row(rows):
        return at + 1
    return next((at for at, row in enumerate(rows) if at and not _are_words(row[1:])), 1)


def _are_words(cells: Sequence[str]) -> bool:
    kinds = [parsed(cell).form for cell in cells[:_JUDGED_CELLS] if cell]
    return 2 * kinds.count(Form.WORD) > len(kinds)
