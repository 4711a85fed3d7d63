"""`model/`: JSON and plain arrays. Loading builds only the listed dataclasses, and runs no code."""

import hashlib
import io
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from msgspec import convert
from msgspec.structs import asdict

from panelist.arrays import Array
from panelist.data.dataset import Columns
from panelist.data.preparation.encoding import Encoding
from panelist.data.preparation.imputation import Donors, Imputer
from panelist.data.preparation.normalisation import NORMALISERS
from panelist.data.preparation.prepare import Preparation
from panelist.data.preparation.ratios import LogRatios
from panelist.data.preparation.scales import CohortScales
from panelist.kinds import KINDS
from panelist.methods import every_location, load
from panelist.models import moved  # noqa: F401 (registers its rule)
from panelist.models.rules import Rule
from panelist.outcomes.base import Aim
from panelist.study.kind import kind_named
from panelist.study.model.cohorts import KnownCohorts
from panelist.study.model.diagnostic_map import DiagnosticMap
from panelist.study.model.model import FinalModel, Models
from panelist.study.model.profiles import Profile
from panelist.study.model.reference import Reference
from panelist.study.results.schema.base import Open, plain, typed
from panelist.study.results.schema.model import SavedColumn, SavedModels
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
    "aim": Aim,
    "map": DiagnosticMap,
    "reference": Reference,
    "profile": Profile,
    "ratios": LogRatios,
    "cohorts": KnownCohorts,
    "scales": CohortScales,
    **NORMALISERS,
}


def save_models(models: Models, folder: Path) -> None:
    arrays: dict[str, Array] = {}
    saved = [
        _encode(each, arrays) for each in models.by_name.values() if each.scorer.rule.can_be_saved
    ]
    packed = io.BytesIO()
    np.savez_compressed(packed, **arrays)  # type: ignore[arg-type]
    content = plain(
        SavedModels(
            best=models.best,
            signal=models.signal,
            split=models.split,
            models=saved,
            study=models.study,
            tests=models.tests,
            site=models.site,
            is_published=models.is_published,
        )
    )
    checksum = _checksum(content, packed.getvalue())
    # The arrays' name changes with them, so a crash never pairs the old index with new arrays.
    arrays_file = folder / _arrays_name(checksum)
    folder.mkdir(exist_ok=True)
    with replacing(arrays_file) as draft:
        draft.write_bytes(packed.getvalue())
    write_json(folder / INDEX, {"format": FORMAT, "checksum": checksum, "content": content}, 1)
    for outdated in set(folder.glob(_arrays_name("?" * 12))) - {arrays_file}:
        outdated.unlink()


@dataclass(frozen=True, eq=False)
class StoredModels:
    """A `model/` as it was written, in any format."""

    format: int
    content: Open
    arrays: Mapping[str, Array]

    @classmethod
    def read(cls, folder: Path) -> Self:
        document = read_json(folder / INDEX)
        with reading(folder):
            content, checksum = document["content"], document["checksum"]
            packed = (folder / Path(_arrays_name(checksum)).name).read_bytes()
            if _checksum(content, packed) != checksum:
                raise ValueError("its checksum does not match")
            return cls(document["format"], content, np.load(io.BytesIO(packed), allow_pickle=False))

    def checked(self, folder: Path, only: str | None = None) -> Models:
        """Once it has the present format. `folder` is for the message if it is damaged.

        If `only` names one of the models, the others are not built.
        """
        with reading(folder):
            saved = convert(self.content, SavedModels)
            wanted = [each for each in saved.models if each["fields"]["name"] == only]
            fitted = self.decode(wanted or saved.models)
            for each in fitted:
                each.check()
            rest = {name: each for name, each in asdict(saved).items() if name != "models"}
            return Models({each.name: each for each in fitted}, **rest)

    def decode(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self.decode(entry) for entry in value]
        if not isinstance(value, dict):
            return value
        if "array" in value:
            return self.arrays[value["array"]]
        if "columns" in value:
            columns = typed(value["columns"], list[SavedColumn])
            return columns_of(columns, np.empty((len(columns), 0)))
        built = _rule(value["rule"]) if "rule" in value else _part(value["part"])
        return built(**{name: self.decode(entry) for name, entry in value["fields"].items()})


def _parts() -> Iterator[tuple[str, type]]:
    yield from PARTS.items()
    for kind in KINDS:
        yield from kind_named(kind).parts.items()


def _part(name: str) -> type:
    for saved_as, each in _parts():
        if saved_as == name:
            return each
    raise KeyError(name)


def _rule(name: str) -> type[Rule]:
    if name not in Rule.by_name:
        for classifier in every_location("classifier"):
            load(classifier)  # registers its rule
    return Rule.by_name[name]


def describe_columns(columns: Columns) -> list[SavedColumn]:
    levels = {index: list(each) for index, each in columns.levels.items()}
    return [
        SavedColumn(
            name=name,
            levels=levels.get(index),
            genotype=index in columns.genotypes,
            gaps=columns.gaps.get(name, ()),
        )
        for index, name in enumerate(columns.names)
    ]


def columns_of(saved: list[SavedColumn], values: Array) -> Columns:
    return Columns(
        [column.name for column in saved],
        values,
        {at: tuple(each.levels) for at, each in enumerate(saved) if each.levels is not None},
        frozenset(at for at, each in enumerate(saved) if each.genotype),
        {each.name: each.gaps for each in saved if each.gaps},
    )


def _arrays_name(checksum: str) -> str:
    return f"arrays-{checksum[:12]}.npz"


def _checksum(content: Any, packed: bytes) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode() + packed).hexdigest()


def _encode(value: Any, arrays: dict[str, Array]) -> Any:
    if isinstance(value, np.ndarray):
        arrays[name := f"array_{len(arrays)}"] = value
        return {"array": name}
    if isinstance(value, Columns):
        return {"columns": plain(describe_columns(value))}
    if isinstance(value, list | tuple):
        return [_encode(entry, arrays) for entry in value]
    if not is_dataclass(value):
        return value.item() if isinstance(value, np.generic) else value
    content = {each.name: _encode(getattr(value, each.name), arrays) for each in fields(value)}
    if isinstance(value, Rule):
        return {"rule": value.saved_as, "fields": content}
    part = next(name for name, each in _parts() if each is type(value))
    return {"part": part, "fields": content}
