"""The genotype calls (GT) of a VCF file."""

import re
from functools import lru_cache
from pathlib import Path

import numpy as np

from panelist.data.reading.cells.genotypes import spelled
from panelist.data.reading.cells.raw import RawTable, Words
from panelist.data.reading.cells.spelling import clean
from panelist.data.reading.formats import size_limits
from panelist.data.reading.formats.genetics.variants import variant_name
from panelist.data.reading.formats.texts import text
from panelist.data.reading.options import FEATURES_IN_ROWS, DataOptions
from panelist.errors import InputError

_FIXED = 9  # CHROM to FORMAT
_CALL = re.compile(r"[/|]?(\d{1,4}|\.)([/|](\d{1,4}|\.))*")


def read(path: Path, options: DataOptions) -> RawTable:
    notes: list[str] = []
    records = (
        (line, content.rstrip().split("\t"))
        for line, content in enumerate(text.lines(path, options, notes), 1)
        if not content.startswith("##") and not content.isspace()
    )
    line, header = next(records, (1, [""]))
    if header[0] != "#CHROM" or len(header) <= _FIXED:
        raise InputError(
            f"{path.name}, line {line:,} is not a #CHROM line with sample names, separated by "
            "tabs. Export a VCF file with genotypes."
        )
    samples = list(map(clean, header[_FIXED:]))
    words, matrix = Words(), bytearray()
    names: list[str] = []
    filtered = uncalled = 0
    for line, fields in records:
        where = f"{path.name}, line {line:,}"
        if len(fields) == len(header) and "GT" not in fields[8].split(":"):
            uncalled += 1
            continue
        if len(fields) != len(header) or fields[8].partition(":")[0] != "GT":
            raise InputError(
                f"{where} does not have a GT call for each of the {len(samples):,} samples. "
                "Check that the file is whole, or take that line out."
            )
        chromosome, position, name, reference, alternatives, _, verdict = fields[:7]
        calls = fields[_FIXED:]
        if fields[8] != "GT":
            calls = [call.partition(":")[0] for call in calls]
        distinct = {call: at for at, call in enumerate(dict.fromkeys(calls))}
        genotypes = [_genotype(call, f"{reference},{alternatives}") for call in distinct]
        if None in genotypes:
            call = list(distinct)[genotypes.index(None)]
            raise InputError(
                f"{where}: the call {call[:20]!r} of {samples[calls.index(call)]!r} does not "
                "refer to that line's alleles. Correct it, or write ./. for no call."
            )
        cells = words.cells([genotype or "" for genotype in genotypes])
        matrix += cells[list(map(distinct.__getitem__, calls))].data
        names.append(variant_name(name, chromosome, position))
        filtered += verdict not in ("PASS", ".")
        size_limits.check_shape(path.name, len(names), len(samples))
    if uncalled and not names:
        raise InputError(f"{path.name} has no GT calls. Export a VCF file with genotypes.")
    if uncalled:
        notes.append(f"Records of {path.name} without GT calls were skipped ({uncalled:,}).")
    if filtered:
        notes.append(f"{filtered:,} variants of {path.name} failed its FILTER, and were kept.")
    return RawTable(
        path.name,
        "VCF",
        names,
        np.frombuffer(matrix).reshape(len(names), len(samples)),
        words,
        ids=samples,
        is_matrix=True,
        is_genotypes=True,
        reading={"orientation": FEATURES_IN_ROWS, "id": "column names"},
        notes=notes,
    )


@lru_cache(maxsize=4096)
def _genotype(call: str, alleles: str) -> str | None:
    """Empty if any allele is not called; None if the call is malformed."""
    if not _CALL.fullmatch(call):
        return None
    if "." in call:
        return ""
    known = [allele for allele in alleles.split(",") if allele != "."]
    indices = [int(index) for index in re.findall(r"\d+", call)]
    if max(indices) >= len(known):
        return None
    # A haploid call counts as a homozygote, as in PLINK.
    return spelled(known[index] for index in (indices * 2 if len(indices) == 1 else indices))
