"""Whether the files in a folder are one whole study."""

import hashlib
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from panelist.study.results.storage import FORMAT, read_json, reading, write_json

if TYPE_CHECKING:
    from panelist.study.results.finished import FinishedStudy

MANIFEST = "checksums.json"
# In the order of writing. model.json has the checksum of its arrays.
FILES = (
    *("model/model.json", "predictions.csv", "selections.csv", "study.toml"),
    *("samples.json", "details.json", "timing.json", "result.json"),
)
Entry = dict[str, Any]


def write_manifest(folder: Path) -> None:
    checksums = {name: _checksum(folder / name) for name in FILES}
    write_json(folder / MANIFEST, {"format": FORMAT, "sha256": checksums}, indent=1)


def require_whole(folder: Path, finished: "FinishedStudy") -> None:
    """Format 1 may lack a manifest, and is then judged by its content."""
    if finished.document["format"] == 1 and not (folder / MANIFEST).exists():
        for name, agrees in _AGREES.items():
            with reading(folder / name):
                if not agrees(finished, folder / name):
                    raise ValueError("it is cut, edited, or not of the study in result.json")
        return
    with reading(folder / MANIFEST):
        checksums = read_json(folder / MANIFEST)["sha256"]
        expected = {name: checksums[name] for name in FILES}
    for name in FILES:
        with reading(folder / name):
            if _checksum(folder / name) != expected[name]:
                raise ValueError(f"it is cut, edited, or not of the study in {MANIFEST}")


def _checksum(path: Path) -> str:
    # Git and file transfers change line endings.
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()


def _entries(finished: "FinishedStudy") -> dict[str, Entry]:
    return {entry["name"]: entry for entry in finished.document["pipelines"]}


def _rows_at(table: pd.DataFrame, pipeline: str, size: int | None) -> pd.DataFrame:
    rows = table[table["pipeline"] == pipeline]
    return rows[rows["size"] == size] if size else rows


def _sizes(entry: Entry) -> list[int | None]:
    return [point["size"] for point in entry["size_curve"]] or [None]


def _models_agree(finished: "FinishedStudy", _: Path) -> bool:
    models, entries = finished.saved_models, _entries(finished)
    verdict, data = finished.document["verdict"], finished.document["data"]
    return (models.best, models.signal) == (verdict["pipeline"], verdict["signal"]) and all(
        model.classes == [data["negative"], data["positive"]]
        and model.columns.names == data["covariates"] + entries[name]["panel"]
        and model.calibration.slope == entries[name]["calibration"]["slope"]
        and model.calibration.intercept == entries[name]["calibration"]["intercept"]
        and model.calibration.threshold == entries[name]["calibration"]["threshold"]
        for name, model in models.by_name.items()
    )


def _predictions_agree(finished: "FinishedStudy", path: Path) -> bool:
    """Each pipeline and size has as many rows as the others, and they give its Brier score."""
    table, document, entries = finished.predictions, finished.document, _entries(finished)
    scored = [(name, size) for name, entry in entries.items() for size in _sizes(entry)]
    if baseline := document["verdict"]["baseline"]:
        scored.append((baseline["name"], None))
    if {len(_rows_at(table, *each)) * len(scored) for each in scored} != {len(table)}:
        return False
    for name, entry in entries.items():
        rows = _rows_at(table, name, entry["chosen_size"])
        errors = rows["probability"] - (rows["outcome"] == document["data"]["positive"])
        if not np.isclose((errors**2).mean(), entry["held_out"]["brier"]["estimate"], 1e-9, 0):
            return False
    return path.read_bytes().endswith(b"\n")


def _selections_agree(finished: "FinishedStudy", path: Path) -> bool:
    """They give each pipeline's frequencies, and no larger size lacks a smaller one's resample."""
    table, entries = finished.selections, _entries(finished)
    for name, entry in entries.items():
        chosen = _rows_at(table, name, entry["chosen_size"])["feature"].value_counts()
        if (chosen / finished.document["resamples"]).to_dict() != entry["frequency"]:
            return False
        resamples = [set(_rows_at(table, name, size)["resample"]) for size in _sizes(entry)]
        if not set().union(*resamples) <= resamples[-1]:
            return False
    return set(table["pipeline"]) <= entries.keys() and path.read_bytes().endswith(b"\n")


def _settings_agree(finished: "FinishedStudy", path: Path) -> bool:
    document, written = finished.document, tomllib.loads(path.read_text(encoding="utf-8"))
    return written == document["data_options"] | document["settings"]


def _samples_agree(finished: "FinishedStudy", _: Path) -> bool:
    known = finished.known_samples
    return len(known.ids) == finished.document["data"]["samples"] and (
        set(finished.predictions["sample"]) <= set(known.ids) and all(_values_agree(finished))
    )


def _values_agree(finished: "FinishedStudy") -> Iterator[bool]:
    columns = finished.known_samples.columns
    for marker in finished.details["markers"] + finished.details["covariates"]:
        values = columns.values[columns.names.index(marker["name"])]
        if "values" in marker:
            described = np.sort(np.concatenate(marker["values"]))
            yield np.array_equal(np.sort(values[np.isfinite(values)]), described)


def _details_agree(finished: "FinishedStudy", _: Path) -> bool:
    details, entries = finished.details, _entries(finished)
    markers = [marker["name"] for marker in details["markers"]]
    panel = entries[finished.document["verdict"]["pipeline"]]["panel"]
    slopes = {name: each["calibration"]["slope"] for name, each in details["pipelines"].items()}
    return markers == panel[: len(markers)] and slopes == {
        name: entry["held_out"]["calibration_slope"]["estimate"] for name, entry in entries.items()
    }


def _timing_agrees(finished: "FinishedStudy", _: Path) -> bool:
    return finished.timing["selectors"].keys() == _entries(finished).keys()


_AGREES = {
    "model/model.json": _models_agree,
    "predictions.csv": _predictions_agree,
    "selections.csv": _selections_agree,
    "study.toml": _settings_agree,
    "details.json": _details_agree,
    "samples.json": _samples_agree,
    "timing.json": _timing_agrees,
}
