"""PLINK's allele counts, as `--recode A` writes them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from panelist.data.reading.cells.genotypes import OTHER
from panelist.data.reading.cells.raw import RawTable
from panelist.data.reading.cells.spelling import is_gap
from panelist.data.reading.formats.genetics import pedigree
from panelist.data.reading.formats.genetics.variants import Variant, by_count, read_bim
from panelist.data.reading.formats.texts import grid, text
from panelist.data.reading.options import DataOptions
from panelist.errors import InputError

_COLUMN = re.compile(r"(?P<name>.+)_(?P<counted>[^_(]+)(\(/(?P<other>.+)\))?")
_LEADING = len(pedigree.FIELDS)


def read(path: Path, options: DataOptions) -> RawTable:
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
    variants = read_bim(bim, options) if bim.is_file() else []
    columns = [_parts(name, path.name) for name in table.names[_LEADING:]]
    names, unnamed = [], 0
    for column, (parts, variant) in enumerate(_paired(columns, variants), _LEADING):
        others = set(variant.alleles if variant else ()) - {parts["counted"]}
        other = parts["other"] or (others.pop() if len(others) == 1 else OTHER)
        unnamed += other == OTHER
        table.cells[column] = by_count(table.words, parts["counted"], other)[_counts(table, column)]
        names.append(variant.name if variant else parts["name"])
    if "." in names:
        notes.append(
            f"{names.count('.'):,} variants of {path.name} have no id. To name them by position, "
            f"put the {bim.name} of exactly these variants in the same folder."
        )
    if unnamed:
        notes.append(
            f"{path.name} names only the counted allele of {unnamed:,} variants, so the second is "
            f"written {OTHER!r}. To name it, put {bim.name} in the same folder."
        )
    elif variants:
        notes.append(f"The alleles that {path.name} does not count were taken from {bim.name}.")
    table = replace(table, names=names, cells=table.cells[_LEADING:], notes=notes + table.notes)
    return pedigree.annotate(table, people, options)


def _parts(name: str, file: str) -> re.Match[str]:
    parts = _COLUMN.fullmatch(name)
    if not parts or parts["counted"] == "HET":
        raise InputError(
            f"{file}: the column {name!r} is not named VARIANT_ALLELE. "
            "Write the file with --recode A."
        )
    return parts


def _paired(
    columns: list[re.Match[str]], variants: list[Variant]
) -> Iterator[tuple[re.Match[str], Variant | None]]:
    """Each column with its line of the .bim. Shared ids go by order, or else by the allele."""
    by_id, by_allele = defaultdict(list), defaultdict(list)
    for variant in variants:
        by_id[variant.id].append(variant)
        for allele in set(variant.alleles):
            by_allele[variant.id, allele].append(variant)
    total = Counter(parts["name"] for parts in columns)
    seen: Counter[str] = Counter()
    for parts in columns:
        id = parts["name"]
        fitting = by_allele[id, parts["counted"]]
        if len(by_id[id]) == total[id] and parts["counted"] in by_id[id][seen[id]].alleles:
            fitting = [by_id[id][seen[id]]]
        seen[id] += 1
        yield parts, fitting[0] if len(fitting) == 1 else None


def _counts(table: RawTable, column: int) -> np.ndarray:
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
