"""A study's files as they were written, in any format, with no type checked."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import pandas as pd

from panelist.data.reading.cells.spelling import FORMULA_STARTS
from panelist.kinds import DEFAULT
from panelist.study.kind import kind_named
from panelist.study.model.files import StoredModels
from panelist.study.results.schema.base import Open
from panelist.study.results.storage import read_json, reading

TEXT_COLUMNS = ["sample", "group", "pipeline", "block", "feature"]
MAY_BE_EMPTY = "predicted", "risk_group"
# The apostrophe that keeps a spreadsheet from running a name as a formula.
DISARMED = rf"^'(\s*[{re.escape(''.join(FORMULA_STARTS))}])"


@dataclass(frozen=True, eq=False)
class StoredStudy:
    folder: Path
    summary: Open
    details: Open
    timing: Open
    samples: Open
    models: StoredModels

    @classmethod
    def read(cls, folder: Path) -> Self:
        summary, details, timing, samples = (
            read_json(folder / f"{name}.json")
            for name in ("result", "details", "timing", "samples")
        )
        return cls(folder, summary, details, timing, samples, StoredModels.read(folder / "model"))

    @cached_property
    def predictions(self) -> pd.DataFrame:
        with reading(self.folder / "result.json"):
            kind = kind_named(self.summary["verdict"].get("kind", DEFAULT))
        return _read_table(self.folder / "predictions.csv", kind.text_columns)

    @cached_property
    def selections(self) -> pd.DataFrame:
        return _read_table(self.folder / "selections.csv")


def read_associations(path: Path) -> pd.DataFrame:
    return _read_table(path, ("scale", "level", "label"))


def _read_table(path: Path, texts: tuple[str, ...] = ()) -> pd.DataFrame:
    with reading(path):
        dtypes = dict.fromkeys([*TEXT_COLUMNS, *texts], "str")
        # Only an empty cell is a gap, and only among predictions: "NA" may be somebody's label.
        columns = pd.read_csv(path, nrows=0).columns
        gaps = {name: [""] for name in columns if name not in dtypes or name in MAY_BE_EMPTY}
        table = pd.read_csv(path, dtype=dtypes, keep_default_na=False, na_values=gaps)
        for name in dtypes.keys() & set(table.columns):
            table[name] = table[name].str.replace(DISARMED, r"\1", regex=True)
        return table
