"""PLINK's binary genotypes: a .bed file with its .bim and .fam."""

from pathlib import Path

import numpy as np
from bed_reader import open_bed

from panelist.data.reading.cells.raw import RawTable, Words, chunks
from panelist.data.reading.formats import size_limits
from panelist.data.reading.formats.genetics import pedigree
from panelist.data.reading.formats.genetics.variants import by_count, read_bim, six_columns
from panelist.data.reading.options import DataOptions
from panelist.errors import InputError

_MAGIC = b"\x6c\x1b\x01"
_NO_CALL = -127


def read(path: Path, options: DataOptions) -> RawTable:
    bed, bim, fam = (path.with_suffix(suffix) for suffix in (".bed", ".bim", ".fam"))
    for member in (bed, bim, fam):
        if not member.is_file():
            raise InputError(f"{path.name} needs {member.name} in the same folder. Put it there.")
    variants, people = read_bim(bim, options), list(six_columns(fam, options))
    size_limits.check_shape(bed.name, len(people), len(variants))
    with bed.open("rb") as stream:
        magic = stream.read(len(_MAGIC))
    size = len(_MAGIC) + len(variants) * ((len(people) + 3) // 4)
    if magic != _MAGIC or bed.stat().st_size != size or not variants or not people:
        raise InputError(
            f"{bed.name} is not a PLINK 1 file of the {len(variants):,} variants in {bim.name} and "
            f"the {len(people):,} samples in {fam.name}. Write all three again with --make-bed."
        )
    words = Words()
    cells = np.empty((len(variants), len(people)))
    with open_bed(bed, iid_count=len(people), sid_count=len(variants), num_threads=1) as file:
        for part in chunks(len(variants), len(people)):
            counts = file.read(np.s_[:, part], dtype="int8").T
            calls = np.array([by_count(words, *variant.alleles) for variant in variants[part]])
            cells[part] = np.take_along_axis(calls, np.where(counts == _NO_CALL, 3, counts), axis=1)
    table = RawTable(bed.name, "PLINK bed", [variant.name for variant in variants], cells, words)
    return pedigree.annotate(table, list(zip(*people, strict=True)), options)
