"""Finished work, saved as it arrives."""

from pathlib import Path
from zlib import crc32

from msgspec import json

from panelist.study.execution.records import Record
from panelist.study.results.storage import replacing


class Checkpoints:
    """Records by key, in memory and, given a path, in a log that grows as they arrive.

    Each line carries its own checksum. A line that a crash or a full disk tore is ignored, and its
    task is computed again.
    """

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        self._texts: dict[str, bytes] = {}
        if path is not None and path.exists():
            with path.open("rb") as log:
                for line in log:
                    checksum, _, entry = line.rstrip(b"\n").partition(b" ")
                    if checksum == b"%08x" % crc32(entry):
                        key, _, text = entry.partition(b" ")
                        self._texts[key.decode("latin-1")] = text

    def __contains__(self, key: str) -> bool:
        return key in self._texts

    def __getitem__(self, key: str) -> Record:
        return json.decode(self._texts[key], type=Record)

    def add(self, key: str, record: Record) -> None:
        text = json.encode(record)
        self._texts[key] = text
        # A failure may not recur, so a resumed run tries it again.
        if self._path is not None and not record.error:
            with self._path.open("ab") as log:
                log.write(_line(key, text))

    def keep_only(self, prefix: str) -> None:
        """Clear the log of the records whose keys start otherwise."""
        if self._path is None or all(key.startswith(prefix) for key in self._texts):
            return
        with replacing(self._path) as draft, draft.open("wb") as log:
            for key, text in self._texts.items():
                if key.startswith(prefix) and not self[key].error:
                    log.write(_line(key, text))


def _line(key: str, text: bytes) -> bytes:
    entry = key.encode() + b" " + text
    # Starting with the line break parts this entry from a torn one before it.
    return b"\n%08x %s" % (crc32(entry), entry)
