"""`panelist inspect`, apart from the Python interface so that it loads none of the methods."""

from pathlib import Path
from typing import Any

from panelist.data.export import export_table
from panelist.data.read import read
from panelist.data.reading.options import listed
from panelist.data.survey import survey
from panelist.study.results.outputs import csv_bytes, protect_inputs, require_csv_name, write_files


def describe(
    data: Path | list[Path], export: Path | None = None, overwrite: bool = False, **options: Any
) -> dict[str, Any]:
    """How a file is understood."""
    has_classes = any(str(each).endswith(".cls") for each in listed(options.get("samples")))
    if not (export or "outcome" in options or has_classes):
        return survey(data, **options)
    if export:
        require_csv_name(export)
        protect_inputs([export], data, options.get("samples"))
    dataset = read(data, **options)
    if export:
        write_files({export: csv_bytes(export_table(dataset))}, overwrite)
    return dataset.summary()
