"""Each figure and table of a study as a file."""

import re

from panelist.errors import InputError
from panelist.report.figures import FIGURES
from panelist.report.tables import TABLES, frame_of
from panelist.report.view import View
from panelist.study.results.outputs import csv_bytes

FORMATS = ("svg", "pdf", "png")


def exhibits(study: View, figure_format: str) -> dict[str, bytes]:
    """The content of each file, by its name."""
    if figure_format not in FORMATS:
        raise InputError(f"--format must be svg, pdf or png, not {figure_format!r}.")
    files = {}
    for name, charts in FIGURES.every(study).items():
        for number, (pipeline, chart) in enumerate(charts.items(), 1):
            # A pipeline's name holds users' text, which may not suit a file's name.
            words = "-".join(re.findall(r"[A-Za-z0-9]+", pipeline))[:60]
            stem = name if len(charts) == 1 else f"{name}-{number}-{words}"
            files[f"{stem}.{figure_format}"] = chart.file(figure_format)
    for name, tables in TABLES.every(study).items():
        files[f"{name}.csv"] = csv_bytes(frame_of(name, study, tables))
    return files
