"""PLINK's allele counts, as `--recode A` writes them."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from panelist.data.cells import Table
from panelist.data.formats import grid, pedigree, text
from panelist.data.formats.variants import by_count, read_bim
from panelist.data.genotypes import OTHER
from panelist.data.options import DataOptions
from panelist.data.spelling import is_gap
from panelist.errors import InputError

_COLUMN = re.compile(r"(?P<name>.+)_(?P<counted>[^_(]+)(\(/(?P<other>.+)\))?")
_LEADING = len(pedigree.FIELDS)


def read(path: Path, options: DataOptions) -> Table:
    notes: list[str] = []
    rows = text.rows(text.lines(path, options, notes), " ", path.name)
    header = next((row for row in rows if row[1]), (1, []))
    if tuple(name.lstrip("#").upper() for name in header[1][:_LEADING]) != pedigree.FIELDS:
        raise InputError(
            f"{path.name} does not start with {' '.join(pedigree.FIELDS)}, as a PLINK .raw file "
            "does. If it is a plain table, give it the ending .txt."
        )
    table = grid.build(path.name, "PLINK raw", header, rows, options)
    people = [table.texts(column) for column in range(_LEADING)]
    bim = path.with_name(re.sub(r"(?i)\.raw(\.\w+)?$", ".bim", path.name))
    alleles = {name: pair for name, *pair in read_bim(bim, options)} if bim.is_file() else {}
    names, unnamed = [], 0
    for column in range(_LEADING, len(table.names)):
        parts = _COLUMN.fullmatch(table.names[column])
        if not parts or parts["counted"] == "HET":
            raise InputError(
                f"{path.name}: the column {table.names[column]!r} is not named VARIANT_ALLELE. "
                "Write the file with --recode A."
            )
        others = set(alleles.get(parts["name"], ())) - {parts["counted"]}
        other = parts["other"] or (others.pop() if len(others) == 1 else OTHER)
        unnamed += other == OTHER
        table.cells[column] = by_count(table.words, parts["counted"], other)[_counts(table, column)]
        names.append(parts["name"])
    if unnamed:
        notes.append(
            f"{path.name} names only the counted allele of {unnamed:,} variants, so the second is "
            f"written {OTHER!r}. To name it, put {bim.name} in the same folder."
        )
    elif alleles:
        notes.append(f"The alleles that {path.name} does not count were taken from {bim.name}.")
    table = replace(table, names=names, cells=table.cells[_LEADING:], notes=notes + table.notes)
    return pedigree.annotate(table, people)


def _counts(table: Table, column: int) -> np.ndarray:
    """Copies of the counted allele, and 3 for no call."""
    cells = table.cells[column]
    is_count = (cells == 0) | (cells == 1) | (cells == 2)
    others = np.flatnonzero(~is_count)
    for row, spelled in zip(others, table.words.spell(cells[others]), strict=True):
        if not is_gap(spelled):
            line = "" if table.lines is None else f", line {table.lines[row]:,}"
            raise InputError(
                f"{table.file}{line}: {table.names[column]!r} is {spelled!r}, not 0, 1, 2 or NA. "
                "To read dosages as numbers, give the file the ending .txt."
            )
    return np.where(is_count, cells, 3).astype(np.int64)
