"""Which way round a table lies."""

from collections.abc import Collection

from panelist.data.reading.cells import RawTable, is_empty
from panelist.data.reading.formats.matrix import turned
from panelist.data.reading.ids import id_candidates, leading, share_of_text
from panelist.data.reading.options import FEATURES_IN_ROWS, SAMPLES_IN_ROWS, DataOptions
from panelist.data.wording import listing, quoted
from panelist.errors import Choice, InputError, Stop


def with_samples_in_rows(
    data: RawTable, sheet: RawTable | None, options: DataOptions, expected: Collection[str]
) -> RawTable:
    if data.ids is not None or not _has_features_in_rows(data, sheet, options, expected):
        return data
    data = _transposed(data, _name_column(data, options, expected))
    if sheet is not None:
        data.is_matrix = True
        if sheet.format != "CLS":
            _check_corner(data, sheet, options)
    return data


def _has_features_in_rows(
    data: RawTable, sheet: RawTable | None, options: DataOptions, expected: Collection[str]
) -> bool:
    if options.orientation or data.is_matrix:
        return options.orientation != SAMPLES_IN_ROWS
    if sheet is not None and sheet.format == "CLS":
        return sheet.rows != data.rows
    if sheet is not None:
        sought = {text for column in id_candidates(sheet, options) for text in sheet.texts(column)}
        columns = id_candidates(data, options)
    else:
        sought = set(expected) or {options.outcome_column or ""}
        columns = list(leading(data) if expected else leading(data)[:2])
    sought.discard("")
    if not sought:
        return False
    across = len(sought.intersection(data.names))
    down = max(len(sought.intersection(data.texts(column))) for column in columns)
    if sheet is not None and across == down > 1:
        raise Stop.asking(
            "orientation",
            f"The ids of {sheet.file} match both the rows and the columns of {data.file}. "
            "Say which are the samples",
            [
                Choice("each row is a sample", {"orientation": SAMPLES_IN_ROWS}),
                Choice("each column is a sample", {"orientation": FEATURES_IN_ROWS}),
            ],
        )
    return down > across if sheet is None else across > down


def _name_column(data: RawTable, options: DataOptions, expected: Collection[str]) -> int:
    """The column that names the features, where these are the rows."""
    if options.id in data.names[: len(leading(data))]:
        return data.names.index(options.id)
    sought = {*expected, options.outcome_column}
    filled = [at for at in leading(data) if not is_empty(data.cells[at]).all()] or [0]
    best = max(filled, key=lambda column: len(sought.intersection(data.texts(column))))
    counter = [str(row) for row in range(data.rows)]
    counts_rows = best + 1 in filled and data.texts(best) == counter
    return best + 1 if counts_rows and share_of_text(data, best + 1) == 1 else best


def _transposed(table: RawTable, name_column: int) -> RawTable:
    """The table with its samples as rows, less the columns that describe the features."""
    last = len(table.names) - 1
    while last > name_column and not table.names[last]:
        last -= 1
    first = name_column + 1
    if share_of_text(table, (first + last + 1) // 2 if first <= last else last) < 0.5:
        while first < last and share_of_text(table, first) > 0.9:
            first += 1
        while first < last and share_of_text(table, last) > 0.9:
            last -= 1
    if skipped := list(
        filter(None, table.names[name_column + 1 : first] + table.names[last + 1 :])
    ):
        table.notes.append(
            f"Columns that describe the features are no samples: {listing(skipped)}."
        )
    return turned(table, name_column, slice(first, last + 1))


def _check_corner(data: RawTable, sheet: RawTable, options: DataOptions) -> None:
    corner = str(data.reading["feature names"])
    if corner and any(corner in sheet.texts(at) for at in id_candidates(sheet, options)):
        raise InputError(
            f"The first column of {data.file} is the sample {quoted(corner)}, so the features "
            "have no names. Put a column of their names first."
        )
