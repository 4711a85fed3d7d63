"""What the formats with features in rows share."""

from dataclasses import replace

from panelist.data.reading.cells.raw import RawTable
from panelist.data.reading.options import FEATURES_IN_ROWS
from panelist.errors import InputError


def turned(table: RawTable, name_column: int, samples: slice) -> RawTable:
    """A view of the table in which the `samples` columns have become rows."""
    if not table.names[samples]:
        raise InputError(
            f"{table.file} has feature names but no samples. Check the file and --orientation."
        )
    reading = {
        "orientation": FEATURES_IN_ROWS,
        "id": "column names",
        "feature names": table.names[name_column],
    }
    return replace(
        table,
        names=table.texts(name_column),
        cells=table.cells[samples].T,
        ids=table.names[samples],
        lines=None,
        reading=table.reading | reading,
    )
