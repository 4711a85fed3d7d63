"""A series matrix from the Gene Expression Omnibus."""

from collections.abc import Iterator
from pathlib import Path

from panelist.data.cells import Table
from panelist.data.formats import grid, text
from panelist.data.formats.matrix import turned
from panelist.data.options import DataOptions
from panelist.errors import InputError

_DESCRIPTIONS = ("title", "source_name_ch1", "source_name_ch2", "description", "geo_accession")


def read(path: Path, options: DataOptions) -> Table:
    notes: list[str] = []
    # The series' own lines are prose, whose quotation marks need not pair up.
    lines = (
        "\n" if line.startswith("!Series_") else line for line in text.lines(path, options, notes)
    )
    rows = (row for row in text.rows(lines, "\t", path.name) if row[1])
    described: list[text.Row] = []
    for line, fields in rows:
        if fields[0].strip() == "!series_matrix_table_begin":
            break
        if fields[0].startswith("!Sample_"):
            described.append((line, fields))
    body = _until_end(rows, path.name)
    table = grid.build(path.name, "GEO series matrix", next(body, (0, [""])), body, options)
    if not table.rows:
        raise InputError(
            f"{path.name} describes samples but holds no measurements, as is usual for sequencing "
            "studies. Read the series' supplementary table instead, with a sample sheet."
        )
    table = turned(table, 0, slice(1, None))
    table.notes[:0] = notes
    table.is_matrix = True
    table.annotations = _annotations(path.name, described, table.rows)
    return table


def _until_end(rows: Iterator[text.Row], file: str) -> Iterator[text.Row]:
    for row in rows:
        if row[1][0].strip() == "!series_matrix_table_end":
            return
        yield row
    raise InputError(f"{file} stops before !series_matrix_table_end. Download it again.")


def _annotations(file: str, described: list[text.Row], samples: int) -> Table | None:
    """Characteristics go by their own keys, since one line may mix them from sample to sample."""
    columns: dict[str, list[str]] = {}
    for line, (label, *values) in described:
        label = label.removeprefix("!Sample_")
        if label not in _DESCRIPTIONS and not label.startswith("characteristics"):
            continue
        if len(values) > samples and any(values[samples:]):
            raise InputError(
                f"{file}, line {line:,} describes more than its {samples:,} samples. "
                "Download it again."
            )
        for sample, value in enumerate(values[:samples]):
            name = label
            if label.startswith("characteristics") and ":" in value:
                name, value = (part.strip() for part in value.split(":", 1))
                name += " (ch2)" if label.endswith("ch2") else ""
            if value:
                column = columns.setdefault(name, [""] * samples)
                column[sample] = f"{column[sample]}; {value}" if column[sample] else value
    return Table.of_texts(file, list(columns.items())) if columns else None
