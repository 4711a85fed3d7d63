"""What PLINK's files say about samples."""

from collections.abc import Sequence

import numpy as np

from panelist.data.cells import Table

FIELDS = ("FID", "IID", "PAT", "MAT", "SEX", "PHENOTYPE")


def annotate(table: Table, columns: Sequence[Sequence[str]]) -> Table:
    """Give a table of genotypes the ids and annotations in PLINK's six leading columns."""
    families, individuals = columns[:2]
    table.ids = list(individuals)
    table.reading["id"] = "IID"
    if len(set(individuals)) < len(set(zip(families, individuals, strict=True))):
        table.ids = [f"{family}_{one}" for family, one in zip(families, individuals, strict=True)]
        table.reading["id"] = "FID_IID"
        table.notes.append("Individual ids repeat between families, so samples are named FID_IID.")
    table.annotations = Table.of_texts(table.file, list(zip(FIELDS, columns, strict=True)))
    table.annotations.decimal = "."
    blank_missing_phenotypes(table.annotations)
    table.is_matrix = table.is_genotypes = True
    return table


def blank_missing_phenotypes(table: Table) -> None:
    """In PLINK's tables -9 is a gap, and so is 0 where 1 and 2 code a sex or a phenotype."""
    if [name.lstrip("#") for name in table.names[:2]] != ["FID", "IID"]:
        return
    for column in range(2, len(table.names)):
        texts = np.array(table.texts(column))
        gaps = ["-9", "-9.0"]
        coded = set(texts) <= {"-9", "0", "1", "2", "NA", ""} and "2" in texts
        if coded and table.names[column].upper() in ("SEX", "PHENOTYPE", "PHENO", "PHENO1"):
            gaps.append("0")
        missing = np.isin(texts, gaps)
        table.cells[column, missing] = np.nan
        if missing.any() and not missing.all():
            table.notes.append(
                f"PLINK's codes for a missing value in {table.names[column]!r} of {table.file} "
                f"were read as gaps ({missing.sum():,})."
            )
