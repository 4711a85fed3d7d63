"""What the workbook library does not tell of an OpenDocument sheet: merged cells and errors."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, iterparse

from panelist.data.reading.cells.spelling import is_gap

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"

Range = tuple[tuple[int, int], tuple[int, int]]  # two corners, each a row and a column


def restore(path: Path, sheet: str, rows: list[list[Any]]) -> list[Range]:
    """Put errors into `rows`, where they stand as 0 or nothing. Returns the merged ranges."""
    merged = []
    top = 0
    for row in _rows(path, sheet):
        bottom, left = top + _count(row, "rows-repeated"), 0
        for cell in row:
            right = left + _count(cell, "columns-repeated")
            if (height := _count(cell, "rows-spanned")) > 1:
                merged.append(((top, left), (top + height - 1, left)))
            shown = "".join("".join(part.itertext()) for part in cell.findall(f"{_TEXT}p"))
            if shown.startswith(("#", "Err:")) and shown.strip("#") and is_gap(shown):
                for cells in rows[top:bottom]:
                    cells[left:right] = [shown] * len(cells[left:right])
            left = right
        top = bottom
    return merged


def _rows(path: Path, sheet: str) -> Iterator[Element]:
    with zipfile.ZipFile(path) as archive, archive.open("content.xml") as stream:
        current = None
        for event, element in iterparse(stream, ("start", "end")):
            if event == "start" and element.tag == f"{_TABLE}table":
                current = element.get(f"{_TABLE}name")
            elif event == "end" and element.tag == f"{_TABLE}table-row":
                if current == sheet:
                    yield element
                element.clear()


def _count(element: Element, what: str) -> int:
    count = element.get(f"{_TABLE}number-{what}", "")
    return int(count) if count.isdecimal() else 1
