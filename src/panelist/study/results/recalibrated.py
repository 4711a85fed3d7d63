"""The folder of a recalibrated model."""

from pathlib import Path

from panelist.errors import InputError
from panelist.study.model.files import save_models
from panelist.study.model.model import Models
from panelist.study.model.overlap import KnownSamples
from panelist.study.results.schema.base import Open, plain
from panelist.study.results.storage import write_json

RECORD, SCORES, PAGE, SAMPLES = "recalibration.json", "scores.csv", "report.html", "samples.json"


def require_free(folder: Path, overwrite: bool) -> None:
    """Unasked, only an earlier recalibration is replaced. A study never is."""
    if folder.is_file():
        raise InputError(f"{folder} is a file. Give --out a folder.")
    if any((folder / name).exists() for name in ("result.json", "work/plan.json", "model.json")):
        raise InputError(f"{folder} holds a study, which would lose its model. Give a new --out.")
    others = [each for each in folder.glob("*") if not each.name.startswith(".")]
    if others and not overwrite and not (folder / RECORD).exists():
        raise InputError(
            f"{folder} holds other files, such as {others[0].name}. Choose another --out, or add "
            "--overwrite."
        )


def write_model(folder: Path, models: Models, known: KnownSamples | None, record: Open) -> None:
    """An earlier model goes first and the new one comes last, so no crash pairs it wrongly."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("model/model.json", SAMPLES, SCORES, PAGE):
        (folder / name).unlink(missing_ok=True)
    write_json(folder / RECORD, record, indent=1)
    if known:
        write_json(folder / SAMPLES, plain(known.saved()))
    save_models(models, folder / "model")
