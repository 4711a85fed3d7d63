"""From rows of text to a `RawTable`: finds the header and converts the cells in batches."""

from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile

import numpy as np

from panelist.arrays import Bools
from panelist.data.reading.cells.raw import CHUNK_CELLS, RawTable, Words
from panelist.data.reading.cells.spelling import Form, clean, is_ambiguous, label_key, parsed
from panelist.data.reading.formats import size_limits
from panelist.data.reading.formats.exports import lefse
from panelist.data.reading.formats.exports.catalogue import LEFSE
from panelist.data.reading.formats.texts.text import Row
from panelist.data.reading.layout.names import may_identify
from panelist.data.reading.options import SAMPLES_IN_ROWS, DataOptions, which_decimal
from panelist.data.wording import counted, some
from panelist.errors import InputError

_HEAD_ROWS = 60
_JUDGED_CELLS = 200  # of a row, to tell whether it holds names


def head_of(rows: Iterator[Row]) -> list[Row]:
    """Take the first rows that are not blank."""
    head: list[Row] = []
    cells = 0
    for row in rows:
        if _has_content(row[1]):
            head.append(row)
            cells += len(row[1])
            if len(head) >= _HEAD_ROWS or (len(head) >= 3 and cells > CHUNK_CELLS):
                break
    return head


def _has_content(fields: list[str]) -> bool:
    return any(map(str.strip, fields))


def _filled(fields: list[str]) -> int:
    return len(fields) - fields.count("")


def find_header(
    file: str, rows: Iterator[Row], options: DataOptions, notes: list[str]
) -> tuple[list[list[str]], Row, list[Row], str | None]:
    """The rows above the header, the header, the first rows below, and the format if they tell."""
    head = head_of(rows)
    untitled = list(dropwhile(lambda row: _filled(row[1]) <= 2, head))
    if not (options.header or options.orientation == SAMPLES_IN_ROWS) and (
        ids := lefse.header(untitled, options.outcome_column)
    ):
        return [], ids, untitled, LEFSE.name
    header, body = split_header(file, head, options, notes)
    return [[*map(clean, fields)] for line, fields in head if line < header[0]], header, body, None


def split_header(
    file: str, head: list[Row], options: DataOptions, notes: list[str]
) -> tuple[Row, list[Row]]:
    """The row of names, and the rows of the head below it."""
    if not head:
        raise InputError(f"{file} is empty. Export or download it again.")
    if options.header:
        at = next((at for at, (line, _) in enumerate(head) if line == options.header), -1)
        if at < 0:
            raise InputError(
                f"--header {options.header}: that line of {file} is blank, or too far down. "
                "Give the line that holds the column names."
            )
    else:
        at = _header_row([fields for _, fields in head], options.outcome_column)
    if at:
        notes.append(
            f"The header of {file} is line {head[at][0]}; what stands above it was skipped "
            "(--header names another line)."
        )
    (line, names), body = head[at], head[at + 1 :]
    longer = [fields for _, fields in body if len(fields) == len(names) + 1]
    if 2 * len(longer) > len(body) and any(fields[-1].strip() for fields in longer):
        notes.append(f"The header of {file} has no name for the row names, as R writes it.")
        names = ["", *names]
    return (line, names), body


def _header_row(head: list[list[str]], outcome: str | None) -> int:
    if outcome:
        key = label_key(outcome)
        for at, fields in enumerate(head):
            keys = [label_key(field) for field in fields[:_JUDGED_CELLS] if field]
            # Where features are in rows, the outcome's name starts a row of repeated labels.
            if key in keys[1:] or (key in keys and len(keys) > 1 and _holds_names(fields)):
                return at
    widths = sorted(map(_filled, head))
    usual = widths[len(widths) * 3 // 4]
    at = next(
        at
        for at, fields in enumerate(head)
        if _filled(fields) > usual / 2 or _filled(fields) == usual
        if not fields[0].startswith("# ") or at == len(head) - 1 or _filled(fields) >= usual
    )
    # A row of headings over groups of columns repeats itself or has holes; the names follow it.
    if at + 2 < len(head) and _holds_names(head[at + 1]) and _has_numbers(head[at + 2]):
        headings, names = (set(filter(None, fields)) for fields in head[at : at + 2])
        if len(headings) < len(names) - 1:
            return at + 1
    return at


def _has_numbers(fields: list[str]) -> bool:
    kinds = {parsed(clean(field)).form for field in fields[:_JUDGED_CELLS]}
    return bool(kinds & {Form.NUMBER, Form.MARKED})


def _holds_names(fields: list[str]) -> bool:
    present = list(filter(None, fields[:_JUDGED_CELLS]))
    return len(set(present)) > 0.9 * len(present) and not _has_numbers(present)


def refuse_ambiguous(file: str, cells: Iterable[tuple[int, str]]) -> None:
    """Stop at the first of these texts, each with its line, that is two different numbers."""
    for line, cell in cells:
        if is_ambiguous(cell):
            raise which_decimal(f"{file}, line {line:,}: {cell!r}")


def _verbatim_columns(names: list[str], options: DataOptions) -> Bools:
    """The columns that may hold ids, whose text must survive."""
    named = {options.id, options.group, options.long_sample, options.long_feature}
    verbatim = np.array([name in named or may_identify(name) for name in names], bool)
    verbatim[: 1 + (names[:1] == [""])] = True
    return verbatim


def build(
    file: str,
    format: str,
    header: Row,
    body: Iterable[Row],
    options: DataOptions,
    decimal: str | None = ".",
) -> RawTable:
    names = [clean(name) for name in header[1]]
    size_limits.check_shape(file, 1, len(names))
    verbatim = _verbatim_columns(names, options)
    words = Words()
    matrix = bytearray()  # grows in place, where joining batches would need it twice
    batch: list[str] = []
    lines: list[int] = []
    remarks: list[int] = []
    named = int(len(names) > 1 and not names[0])
    for row in chain(body, [None]):
        if row is None or len(batch) >= CHUNK_CELLS:
            size_limits.check_shape(file, len(lines), len(names))
            matrix += words.parse(batch, decimal, np.tile(verbatim, len(batch) // len(names))).data
            batch = []
        if row is None or not _has_content(row[1]):
            continue
        if len(row[1]) == 1 < len(names):
            remarks.append(row[0])
            continue
        if row[1][named] == header[1][named] and len(lines) > 1:
            _refuse_second_header(file, header, row, follows_break=row[0] > lines[-1] + 1)
        batch += row[1] if len(row[1]) == len(names) else _fitted(file, (header[0], names), row)
        lines.append(row[0])
    cells = np.frombuffer(matrix).reshape(len(lines), len(names)).T
    table = RawTable(file, format, names, cells, words, np.array(lines), decimal)
    if remarks:
        table.notes.append(
            f"Lines of {file} with a single field were skipped as remarks: "
            f"{some(map(str, remarks), len(remarks))}."
        )
    return table


def _refuse_second_header(file: str, header: Row, row: Row, follows_break: bool) -> None:
    repeated = sum(
        bool(name) and name == field for name, field in zip(header[1], row[1], strict=False)
    )
    if repeated > max(1, _filled(header[1]) / 2) or (
        repeated and follows_break and _holds_names(row[1])
    ):
        raise InputError(
            f"{file}, line {row[0]:,} is a second header, so the file holds several tables, one "
            "below the other. Save the one that you want alone; if they are parts of one table, "
            "delete that line."
        )


def misfit(file: str, header: Row, row: Row) -> InputError:
    return InputError(
        f"{file}, line {row[0]:,} has {counted(len(row[1]), 'field')}, but the header (line "
        f"{header[0]}) has {len(header[1]):,}. Look there for a missing or extra separator, an "
        "unquoted comma or a cut-off file; or give --separator or --header."
    )


def _fitted(file: str, header: Row, row: Row) -> list[str]:
    """A row of another length than the header, if only empty cells make the difference."""
    names, fields = header[1], row[1]
    if _has_content(fields[len(names) :]) or _has_content(names[len(fields) :]):
        raise misfit(file, header, row)
    return fields[: len(names)] + [""] * (len(names) - len(fields))
