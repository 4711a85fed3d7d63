"""One module for each file format. Each gives a `RawTable`."""

from collections.abc import Collection
from dataclasses import replace
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

import pyarrow as pa

from panelist.data.reading.cells.raw import RawTable
from panelist.data.reading.formats import frame, size_limits
from panelist.data.reading.formats.genetics import pedigree, phenotypes
from panelist.data.reading.formats.texts import redcap
from panelist.data.reading.formats.texts.text import COMPRESSIONS, lines
from panelist.data.reading.layout.ids import leading
from panelist.data.reading.layout.matching import overlaps
from panelist.data.reading.options import DataOptions
from panelist.errors import InputError, Stop

_BY_SUFFIX = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "stored.workbook"),
    **dict.fromkeys((".parquet", ".pq"), "stored.parquet"),
    **dict.fromkeys((".bed", ".bim", ".fam"), "genetics.plink_bed"),
    ".raw": "genetics.plink_raw",
    ".arff": "texts.arff",
    ".gct": "texts.gct",
    ".cls": "texts.cls",
    ".vcf": "genetics.vcf",
    ".rtab": "genetics.rtab",
    ".h5ad": "stored.h5ad",
    **dict.fromkeys((".sav", ".zsav", ".dta", ".xpt", ".sas7bdat"), "stored.statistical"),
    **dict.fromkeys((".rds", ".rdata", ".rda"), "stored.r_data"),
}
_UNCOMPRESSED = {
    "stored.workbook",
    "stored.parquet",
    "stored.h5ad",
    "stored.statistical",
    "genetics.plink_bed",
}
_BY_FIRST_LINE = {
    "!Series_": "texts.geo",
    "##fileformat=VCF": "genetics.vcf",
    "#1.2": "texts.gct",
    "#1.3": "texts.gct",
}
_UNREAD = {".zip", ".tar", ".7z", ".pdf", ".h5", ".mat", ".json", ".docx", ".bcf", ".pgen", ".ped"}
_UNREAD |= {".pkl", ".npy", ".fods"}


def is_workbook(source: Any) -> bool:
    suffix = Path(source).suffix.lower() if isinstance(source, str | PathLike) else ""
    return _BY_SUFFIX.get(suffix) == "stored.workbook"


def load_sheet(source: Any, options: DataOptions, data: RawTable) -> RawTable:
    """The cells of the data's sample sheet."""
    options = replace(options, sheet=options.samples_sheet, header=None, separator=None)
    try:
        sheet = load(source, options, data)
    except Stop as stop:
        if stop.cause == "sheet":
            stop.choices = [
                replace(each, options={"samples_sheet": each.label}) for each in stop.choices
            ]
        raise
    if sheet.format != "CLS" and (data.is_plink or pedigree.starts_with_ids(sheet.names)):
        pedigree.apply_codes(sheet, options)
    return sheet


def worksheet_with(
    ids: Collection[str], source: Any, data: RawTable, sheet: RawTable, options: DataOptions
) -> RawTable:
    """The data, or another table of their workbook if only that has the sample sheet's ids."""
    if data.format != "workbook" or options.sheet or sheet.file == data.file:
        return data
    top = [*data.above, data.names, *map(data.words.spell, data.cells[:100, :30].T)]
    if max(overlaps(ids, [*top, *map(data.texts, leading(data))])) > 2:
        return data
    name = import_module(f"{__name__}.stored.workbook").holding(Path(source).expanduser(), ids)
    if name is None:
        return data
    data = load(source, replace(options, sheet=name))
    data.notes.append(f"The sheet {name!r} of {data.file} was read, since it has the ids.")
    return data


def load(source: Any, options: DataOptions, described: RawTable | None = None) -> RawTable:
    """The cells of a file or a DataFrame: the data, or the sheet by which data are `described`."""
    if isinstance(source, str | PathLike):
        try:
            table = _read(path := Path(source).expanduser(), options, described)
        except OSError as error:
            raise InputError(
                f"{error.filename or path} cannot be read: {error.strerror or error}. "
                "Check its name, and that it is complete and readable."
            ) from None
    else:
        table = frame.read(source, options)
    pa.default_memory_pool().release_unused()
    if not table.rows or not table.names:
        raise InputError(f"{table.file} has no rows of data. Check that it was saved whole.")
    return redcap.with_whole_records(table)


def _read(path: Path, options: DataOptions, described: RawTable | None) -> RawTable:
    if described is not None:
        options = replace(options, samples=None, samples_sheet=None)
    module = _format(path, options)
    may_be_plinks = module == "texts.delimited" or path.suffix.lower() == ".fam"
    if described and may_be_plinks and (sheet := phenotypes.read(path, options, described)):
        return sheet
    table: RawTable = import_module(f"{__name__}.{module}").read(path, options)
    return table


def _format(path: Path, options: DataOptions) -> str:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name the data file in it.")
    if not path.exists():
        raise InputError(f"There is no file {path}. Check its name and folder.")
    if not path.is_file():
        raise InputError(f"{path} is not a regular file. Save the data to a file first.")
    if not (size := path.stat().st_size):
        raise InputError(f"{path.name} is empty. Export or download it again.")
    size_limits.check(path.name, "bytes", size, size_limits.FILE_BYTES)
    compressed = path.suffix.lower() in COMPRESSIONS
    suffix = (Path(path.stem) if compressed else path).suffix.lower()
    if suffix in _UNREAD:
        raise InputError(
            f"{path.name}: {suffix} files are not read. Unpack it or save it as CSV, TSV, xlsx, "
            "Parquet, h5ad, SPSS, Stata, SAS, rds, ARFF, GCT, PLINK bed or VCF."
        )
    module = _BY_SUFFIX.get(suffix)
    if compressed and module in _UNCOMPRESSED:
        raise InputError(f"{path.name} is compressed twice. Unpack it first.")
    if options.sheet and module not in ("stored.workbook", "stored.r_data"):
        raise InputError(f"{path.name} is no workbook, so it has no sheets. Leave --sheet out.")
    if module:
        return module
    first = next(lines(path, options, [], size=128), "")
    return next(
        (name for start, name in _BY_FIRST_LINE.items() if first.startswith(start)),
        "texts.delimited",
    )
