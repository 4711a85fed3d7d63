"""What PLINK's files say about samples."""

from collections.abc import Sequence

import numpy as np

from panelist.data.reading.cells.raw import RawTable
from panelist.data.reading.cells.spelling import clean, is_gap, label_key
from panelist.data.reading.layout.names import position
from panelist.data.reading.options import DataOptions

FIELDS = ("FID", "IID", "PAT", "MAT", "SEX", "PHENOTYPE")
_CODED = ("SEX", "PHENOTYPE", "PHENO", "PHENO1")


def annotate(table: RawTable, columns: Sequence[Sequence[str]], options: DataOptions) -> RawTable:
    """Give a table of genotypes the ids and annotations in PLINK's six leading columns."""
    pairs = list(zip(*columns[:2], strict=True))
    table.ids = list(columns[1])
    table.reading["id"] = "IID"
    if len(set(table.ids)) < len(set(pairs)):
        table.ids = list(map("_".join, pairs))
        if len(set(table.ids)) < len(set(pairs)):  # A_B with C, and A with B_C
            table.ids = list(map(" ".join, pairs))
        table.reading["id"] = "FID_IID"
        table.notes.append("Individual ids repeat between families, so samples are named FID_IID.")
    table.annotations = RawTable.of_texts(table.file, list(zip(FIELDS, columns, strict=True)))
    table.annotations.decimal = "."
    apply_codes(table.annotations, options)
    table.is_matrix = table.is_genotypes = table.is_plink = True
    return table


def _field(name: str) -> str:
    return clean(name).lstrip("#").upper()


def starts_with_ids(names: Sequence[str]) -> bool:
    fields = list(map(_field, names[:2]))
    return fields == ["FID", "IID"] or fields[:1] == ["IID"]


def id_columns(table: RawTable) -> dict[str, int]:
    """Where FID and IID are, if the table has them."""
    return {_field(name): at for at, name in enumerate(table.names) if _field(name) in FIELDS[:2]}


def id_pairs(table: RawTable | None) -> list[tuple[str, str]]:
    """Each row's FID and IID; nothing if the table lacks either."""
    if table is None or len(columns := id_columns(table)) < 2:
        return []
    return list(zip(table.texts(columns["FID"]), table.texts(columns["IID"]), strict=True))


def apply_codes(table: RawTable, options: DataOptions) -> None:
    """-9 is a gap, and so is 0 where 1 and 2 code a sex or a phenotype.

    A covariate's 0 is a value, as in PLINK. So is an outcome's, if the user splits it or names it
    as a class, or if the sheet has no IID: there 0, 1 and 2 may as well be three grades.
    """
    table.is_plink = True
    outcome = position(options.outcome_column, table.names) if options.outcome_column else None
    classes = set(map(label_key, f"{options.positive},{options.negative}".split(",")))
    ids = id_columns(table)
    zero_is_gap = "IID" in ids and options.split is None and "0" not in classes
    for column, name in enumerate(table.names):
        if column in ids.values():
            continue
        keys = ["" if is_gap(text) else label_key(text) for text in table.texts(column)]
        is_coded = zero_is_gap if column == outcome else name.upper() in _CODED
        is_coded &= "2" in keys and set(keys) <= {"-9", "0", "1", "2", ""}
        missing = np.isin(keys, ["-9", "0"] if is_coded else ["-9"])
        table.cells[column, missing] = np.nan
        if missing.any() and not missing.all():
            table.notes.append(
                f"PLINK's codes for a missing value in {name!r} of {table.file} "
                f"were read as gaps ({missing.sum():,})."
            )
