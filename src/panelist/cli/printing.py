"""What the commands print. Users' text is never read as markup or as terminal codes."""

import json
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table

from panelist.errors import InputError, Stop
from panelist.text import printable

if TYPE_CHECKING:
    from panelist.report.result import Prediction, Result
    from panelist.report.sections.base import Line

MOST_NAMED = 20
_TOLD_APART = ("notes", "candidates", "reading", "assays", "meaning")


def say(text: str) -> None:
    print(printable(text))


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def as_json(work: Callable[[], Any]) -> None:
    """The result of the work, or else what stopped it, which then takes its usual course."""
    try:
        result = work()
    except (InputError, OSError) as error:
        told = {"stop": error.document()} if isinstance(error, Stop) else {"error": str(error)}
        print(json.dumps(told, indent=1))
        raise
    print(json.dumps(result, indent=1))


def _table(headers: list[str], rows: list[list[str]]) -> None:
    table = Table(*headers, box=box.SIMPLE_HEAD, pad_edge=False)
    for column in table.columns:
        column.overflow = "fold"
    for row in rows:
        table.add_row(*map(printable, row))
    width = None if sys.stdout.isatty() else 200
    Console(markup=False, emoji=False, highlight=False, width=width).print(table)


def _print(lines: Iterable["Line"]) -> None:
    for line in lines:
        if isinstance(line, str):
            say(line)
        else:
            _table(*line)


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more


def study(result: "Result", folder: Path) -> None:
    # Imported here, so that `panelist --help` loads no numeric library.
    from panelist.report.kinds import view_of
    from panelist.report.pages.terminal import study_lines

    _print(study_lines(view_of(result.finished)))
    say(f"Report: {folder / 'report.html'}")


def description(summary: dict[str, Any]) -> None:
    for name, value in summary.items():
        if name not in _TOLD_APART and value not in (None, [], {}):
            say(f"{name.replace('_', ' ').capitalize()}: {_plain(value)}")
    for name, value in summary.get("reading", {}).items():
        if value not in (None, [], {}, summary.get(name)):
            say(f"{name.replace('_', ' ').capitalize()}: {_plain(value)}")
    standing = {each["sentence"]: each["standing"] for each in summary.get("meaning", [])}
    for note in summary["notes"]:
        say(f"{standing.get(note, 'note').capitalize()}: {note}")
    if "candidates" in summary:
        say("Candidates for --outcome:")
        for name, classes in summary["candidates"].items():
            say(f"  {name}: {_plain(classes)}")


def _plain(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {_plain(entry)}" for name, entry in value.items())
    return _listed([_plain(entry) for entry in value]) if isinstance(value, list) else str(value)


def prediction(found: "Prediction", files: list[Path]) -> None:
    from panelist.report.kinds import new_samples_of
    from panelist.report.pages.terminal import scores_lines

    for note in found.notes:
        warn(f"Note: {note}")
    _print(scores_lines(new_samples_of(found.scores)))
    say(f"Written: {', '.join(map(str, files))}")
