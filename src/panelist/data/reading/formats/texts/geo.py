"""A series matrix from the Gene Expression Omnibus."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from panelist.data.reading.cells.raw import RawTable
from panelist.data.reading.formats.texts import grid, text
from panelist.data.reading.formats.texts.matrix import turned
from panelist.data.reading.options import DataOptions
from panelist.errors import InputError

_DESCRIPTIONS = ("title", "source_name_ch1", "source_name_ch2", "description", "geo_accession")
_FIELD = re.compile(r'\t(?:"(.*?)" *(?=\t|$)|([^\t]*))')  # quotation marks need not pair up inside
_KEY = r"\s*[^\W\d](?:[^:;,(]|\([^():]*\)){0,60}:"
# A colon within brackets, a time of day or an address starts no new characteristic.
_NEXT_KEY = re.compile(rf"[;,](?={_KEY}(?!\d|//))(?![^(]*\))|;(?=\s*\w+:\d)")


def read(path: Path, options: DataOptions) -> RawTable:
    notes: list[str] = []
    lines = text.lines(path, options, notes)
    described, start = _preamble(lines)
    rows = (row for row in text.rows(chain(["\n"] * start, lines), "\t", path.name) if row[1])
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


def _preamble(lines: Iterator[str]) -> tuple[list[text.Row], int]:
    """The lines about samples, and the number of the line that announces the table."""
    entries: list[tuple[int, list[str]]] = []
    line = 0
    for line, content in enumerate(lines, 1):
        if content.strip().strip('"') == "!series_matrix_table_begin":
            break
        if content.lstrip('"').startswith("!") or not entries:
            entries.append((line, []))
        entries[-1][1].append(content.rstrip("\n"))  # submitters' text may hold line breaks
    described = []
    for number, parts in entries:
        found = _FIELD.findall("\t" + " ".join(parts).rstrip(" "))
        fields = [quoted.replace('""', '"') or bare for quoted, bare in found]
        if fields[0].startswith("!Sample_"):
            described.append((number, fields))
    return described, line


def _until_end(rows: Iterator[text.Row], file: str) -> Iterator[text.Row]:
    for row in rows:
        if row[1][0].strip() == "!series_matrix_table_end":
            return
        yield row
    raise InputError(f"{file} stops before !series_matrix_table_end. Download it again.")


def _annotations(file: str, described: list[text.Row], samples: int) -> RawTable | None:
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
        for sample, cell in enumerate(values[:samples]):
            for name, value in _entries(label, cell):
                if value:
                    column = columns.setdefault(name, [""] * samples)
                    column[sample] = f"{column[sample]}; {value}" if column[sample] else value
    return RawTable.of_texts(file, list(columns.items())) if columns else None


def _entries(label: str, cell: str) -> Iterator[tuple[str, str]]:
    """The names and values in a cell, which may pack several: 'age: 40; status: case'."""
    if not label.startswith("characteristics"):
        yield label, cell
        return
    for entry in _NEXT_KEY.split(cell):
        name, colon, value = map(str.strip, entry.partition(":"))
        channel = " (ch2)" if label.endswith("ch2") else ""
        yield (name + channel, value) if colon else (label, entry)
