"""GenePattern's GCT, versions 1.2 and 1.3."""

from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from panelist.data.reading.cells.raw import RawTable
from panelist.data.reading.cells.spelling import label_key
from panelist.data.reading.formats.texts import grid, text
from panelist.data.reading.formats.texts.matrix import turned
from panelist.data.reading.options import DataOptions
from panelist.errors import InputError


def read(path: Path, options: DataOptions) -> RawTable:
    notes: list[str] = []
    lines = text.lines(path, options, notes)
    rows = (row for row in text.rows(lines, "\t", path.name) if any(row[1]))
    top = list(islice(rows, 3))
    sizes = " ".join(top[1][1]).split() if len(top) == 3 else []
    if len(sizes) not in (2, 4) or not all(size.isdecimal() and len(size) < 12 for size in sizes):
        raise InputError(
            f"{path.name} does not start as a GCT file does: with #1.2, then the numbers of rows "
            "and samples, then the header. If it is a plain table, give it the ending .tsv."
        )
    features, samples, descriptions, annotations = map(int, [*sizes, "1", "0"][:4])
    table = grid.build(path.name, "GCT", top[2], rows, options, options.decimal or ".")
    found = table.rows - annotations, len(list(filter(None, table.names[1 + descriptions :])))
    if found != (features, samples):
        raise InputError(
            f"{path.name}, line {top[1][0]} announces {features:,} rows and {samples:,} samples, "
            f"but there are {found[0]:,} and {found[1]:,}. Check that the file is whole, or "
            "correct that line."
        )
    table = turned(table, 0, slice(1 + descriptions, 1 + descriptions + samples))
    about = replace(
        table, names=table.names[:annotations], cells=table.cells[:annotations], notes=[]
    )
    _blank_null_codes(about)
    return replace(
        table,
        names=table.names[annotations:],
        cells=table.cells[annotations:],
        annotations=about if annotations else None,
        is_matrix=True,
        notes=notes + table.notes,
    )


def _blank_null_codes(about: RawTable) -> None:
    """The Connectivity Map's tools write -666 for an annotation that is not known."""
    count = 0
    for column in range(len(about.names)):
        missing = [label_key(text) == "-666" for text in about.texts(column)]
        about.cells[column, missing] = np.nan
        count += sum(missing)
    if count:
        about.notes.append(f"-666 in the annotations of {about.file} is a gap ({count:,}).")
