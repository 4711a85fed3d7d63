"""All that a study found, and its files."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pandas as pd
import tomli_w

from panelist.data.export import write_csv
from panelist.data.reading.spelling import FORMULA_STARTS
from panelist.errors import InputError
from panelist.study.model.files import INDEX, load_models, save_models
from panelist.study.model.model import Models
from panelist.study.model.overlap import KnownSamples
from panelist.study.results.integrity import FILES, MANIFEST, require_whole, write_manifest
from panelist.study.results.saved_curves import recompute_curves
from panelist.study.results.storage import read_json, reading, replacing, write_json, write_text

TABLES = ("predictions.csv", "selections.csv")
DRAFT = ".partial-study"
# What shows that a `model/` lies in a study's folder, and was not copied alone.
TRACES = ("result.json", "details.json", "samples.json", "selections.csv", "work/plan.json")
TEXT_COLUMNS = ["sample", "group", "pipeline", "block", "outcome", "predicted", "feature"]
# The apostrophe that keeps a spreadsheet from running a name as a formula.
DISARMED = rf"^'(\s*[{re.escape(''.join(FORMULA_STARTS))}])"


@dataclass(frozen=True, eq=False, repr=False)
class FinishedStudy:
    document: dict[str, Any]  # result.json
    details: dict[str, Any]  # details.json
    timing: dict[str, Any]  # timing.json: apart, since nothing else differs between two runs
    predictions: pd.DataFrame
    selections: pd.DataFrame
    saved_models: Models
    known_samples: KnownSamples

    def write(self, folder: Path) -> None:
        """An earlier study stays whole until all the new files are on disk beside it."""
        draft = folder / DRAFT
        shutil.rmtree(draft, ignore_errors=True)  # a killed run's
        draft.mkdir()
        try:
            self._write_files(draft)
            _move_in(draft, folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def _write_files(self, folder: Path) -> None:
        save_models(self.saved_models, folder / "model")
        for name, table in zip(TABLES, (self.predictions, self.selections), strict=True):
            with replacing(folder / name) as draft:
                write_csv(table, draft)
        settings = self.document["data_options"] | self.document["settings"]
        write_text(folder / "study.toml", tomli_w.dumps(settings))
        write_json(folder / "samples.json", self.known_samples.plain())
        write_json(folder / "details.json", self.details)
        write_json(folder / "timing.json", self.timing, indent=1)
        write_json(folder / "result.json", self.document, indent=1)
        write_manifest(folder)

    @classmethod
    def read(cls, folder: Path) -> Self:
        if not (folder / "result.json").exists():
            unfinished = (folder / "work").is_dir()
            raise InputError(
                f"The study in {folder} is unfinished. Repeat its command to resume it."
                if unfinished
                else f"{folder} is no study folder: it has no result.json."
            )
        document = read_json(folder / "result.json")
        with reading(folder / "result.json"):
            _ = document["data"]["classes"], document["verdict"]["auc"], document["pipelines"][0]
        finished = cls(
            document,
            read_json(folder / "details.json"),
            read_json(folder / "timing.json"),
            _read_table(folder / "predictions.csv"),
            _read_table(folder / "selections.csv"),
            load_models(folder / "model"),
            _read_known_samples(folder / "samples.json"),
        )
        require_whole(folder, finished)
        if not (folder / MANIFEST).exists():
            with reading(folder / "details.json"):
                recompute_curves(document, finished.details, finished.predictions)
        return finished


def read_for_prediction(folder: Path) -> tuple[Models, KnownSamples | None]:
    """From a study's folder, or from its `model/` alone."""
    if (folder / INDEX).exists():
        return load_models(folder), None
    if (folder / "model").is_dir() and not any((folder / name).exists() for name in TRACES):
        return load_models(folder / "model"), None
    finished = FinishedStudy.read(folder)
    return finished.saved_models, finished.known_samples


def _move_in(draft: Path, folder: Path) -> None:
    """result.json goes first and comes last, so meanwhile the folder is an unfinished study."""
    (folder / "model").mkdir(exist_ok=True)
    arrays = [f"model/{each.name}" for each in draft.glob("model/*.npz")]
    for name in ("report.html", "result.json"):
        (folder / name).unlink(missing_ok=True)
    for name in (*arrays, MANIFEST, *FILES):
        (draft / name).replace(folder / name)
    for each in folder.glob(f"model/arrays-{'?' * 12}.npz"):
        if f"model/{each.name}" not in arrays:
            each.unlink()


def _read_table(path: Path) -> pd.DataFrame:
    with reading(path):
        kinds = dict.fromkeys(TEXT_COLUMNS, "str")
        table = pd.read_csv(path, dtype=kinds, na_filter=False)
        for name in kinds.keys() & set(table.columns):
            table[name] = table[name].str.replace(DISARMED, r"\1", regex=True)
        return table


def _read_known_samples(path: Path) -> KnownSamples:
    with reading(path):
        return KnownSamples.from_plain(read_json(path))
