"""Bringing what an earlier version wrote up to the present format, before its types are checked.

Each format has a module with two steps to the next: `study` and `models`, since a `model/` may
travel alone. They edit plain documents, and never the files.
"""

from pathlib import Path

from panelist.study.model.files import StoredModels
from panelist.study.results.integrity import require_whole
from panelist.study.results.migrations import format_1, format_2
from panelist.study.results.migrations.format_1_checks import require_agreement
from panelist.study.results.storage import FORMAT, reading
from panelist.study.results.stored import StoredStudy

STEPS = {1: format_1, 2: format_2}  # by the format that they start from


def current_study(folder: Path) -> StoredStudy:
    """Whole, and in the present format."""
    stored = StoredStudy.read(folder)
    written = stored.summary["format"]
    if written == 1:
        require_agreement(stored, folder)
    else:
        require_whole(folder)
    _migrate_models(stored.models, folder / "model")
    with reading(folder):
        for start in range(written, FORMAT):
            STEPS[start].study(stored)
    for document in (stored.summary, stored.details, stored.timing, stored.samples):
        document["format"] = FORMAT
    return stored


def current_models(folder: Path) -> StoredModels:
    """Of a `model/` alone."""
    stored = StoredModels.read(folder)
    _migrate_models(stored, folder)
    return stored


def _migrate_models(stored: StoredModels, folder: Path) -> None:
    with reading(folder):
        for start in range(stored.format, FORMAT):
            STEPS[start].models(stored)
