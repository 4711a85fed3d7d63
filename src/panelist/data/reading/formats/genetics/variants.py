"""Names and alleles of variants, as PLINK and VCF files share them."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from panelist.arrays import Floats
from panelist.data.reading.cells.genotypes import OTHER, spelled
from panelist.data.reading.cells.raw import Words
from panelist.data.reading.cells.spelling import clean
from panelist.data.reading.formats.texts import text
from panelist.data.reading.options import DataOptions
from panelist.errors import InputError


class Variant(NamedTuple):
    id: str  # as the file has it
    name: str
    alleles: tuple[str, str]  # the counted one first


def variant_name(name: str, chromosome: str, position: str) -> str:
    return clean(f"{chromosome.removeprefix('chr')}:{position}" if name in (".", "") else name)


def six_columns(path: Path, options: DataOptions) -> Iterator[list[str]]:
    """The lines of a .bim or .fam file."""
    for line, content in enumerate(text.lines(path, options, []), 1):
        fields = content.split()
        if len(fields) == 6:
            yield list(map(clean, fields))
        elif fields:
            raise InputError(
                f"{path.name}, line {line:,} has {len(fields)} fields, where PLINK writes 6. "
                "Correct that line, or write the files again with --make-bed."
            )


def read_bim(path: Path, options: DataOptions) -> list[Variant]:
    return [
        Variant(name, variant_name(name, chromosome, position), (counted, other))
        for chromosome, name, _, position, counted, other in six_columns(path, options)
    ]


def by_count(words: Words, counted: str, other: str) -> Floats:
    """The cells for 0, 1 and 2 copies of the counted allele, and for no call."""
    return words.cells(_by_count(counted, other))


@lru_cache(maxsize=256)
def _by_count(*alleles: str) -> list[str]:
    counted, other = (OTHER if allele in ("0", ".") else allele for allele in alleles)
    return [spelled([counted] * copies + [other] * (2 - copies)) for copies in range(3)] + [""]
