"""What a GLOB option names: a column, a pattern, or `@FILE`, a list of names."""

import csv
import re
from collections.abc import Collection, Iterable, Sequence
from fnmatch import translate
from pathlib import Path

from bs4.dammit import UnicodeDammit

from panelist.data.reading.cells.spelling import clean
from panelist.data.wording import counted, quoted, some
from panelist.errors import InputError, suggestion

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_HEADING = re.compile(
    r"(?i)x|v1|0|((gene|protein|(bio)?marker|feature|column|variable|analyte|probe|snp|name|symbol"
    r"|id|list|panel|signature)s?[\W_]*)+"
)
_MOST_SUGGESTED_FROM = 50_000  # comparing a name with more takes seconds
_MOST_SHOWN = 10
_MOST_BYTES = 50 * 2**20


def select(
    flag: str, patterns: Iterable[str], names: Sequence[str], notes: list[str] | None = None
) -> list[str]:
    """The names that the patterns stand for, in the order asked for.

    Whatever matches nothing is an error. Only if there are `notes` to say so may a list hold
    some names that the data lack.
    """
    known, found = dict.fromkeys(names), list[str]()
    for pattern in patterns:
        matched, absent = resolve(pattern, known)
        if absent and (notes is None or not matched):
            raise InputError(f"{flag} {pattern!r}: {lacking(absent, names)}")
        if not matched:
            raise InputError(f"{flag} {pattern!r} matches nothing.{near(pattern, names)}")
        if absent and notes is not None:
            notes.append(f"{flag} {pattern!r}: {lacking(absent, names)}")
        found += matched
    return [*dict.fromkeys(found)]


def resolve(pattern: str, known: Collection[str]) -> tuple[list[str], list[str]]:
    """The known names that it stands for, and those of its list that are unknown.

    A known name stands for itself alone, as does each name in a list.
    """
    if (name := clean(pattern)) in known:
        return [name], []
    if pattern.startswith("@"):
        path = Path(pattern[1:]).expanduser()
        if path.is_file():
            listed = _names_in(path, known)
            return [x for x in listed if x in known], [x for x in listed if x not in known]
    return [*filter(re.compile(translate(name)).match, known)], []


def matched_by(patterns: Iterable[str], names: Iterable[str]) -> set[str]:
    """The same where these are only some of the columns, so that nothing need match."""
    known = dict.fromkeys(names)
    return {name for pattern in patterns for name in resolve(pattern, known)[0]}


def near(pattern: str, names: Sequence[str]) -> str:
    if pattern.startswith("@"):
        return f" There is no file {pattern[1:]} with a list of names."
    return suggestion(pattern, names[:_MOST_SUGGESTED_FROM])


def lacking(absent: Sequence[str], names: Sequence[str]) -> str:
    def shown(name: str) -> str:
        hint = suggestion(name, names[: _MOST_SUGGESTED_FROM // min(len(absent), _MOST_SHOWN)])
        return quoted(name) + f" (d{hint[2:]})" * bool(hint)

    listed = some(map(shown, absent), len(absent), _MOST_SHOWN)
    return f"the data lack {counted(len(absent), 'name')} of the list: {listed}."


def _names_in(path: Path, known: Collection[str]) -> list[str]:
    """One a line, several a line, or the column of a table that holds the most known names."""
    if path.stat().st_size > _MOST_BYTES:
        raise InputError(f"{path} is too large for a list of names. Write one name on each line.")
    try:
        rows = _cells(path) if path.suffix.lower() in _WORKBOOKS else _fields(path, known)
    except (OSError, csv.Error) as error:
        raise InputError(f"The list {path} cannot be read: {error}.") from None
    rows = [row for row in ([*map(clean, row)] for row in rows) if any(row)]
    width = max(map(len, rows), default=1)
    columns = [[row[at] for row in rows if row[at:]] for at in range(width)]
    hits = [sum(name in known for name in column) for column in columns]
    is_table = len(rows) > 1 and 2 * sum(map(bool, hits)) <= width + (width == 1)
    listed = columns[hits.index(max(hits))] if is_table else [x for row in rows for x in row]
    if listed and listed[0] not in known and _HEADING.fullmatch(listed[0]):
        del listed[0]
    if not any(listed):
        raise InputError(f"The list {path} is empty. Write one name on each line.")
    return [*dict.fromkeys(filter(None, listed))]


def _cells(path: Path) -> list[list[str]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        rows = CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()
    except CalamineError as error:
        raise OSError(error) from None
    return [[str(cell).removesuffix(".0") for cell in row] for row in rows]


def _fields(path: Path, known: Collection[str]) -> list[list[str]]:
    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"]).unicode_markup
    lines = [x for x in (text or "").splitlines() if clean(x) in known or not x.startswith("#")]

    def split(separator: str) -> list[list[str]]:
        # A name may hold a comma, as 1,25-dihydroxyvitamin D does.
        return [
            [line]
            if clean(line) in known
            else next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            for line in lines
        ]

    readings = map(split, "\t;," + " " * (len(lines) == 1))
    return max(readings, key=lambda rows: sum(clean(x) in known for row in rows for x in row))
