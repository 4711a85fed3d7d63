"""model/model.json and samples.json."""

from typing import Any

from msgspec import Struct

from panelist.study.results.schema.new_samples import Origin, Site
from panelist.study.results.storage import FORMAT
from panelist.validation.questions.existing_test import ExistingTest


class SavedColumn(Struct, kw_only=True, omit_defaults=True):
    name: str
    levels: list[str] | None = None
    genotype: bool = False
    gaps: tuple[str, ...] = ()  # the codes that stood for a gap in the study


class SavedModels(Struct, kw_only=True):
    """The content of model.json."""

    best: str
    signal: bool
    split: float | None
    models: list[Any]  # trees of the parts that `model.files` lists
    study: Origin | None
    tests: dict[str, ExistingTest] = {}
    site: Site | None = None
    is_published: bool = False


class SavedSamples(Struct, kw_only=True):
    format: int = FORMAT
    ids: list[str]
    columns: list[SavedColumn]
    groups: list[str]
    grouping: dict[str, str]
    values: list[list[float | None]]  # (columns, samples)
