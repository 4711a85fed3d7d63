"""SPSS, Stata and SAS files, with their value labels and declared missing values."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from panelist.data.reading.cells.raw import RawTable
from panelist.data.reading.cells.spelling import is_unanswered, number_text
from panelist.data.reading.formats import frame, size_limits
from panelist.data.reading.options import DataOptions
from panelist.data.wording import listing
from panelist.errors import InputError


def read(path: Path, options: DataOptions) -> RawTable:
    try:
        import pyreadstat
    except ImportError:
        raise InputError(
            f"{path.name} needs an extra: pip install 'panelist[spss-stata]'. Or save it as CSV."
        ) from None
    load: Any
    program, load = {
        ".dta": ("Stata", pyreadstat.read_dta),
        ".xpt": ("SAS", pyreadstat.read_xport),
        ".sas7bdat": ("SAS", pyreadstat.read_sas7bdat),
    }.get(path.suffix.lower(), ("SPSS", pyreadstat.read_sav))
    try:
        _, about = load(str(path), metadataonly=True, encoding=options.encoding)
        columns = max(1, len(about.column_names))
        size_limits.check_shape(path.name, about.number_rows or 0, columns)
        # A header may leave the number of rows open.
        most = about.number_rows or min(size_limits.ROWS, size_limits.CELLS // columns) + 1
        values, about = load(str(path), row_limit=most, encoding=options.encoding)
    except (
        pyreadstat.ReadstatError,
        pyreadstat.PyreadstatError,
        ValueError,
        OverflowError,
    ) as error:
        raise InputError(
            f"{path.name} cannot be read as a file of {program} ({error}). Save it again."
        ) from None
    size_limits.check_shape(path.name, *values.shape)
    data = pd.DataFrame(values)
    blanked = []
    for name, labels in about.variable_value_labels.items():
        is_gap = data[name].isin([code for code in labels if is_unanswered(labels[code] or "-")])
        if is_gap.any() and data[name][~is_gap].nunique() > 1:
            data[name] = data[name].mask(is_gap)
            blanked.append(name)
    labelled = [
        name
        for name, labels in about.variable_value_labels.items()
        if _are_levels(data[name], labels)
    ]
    for name in labelled:
        data[name] = _labelled(data[name], about.variable_value_labels[name])
    table = replace(frame.read(data, options), file=path.name, format=program)
    table.labels = {name: label for name, label in about.column_names_to_labels.items() if label}
    if labelled:
        table.notes.append(f"Codes were read as their value labels in {listing(labelled)}.")
    if blanked:
        table.notes.append(
            f"Codes labelled as refused, unknown or the like are gaps in {listing(blanked)}."
        )
    return table


def _are_levels(values: pd.Series, labels: dict[Any, str]) -> bool:
    """Labels on a few values only, such as the ends of a scale, leave a column its numbers."""
    present = values[values.notna() & (values != "")].drop_duplicates()
    return bool(present.isin(list(labels)).mean() > 0.5)


def _labelled(values: pd.Series, labels: dict[Any, str]) -> pd.Series:
    def label(code: Any) -> str:
        return labels.get(code) or (code if isinstance(code, str) else number_text(code))

    return values.map(label, na_action="ignore")
