"""What an entry asks of panelist, for the Python interface and the command alike."""

import re
from dataclasses import dataclass
from pathlib import Path

from panelist import shell
from panelist.options.declaration import texts
from panelist.options.study import OPTIONS
from panelist.web.workspace import STUDY, Entry, FileRole, Options

_NAME_COLUMNS = {"panel", *(name for name, each in OPTIONS.items() if "GLOB" in each.placeholder)}
_A_LIST = re.compile(r"(\A|[=,])(\s*)@")


@dataclass(frozen=True)
class Call:
    models: list[Path]  # a folder or a table of weights; none for a study
    data: list[Path]
    options: Options

    @property
    def model(self) -> Path:
        return self.models[0]


def call_of(entry: Entry, folder: Path) -> Call:
    def paths(role: FileRole) -> list[Path]:
        return [folder / each.stored for each in entry.files(role)]

    # From a browser, '@name' is a column, and never a file to read.
    options = {
        name: [_A_LIST.sub(r"\1\2[@]", x) for x in texts(each)] if name in _NAME_COLUMNS else each
        for name, each in entry.options.items()
    }
    if "only" in options:  # a column has one role, and those that must be in are candidates too
        options["only"] = [x for name in ("only", "force", "panel") for x in options.get(name, ())]
    options |= {"samples": sheets} if (sheets := paths("sheet")) else {}
    models = [folder.with_name(entry.model) / STUDY] if entry.model else paths("weights")
    return Call(models, paths("data"), options)


def command(entry: Entry, folder: Path) -> str:
    """The command line that gives the same result."""
    call = call_of(entry, folder)
    verb, out = {
        "run": ("run", f"study-{entry.id}"),
        "score": ("predict", f"scores-{entry.id}.csv"),
        "recalibrate": ("recalibrate", f"model-{entry.id}"),
    }[entry.task]
    words = ["panelist", verb, *map(str, call.models + call.data)]
    for name, value in (call.options | {"out": out}).items():
        flag = "--" + name.replace("_", "-")
        words += [flag] if value is True else [x for each in texts(value) for x in (flag, each)]
    return shell.typed(words)
