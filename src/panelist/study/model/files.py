"""`model/`: JSON and plain arrays. Loading builds only the listed dataclasses, and runs no code."""

import hashlib
import io
import json
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from panelist.arrays import Array
from panelist.classifiers.outside import OutsideRule
from panelist.classifiers.rules import Rule
from panelist.data.dataset import Columns
from panelist.data.preparation.encoding import Encoding
from panelist.data.preparation.imputation import Donors, Imputer
from panelist.data.preparation.prepare import Preparation
from panelist.methods import CLASSIFIERS, load
from panelist.outcomes.binary import Calibration
from panelist.study.model.diagnostic_map import DiagnosticMap
from panelist.study.model.model import FinalModel, Models
from panelist.study.model.reference import Reference
from panelist.study.results.storage import FORMAT, read_json, reading, replacing, write_json
from panelist.study.scorer import Scorer

INDEX = "model.json"
PARTS = {
    "model": FinalModel,
    "scorer": Scorer,
    "preparation": Preparation,
    "imputer": Imputer,
    "donors": Donors,
    "encoding": Encoding,
    "calibration": Calibration,
    "map": DiagnosticMap,
    "reference": Reference,
}


def save_models(models: Models, folder: Path) -> None:
    arrays: dict[str, Any] = {}
    saved = [
        _encode(fitted, arrays)
        for fitted in models.by_name.values()
        if not isinstance(fitted.scorer.rule, OutsideRule)
    ]
    packed = io.BytesIO()
    np.savez_compressed(packed, **arrays)
    content = {"best": models.best, "signal": models.signal, "split": models.split, "models": saved}
    content["study"] = models.study
    checksum = _checksum(content, packed.getvalue())
    # The arrays' name changes with them, so a crash never pairs the old index with new arrays.
    arrays_file = folder / _arrays_name(checksum)
    folder.mkdir(exist_ok=True)
    with replacing(arrays_file) as draft:
        draft.write_bytes(packed.getvalue())
    write_json(folder / INDEX, {"format": FORMAT, "checksum": checksum, "content": content}, 1)
    for outdated in set(folder.glob(_arrays_name("?" * 12))) - {arrays_file}:
        outdated.unlink()


def load_models(folder: Path) -> Models:
    document = read_json(folder / INDEX)
    for classifier in CLASSIFIERS.values():
        load(classifier)  # registers its kind of rule
    with reading(folder):
        content, checksum = document["content"], document["checksum"]
        packed = (folder / Path(_arrays_name(checksum)).name).read_bytes()
        if _checksum(content, packed) != checksum:
            raise ValueError("its checksum does not match")
        arrays = np.load(io.BytesIO(packed), allow_pickle=False)
        fitted = [_decode(model, arrays) for model in content["models"]]
        for each in fitted:
            each.check()
        by_name = {each.name: each for each in fitted}
        return Models(
            by_name, content["best"], content["signal"], content["split"], content.get("study")
        )


def describe_columns(columns: Columns) -> list[dict[str, Any]]:
    return [
        {"name": name}
        | ({"levels": list(columns.levels[index])} if index in columns.levels else {})
        | ({"genotype": True} if index in columns.genotypes else {})
        for index, name in enumerate(columns.names)
    ]


def columns_of(described: list[dict[str, Any]], values: Array) -> Columns:
    return Columns(
        [column["name"] for column in described],
        values,
        {index: tuple(each["levels"]) for index, each in enumerate(described) if "levels" in each},
        frozenset(index for index, each in enumerate(described) if each.get("genotype")),
    )


def _arrays_name(checksum: str) -> str:
    return f"arrays-{checksum[:12]}.npz"


def _checksum(content: Any, packed: bytes) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode() + packed).hexdigest()


def _encode(value: Any, arrays: dict[str, Any]) -> Any:
    if isinstance(value, np.ndarray):
        arrays[name := f"array_{len(arrays)}"] = value
        return {"array": name}
    if isinstance(value, Columns):
        return {"columns": describe_columns(value)}
    if isinstance(value, list | tuple):
        return [_encode(entry, arrays) for entry in value]
    if not is_dataclass(value):
        return value.item() if isinstance(value, np.generic) else value
    content = {each.name: _encode(getattr(value, each.name), arrays) for each in fields(value)}
    if isinstance(value, Rule):
        return {"rule": value.kind, "fields": content}
    part = next(name for name, kind in PARTS.items() if kind is type(value))
    return {"part": part, "fields": content}


def _decode(value: Any, arrays: Any) -> Any:
    if isinstance(value, list):
        return [_decode(entry, arrays) for entry in value]
    if not isinstance(value, dict):
        return value
    if "array" in value:
        return arrays[value["array"]]
    if "columns" in value:
        return columns_of(value["columns"], np.empty((len(value["columns"]), 0)))
    kind = Rule.kinds[value["rule"]] if "rule" in value else PARTS[value["part"]]
    return kind(**{name: _decode(entry, arrays) for name, entry in value["fields"].items()})
