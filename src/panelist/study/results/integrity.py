"""Whether the files in a folder are one whole study."""

import hashlib
from codecs import BOM_UTF8
from pathlib import Path

from msgspec import Struct

from panelist.study.results.schema.base import plain, typed
from panelist.study.results.storage import FORMAT, read_json, reading, write_json

MANIFEST = "checksums.json"
# In the order of writing. model.json has the checksum of its arrays.
FILES = (
    *("model/model.json", "predictions.csv", "selections.csv", "study.toml"),
    *("samples.json", "details.json", "timing.json", "result.json"),
)
ASSOCIATIONS = "associations.csv"  # which a study of format 1 lacks


class Manifest(Struct, kw_only=True):
    format: int = FORMAT
    sha256: dict[str, str]


def write_manifest(folder: Path) -> None:
    names = [ASSOCIATIONS] * (folder / ASSOCIATIONS).exists() + list(FILES)
    checksums = {name: _checksum(folder / name) for name in names}
    write_json(folder / MANIFEST, plain(Manifest(sha256=checksums)), indent=1)


def require_whole(folder: Path) -> None:
    with reading(folder / MANIFEST):
        checksums = typed(read_json(folder / MANIFEST), Manifest).sha256
        names = [ASSOCIATIONS] * (ASSOCIATIONS in checksums) + list(FILES)
        expected = {name: checksums[name] for name in names}
    for name in names:
        with reading(folder / name):
            if _checksum(folder / name) != expected[name]:
                raise ValueError(f"it is cut, edited, or not of the study in {MANIFEST}")


def _checksum(path: Path) -> str:
    # Git and file transfers change line endings, and the page marks its downloads for Excel.
    content = path.read_bytes().removeprefix(BOM_UTF8)
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()
