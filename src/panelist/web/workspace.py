"""The page's folder: one subfolder for each study, and for each scoring of new samples."""

import secrets
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import msgspec

from panelist.data.reading.options import DATA_OPTIONS
from panelist.errors import Choice

RECORD, CARD, STUDY, SCORES = "page.json", "card.html", "study", "scores.csv"
CALCULATOR = "calculator.html"
Options = dict[str, Any]
State = Literal["open", "reading", "queued", "running", "scoring", "cancelled", "finished"]


class Upload(msgspec.Struct):
    stored: str  # our name for it
    shown: str  # the user's


class Problem(msgspec.Struct):
    """An error, or with choices a question."""

    text: str
    choices: list[Choice] = []
    cause: str = ""
    others: list["Problem"] = []  # questions that are open too


class Entry(msgspec.Struct):
    id: str
    data: list[Upload]  # the file that is read, then PLINK's companions
    sheet: Upload | None = None
    model: str | None = None  # of a scoring: the study that scores
    options: Options = {}  # as they were entered
    state: State = "open"
    problem: Problem | None = None
    survey: dict[str, Any] = {}  # what the files hold
    summary: dict[str, Any] = {}  # the same, once the outcome is known
    read_with: Options | None = None  # the data options behind the summary
    run_when_read: bool = False
    verdict: dict[str, Any] = {}
    created: float = msgspec.field(default_factory=time.time)
    queued: float = 0

    @property
    def title(self) -> str:
        return self.data[0].shown

    @property
    def uploads(self) -> list[Upload]:
        return [*self.data, self.sheet] if self.sheet else self.data

    @property
    def data_options(self) -> Options:
        return {name: each for name, each in self.options.items() if name in DATA_OPTIONS}

    @property
    def is_read(self) -> bool:
        """Whether the summary holds for the options as they stand."""
        return bool(self.summary) and self.read_with == self.data_options

    def inputs(self, folder: Path) -> tuple[Path, Options]:
        """The data and the keywords, for the Python interface and the command alike."""
        sheet = {"samples": folder / self.sheet.stored} if self.sheet else {}
        return folder / self.data[0].stored, self.options | sheet

    @property
    def is_busy(self) -> bool:
        return self.state in ("reading", "queued", "running", "scoring")

    @property
    def is_editable(self) -> bool:
        return not self.is_busy and (self.state != "finished" or self.model is not None)


class Workspace:
    """Entries live in memory too, so that a full disk cannot keep their state from being shown."""

    def __init__(self, root: Path) -> None:
        self.root, self.incoming = root, root / ".panelist-incoming"
        shutil.rmtree(self.incoming, ignore_errors=True)  # uploads that were cut off
        self.incoming.mkdir()
        self.entries: dict[str, Entry] = {}
        for record in filter(self.holds, root.glob(f"*/{RECORD}")):
            with suppress(msgspec.DecodeError, OSError):
                entry = msgspec.json.decode(record.read_bytes(), type=Entry)
                if entry.id == record.parent.name:
                    self.entries[entry.id] = entry

    def holds(self, path: Path) -> bool:
        """Whether this is a file in the workspace, and no link that leads out of it."""
        return path.is_file() and path.resolve().is_relative_to(self.root)

    def folder(self, entry: Entry) -> Path:
        return self.root / entry.id

    def add(self, files: Path, **fields: Any) -> Entry:
        """A new entry, which takes over a folder of uploads."""
        entry = Entry(secrets.token_hex(6), **fields)
        (files / RECORD).write_bytes(msgspec.json.encode(entry))
        files.rename(self.folder(entry))
        self.entries[entry.id] = entry
        return entry

    def save(self, entry: Entry) -> None:
        draft = self.folder(entry) / f".partial-{RECORD}"
        draft.write_bytes(msgspec.json.encode(entry))
        draft.replace(draft.with_name(RECORD))

    def remove(self, entry: Entry) -> None:
        shutil.rmtree(self.folder(entry))
        del self.entries[entry.id]

    def listed(self, model: str | None = None) -> list[Entry]:
        """The studies, or one study's scorings; the latest first."""
        found = [each for each in list(self.entries.values()) if each.model == model]
        return sorted(found, key=lambda each: -each.created)
