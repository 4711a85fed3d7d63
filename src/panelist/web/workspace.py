"""The page's folder: a subfolder for each study, scoring of new samples and recalibration."""

import os
import re
import secrets
import shutil
import time
from collections.abc import Collection
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, Literal

import msgspec

from panelist.data.reading.options import DATA_OPTIONS
from panelist.data.wording import together
from panelist.errors import Choice

RECORD, COLUMNS, CARD, FILES = "page.json", "columns.json", "card.html", "files"
STUDY, SCORES, CALCULATOR = "study", "scores.csv", "calculator.html"
Options = dict[str, Any]
State = Literal["open", "reading", "queued", "running", "scoring", "cancelled", "finished"]
Task = Literal["run", "score", "recalibrate"]
FileRole = Literal["data", "sheet", "weights"]


class Upload(msgspec.Struct, frozen=True):
    stored: str  # its path in the entry's folder
    shown: str  # the user's name for it
    role: FileRole = "data"


class Problem(msgspec.Struct):
    """An error, or with choices a question."""

    text: str
    choices: list[Choice] = []
    cause: str = ""
    others: list["Problem"] = []  # questions that are open too


class Answer(msgspec.Struct):
    question: str
    choice: Choice
    before: Options  # what it changed, as that was


class Entry(msgspec.Struct):
    id: str
    uploads: list[Upload]
    task: Task = "run"
    model: str | None = None  # the entry whose model scores, or is recalibrated
    original: str = ""  # the entry that it is a copy of
    title: str = ""
    options: Options = {}  # as they were entered
    answers: list[Answer] = []
    state: State = "open"
    problem: Problem | None = None
    notice: str = ""  # until the next change
    survey: dict[str, Any] = {}  # what the files hold
    summary: dict[str, Any] = {}  # the same, once the outcome is known
    read_with: Options | None = None  # the data options behind both
    run_when_read: bool = False
    warned: list[str] = []  # the warnings that were on the screen when it was started
    verdict: dict[str, Any] = {}
    edited_in: str = ""  # the tab
    created: float = msgspec.field(default_factory=time.time)
    queued: float = 0

    def files(self, role: FileRole) -> list[Upload]:
        """Without PLINK's companions, which are found beside the file that is read."""
        found = [each for each in self.uploads if each.role == role]
        if any(each.stored.endswith((".bed", ".raw")) for each in found):
            return [each for each in found if not each.stored.endswith((".bim", ".fam"))]
        return found

    @property
    def source(self) -> str:
        return together(each.shown for each in self.files("data") or self.uploads)

    @property
    def data_options(self) -> Options:
        return {name: each for name, each in self.options.items() if name in DATA_OPTIONS}

    @property
    def is_read(self) -> bool:
        """Whether what was read holds for the options as they stand."""
        return self.read_with == self.data_options

    @property
    def questions(self) -> list[Problem]:
        problem = self.problem
        return [problem, *problem.others] if problem and problem.choices else []

    @property
    def is_busy(self) -> bool:
        return self.state in ("reading", "queued", "running", "scoring")

    @property
    def is_editable(self) -> bool:
        """What is finished never changes: a change to it is made in a copy."""
        return not self.is_busy and self.state != "finished"


def read_entry(folder: Path) -> Entry:
    record = msgspec.json.decode((folder / RECORD).read_bytes(), type=dict[str, Any])
    if "uploads" not in record:  # as the first release wrote it
        sheets = [record["sheet"] | {"role": "sheet"}] if record.get("sheet") else []
        record["uploads"], record["survey"] = record["data"] + sheets, {}
        record["task"] = "score" if record.get("model") else "run"
        if horizon := record.get("options", {}).get("horizon"):
            record["options"]["horizon"] = [horizon]
        record["title"] = record["data"][0]["shown"]
    return msgspec.convert(record, Entry)


def write_json(path: Path, content: Any) -> None:
    draft = path.with_name(f".partial-{path.name}")
    draft.write_bytes(msgspec.json.encode(content))
    draft.replace(path)


def link(source: Path, target: Path) -> None:
    """A copy that takes no room, which is safe since no file here is changed in place."""
    target.parent.mkdir(exist_ok=True)
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)


def unlike(taken: Collection[str], stem: str, ending: str = "") -> str:
    """The name, with a number if it is taken. To some disks, case makes no difference."""
    names = (stem + f" ({number})" * (number > 1) + ending for number in count(1))
    folded = {name.casefold() for name in taken}
    return next(name for name in names if name.casefold() not in folded)


class Workspace:
    """Entries live in memory too, so that a full disk cannot keep their state from being shown."""

    def __init__(self, root: Path) -> None:
        self.root, self.incoming = root, root / ".panelist-incoming"
        shutil.rmtree(self.incoming, ignore_errors=True)  # uploads that were cut off
        self.incoming.mkdir()
        self.entries: dict[str, Entry] = {}
        for record in filter(self.holds, root.glob(f"*/{RECORD}")):
            with suppress(msgspec.DecodeError, LookupError, OSError):
                if (entry := read_entry(record.parent)).id == record.parent.name:
                    self.entries[entry.id] = entry

    def holds(self, path: Path) -> bool:
        """Whether this is a file in the workspace, and no link that leads out of it."""
        return path.is_file() and path.resolve().is_relative_to(self.root)

    def folder(self, entry: Entry) -> Path:
        return self.root / entry.id

    def add(self, files: Path, **fields: Any) -> Entry:
        """A new entry, which takes over a folder of uploads."""
        entry = Entry(secrets.token_hex(6), **fields)
        self.name(entry, entry.title)
        write_json(files / RECORD, entry)
        files.rename(self.folder(entry))
        self.entries[entry.id] = entry
        return entry

    def name(self, entry: Entry, title: str) -> None:
        """No two entries have one title, and so no two downloads have one name."""
        others = [each.title for each in list(self.entries.values()) if each is not entry]
        title = re.sub(r" \(\d\d?\)\Z", "", title) if title in others else title
        entry.title = unlike(others, title or entry.source)

    def save(self, entry: Entry) -> None:
        write_json(self.folder(entry) / RECORD, entry)

    def remove(self, entry: Entry) -> None:
        shutil.rmtree(self.folder(entry))
        del self.entries[entry.id]

    def listed(self, model: str | None = None) -> list[Entry]:
        """Those that stand alone, or those that use one entry's model; the latest first."""
        found = [each for each in list(self.entries.values()) if each.model == model]
        return sorted(found, key=lambda each: -each.created)

    def dependents(self, entry: Entry) -> list[Entry]:
        return [x for each in self.listed(entry.id) for x in (*self.dependents(each), each)]
