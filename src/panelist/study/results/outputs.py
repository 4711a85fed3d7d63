"""Files that users name. Unasked, they replace only what the same command wrote."""

from collections.abc import Callable, Iterable
from io import StringIO
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from panelist.data.export import write_csv
from panelist.data.reading.options import listed
from panelist.errors import InputError
from panelist.study.results.storage import replacing


def protect_inputs(outputs: Iterable[Path], *inputs: Any) -> None:
    """Not even --overwrite replaces a file that is being read."""
    sources = (each for given in inputs for each in listed(given))
    files = [Path(each).expanduser() for each in sources if isinstance(each, str | PathLike)]
    for output in filter(Path.exists, outputs):
        if any(each.exists() and output.samefile(each) for each in files):
            raise InputError(f"{output} is an input. Write somewhere else.")


def require_csv_name(path: Path) -> None:
    if path.suffix.lower() in {".xlsx", ".xls", ".ods", ".parquet", ".gz", ".json", ".html"}:
        raise InputError(f"{path.name} would hold plain CSV text. End its name with .csv.")


def require_replaceable(path: Path, overwrite: bool, is_ours: Callable[[bytes], bool]) -> None:
    """`is_ours` judges the content of an existing file."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file.")
    if path.exists() and not overwrite and not is_ours(path.read_bytes()):
        raise InputError(f"{path} holds something else. Choose another name, or add --overwrite.")


def csv_bytes(table: pd.DataFrame) -> bytes:
    text = StringIO()
    write_csv(table, text)
    return text.getvalue().encode()


def write_bytes(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        draft.write_bytes(content)


def write_files(files: dict[Path, bytes], overwrite: bool) -> None:
    """All of the files, or none if one would replace different content unasked."""
    for path, content in files.items():
        require_replaceable(path, overwrite, content.__eq__)
    for path, content in files.items():
        write_bytes(path, content)
