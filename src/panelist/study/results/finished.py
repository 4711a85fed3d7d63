"""All that a study found, and its files."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd
import tomli_w

from panelist.data.export import write_csv
from panelist.errors import InputError
from panelist.study.kind import details_of, summary_of
from panelist.study.model.files import INDEX, save_models
from panelist.study.model.model import Models
from panelist.study.model.overlap import KnownSamples
from panelist.study.results.integrity import ASSOCIATIONS, FILES, MANIFEST, write_manifest
from panelist.study.results.migrations import current_models, current_study
from panelist.study.results.recalibrated import RECORD, SAMPLES
from panelist.study.results.schema.base import Open, plain, typed
from panelist.study.results.schema.details import Details
from panelist.study.results.schema.model import SavedSamples
from panelist.study.results.schema.result import Summary, Timing
from panelist.study.results.storage import read_json, reading, replacing, write_json, write_text
from panelist.study.results.stored import StoredStudy, read_associations
from panelist.text import printable

TABLES = ("predictions.csv", "selections.csv")
DRAFT = ".partial-study"
# What shows that a `model/` lies in a study's folder, and was not copied alone.
TRACES = ("result.json", "details.json", "samples.json", "selections.csv", "work/plan.json")


@dataclass(frozen=True, eq=False, repr=False)
class FinishedStudy:
    summary: Summary
    details: Details
    timing: Timing
    predictions: pd.DataFrame
    selections: pd.DataFrame
    saved_models: Models
    known_samples: KnownSamples
    associations: pd.DataFrame | None = None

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
        if self.associations is not None:
            with replacing(folder / ASSOCIATIONS) as draft:
                write_csv(self.associations, draft)
        settings = self.summary.data_options | self.summary.settings
        account = "".join(
            f"# {each.standing.capitalize()}: {printable(' '.join(each.sentence.split()))}\n"
            for each in self.summary.data.meaning
        )
        write_text(folder / "study.toml", account + tomli_w.dumps(settings))
        write_json(folder / "samples.json", plain(self.known_samples.saved()))
        write_json(folder / "details.json", plain(self.details))
        write_json(folder / "timing.json", plain(self.timing), indent=1)
        write_json(folder / "result.json", plain(self.summary), indent=1)
        write_manifest(folder)

    @classmethod
    def read(cls, folder: Path) -> Self:
        stored = _stored_study(folder)
        with reading(folder / "result.json"):
            summary = summary_of(stored.summary)
        with reading(folder / "details.json"):
            details = details_of(stored.details, summary)
        with reading(folder / "timing.json"):
            timing = typed(stored.timing, Timing)
        models, known = (
            stored.models.checked(folder / "model"),
            _known_samples(stored.samples, folder),
        )
        singly = read_associations(folder / ASSOCIATIONS) if summary.associations else None
        tables = stored.predictions, stored.selections
        return cls(summary, details, timing, *tables, models, known, singly)


def read_for_prediction(folder: Path, pipeline: str | None) -> tuple[Models, KnownSamples | None]:
    """That pipeline's model, or else the verdict's: from a study's folder, or `model/` alone."""
    has_model = (folder / "model").is_dir()
    if (folder / INDEX).exists():
        models, known = current_models(folder), None
    elif (folder / RECORD).exists():
        samples, folder = folder / SAMPLES, folder / "model"
        models = current_models(folder)
        known = _known_samples(read_json(samples), samples.parent) if samples.exists() else None
    elif has_model and not any((folder / name).exists() for name in TRACES):
        folder /= "model"
        models, known = current_models(folder), None
    else:
        stored = _stored_study(folder)
        models, known = stored.models, _known_samples(stored.samples, folder)
        folder /= "model"
    with reading(folder):
        pipeline = pipeline or models.content["best"]
    return models.checked(folder, pipeline), known


def _stored_study(folder: Path) -> StoredStudy:
    if (folder / RECORD).exists() and not (folder / "result.json").exists():
        raise InputError(
            f"{folder} holds a recalibrated model, and no study. Give it to `predict`."
        )
    if not (folder / "result.json").exists():
        raise InputError(
            f"The study in {folder} is unfinished. Repeat its command to resume it."
            if (folder / "work").is_dir()
            else f"{folder} is no study folder: it has no result.json."
        )
    return current_study(folder)


def _known_samples(samples: Open, folder: Path) -> KnownSamples:
    with reading(folder / "samples.json"):
        return KnownSamples.from_saved(typed(samples, SavedSamples))


def _move_in(draft: Path, folder: Path) -> None:
    """result.json goes first and comes last, so meanwhile the folder is an unfinished study."""
    (folder / "model").mkdir(exist_ok=True)
    arrays = [f"model/{each.name}" for each in draft.glob("model/*.npz")]
    for name in ("report.html", "calculator.html", "result.json", ASSOCIATIONS):
        (folder / name).unlink(missing_ok=True)
    singly = [each.name for each in draft.glob(ASSOCIATIONS)]
    for name in (*arrays, *singly, MANIFEST, *FILES):
        (draft / name).replace(folder / name)
    for each in folder.glob(f"model/arrays-{'?' * 12}.npz"):
        if f"model/{each.name}" not in arrays:
            each.unlink()
