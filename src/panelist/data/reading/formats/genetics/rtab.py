"""Gene presence and absence from Roary or Panaroo: a TSV with genes in rows."""

from dataclasses import replace
from pathlib import Path

from panelist.data.reading.cells.raw import RawTable
from panelist.data.reading.formats.texts import delimited
from panelist.data.reading.options import DataOptions


def read(path: Path, options: DataOptions) -> RawTable:
    return replace(delimited.read(path, options), format="Rtab", is_matrix=True)
