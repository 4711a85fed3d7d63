"""Format 1 has no checksums, so its files are judged by whether they agree with each other."""

import tomllib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from panelist.study.results.schema.base import Open
from panelist.study.results.storage import reading
from panelist.study.results.stored import StoredStudy


def require_agreement(stored: StoredStudy, folder: Path) -> None:
    summary = stored.summary
    with reading(folder / "result.json"):
        _ = summary["data"]["classes"], summary["verdict"]["auc"], summary["pipelines"][0]
    for name, agrees in _AGREES.items():
        with reading(folder / name):
            if not agrees(stored, folder / name):
                raise ValueError("it is cut, edited, or not of the study in result.json")


def _entries(stored: StoredStudy) -> dict[str, Open]:
    return {entry["name"]: entry for entry in stored.summary["pipelines"]}


def rows_at(table: pd.DataFrame, pipeline: str, size: int | None) -> pd.DataFrame:
    rows = table[table["pipeline"] == pipeline]
    return rows[rows["size"] == size] if size else rows


def _sizes(entry: Open) -> list[int | None]:
    return [point["size"] for point in entry["size_curve"]] or [None]


def _models_agree(stored: StoredStudy, _: Path) -> bool:
    models, entries = stored.models.content, _entries(stored)
    verdict, data = stored.summary["verdict"], stored.summary["data"]
    return (models["best"], models["signal"]) == (verdict["pipeline"], verdict["signal"]) and all(
        model["classes"] == [data["negative"], data["positive"]]
        and [column["name"] for column in model["columns"]["columns"]]
        == data["covariates"] + entries[model["name"]]["panel"]
        and model["calibration"]["fields"] == entries[model["name"]]["calibration"]
        for model in (each["fields"] for each in models["models"])
    )


def _predictions_agree(stored: StoredStudy, path: Path) -> bool:
    """Each pipeline and size has as many rows as the others, and they give its Brier score."""
    table, document, entries = stored.predictions, stored.summary, _entries(stored)
    scored = [(name, size) for name, entry in entries.items() for size in _sizes(entry)]
    if baseline := document["verdict"]["baseline"]:
        scored.append((baseline["name"], None))
    if {len(rows_at(table, *each)) * len(scored) for each in scored} != {len(table)}:
        return False
    for name, entry in entries.items():
        rows = rows_at(table, name, entry["chosen_size"])
        errors = rows["probability"] - (rows["outcome"] == document["data"]["positive"])
        if not np.isclose((errors**2).mean(), entry["held_out"]["brier"]["estimate"], 1e-9, 0):
            return False
    return path.read_bytes().endswith(b"\n")


def _selections_agree(stored: StoredStudy, path: Path) -> bool:
    """They give each pipeline's frequencies, and no larger size lacks a smaller one's resample."""
    table, entries = stored.selections, _entries(stored)
    for name, entry in entries.items():
        chosen = rows_at(table, name, entry["chosen_size"])["feature"].value_counts()
        if (chosen / stored.summary["resamples"]).to_dict() != entry["frequency"]:
            return False
        resamples = [set(rows_at(table, name, size)["resample"]) for size in _sizes(entry)]
        if not set().union(*resamples) <= resamples[-1]:
            return False
    return set(table["pipeline"]) <= entries.keys() and path.read_bytes().endswith(b"\n")


def _settings_agree(stored: StoredStudy, path: Path) -> bool:
    document, written = stored.summary, tomllib.loads(path.read_text(encoding="utf-8"))
    return written == document["data_options"] | document["settings"]


def _samples_agree(stored: StoredStudy, _: Path) -> bool:
    ids = stored.samples["ids"]
    return len(ids) == stored.summary["data"]["samples"] and (
        set(stored.predictions["sample"]) <= set(ids) and all(_values_agree(stored))
    )


def _values_agree(stored: StoredStudy) -> Iterator[bool]:
    names = [column["name"] for column in stored.samples["columns"]]
    for marker in stored.details["markers"] + stored.details["covariates"]:
        values = np.array(stored.samples["values"][names.index(marker["name"])], np.float64)
        if "values" in marker:
            described = np.sort(np.concatenate(marker["values"]))
            yield np.array_equal(np.sort(values[np.isfinite(values)]), described)


def _details_agree(stored: StoredStudy, _: Path) -> bool:
    details, entries = stored.details, _entries(stored)
    markers = [marker["name"] for marker in details["markers"]]
    panel = entries[stored.summary["verdict"]["pipeline"]]["panel"]
    slopes = {name: each["calibration"]["slope"] for name, each in details["pipelines"].items()}
    return markers == panel[: len(markers)] and slopes == {
        name: entry["held_out"]["calibration_slope"]["estimate"] for name, entry in entries.items()
    }


def _timing_agrees(stored: StoredStudy, _: Path) -> bool:
    return stored.timing["selectors"].keys() == _entries(stored).keys()


_AGREES = {
    "model/model.json": _models_agree,
    "predictions.csv": _predictions_agree,
    "selections.csv": _selections_agree,
    "study.toml": _settings_agree,
    "details.json": _details_agree,
    "samples.json": _samples_agree,
    "timing.json": _timing_agrees,
}
