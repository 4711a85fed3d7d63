"""Each figure and table of a study as a file."""

import re
from pathlib import Path

import pandas as pd

from panelist.data.tables import write_csv
from panelist.errors import InputError
from panelist.report.figures import FIGURES
from panelist.report.tables import TABLES, frame_of
from panelist.report.view import View
from panelist.study.storage import replacing

FORMATS = ("svg", "pdf", "png")


def exhibits(study: View, figure_format: str) -> dict[str, bytes | pd.DataFrame]:
    """The content of each file, by its name."""
    if figure_format not in FORMATS:
        raise InputError(f"--format must be svg, pdf or png, not {figure_format!r}.")
    files: dict[str, bytes | pd.DataFrame] = {}
    for name, charts in FIGURES.every(study).items():
        for number, (pipeline, chart) in enumerate(charts.items(), 1):
            # A pipeline's name holds users' text, which may not suit a file's name.
            words = "-".join(re.findall(r"[A-Za-z0-9]+", pipeline))[:60]
            stem = name if len(charts) == 1 else f"{name}-{number}-{words}"
            files[f"{stem}.{figure_format}"] = chart.file(figure_format)
    for name, tables in TABLES.every(study).items():
        files[f"{name}.csv"] = frame_of(name, tables)
    return files


def write_files(files: dict[str, bytes | pd.DataFrame], folder: Path) -> list[Path]:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give --export a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        with replacing(folder / name) as draft:
            if isinstance(content, bytes):
                draft.write_bytes(content)
            else:
                write_csv(content, draft)
    return [folder / name for name in files]
