"""Gene presence and absence from Roary or Panaroo: a TSV with genes in rows."""

from dataclasses import replace
from pathlib import Path

from panelist.data.cells import Table
from panelist.data.formats import delimited
from panelist.data.options import DataOptions


def read(path: Path, options: DataOptions) -> Table:
    return replace(delimited.read(path, options), format="Rtab", is_matrix=True)
