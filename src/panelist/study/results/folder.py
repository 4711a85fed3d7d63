"""Claiming an output folder: one run at a time, and never over other work unasked."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from panelist.errors import InputError
from panelist.study.config.settings import not_extended
from panelist.study.results.storage import FORMAT, read_json, write_json

WORK = "work"
LOCK, PLAN, LOG = "lock", "plan.json", "checkpoints.log"


@contextmanager
def claimed(
    folder: Path, checksum: str, settings: dict[str, Any], overwrite: bool
) -> Iterator[Path]:
    """Holds the folder for one study, and gives the path of its checkpoints."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give --out a folder.")
    work = folder / WORK
    others = [each for each in folder.glob("*") if not each.name.startswith(".")]
    is_ours = (work / PLAN).exists() or (work / LOCK).exists() or _study_in(folder / "result.json")
    if others and not is_ours and not overwrite:
        raise _occupied(folder, f"other files, such as {others[0].name}")
    work.mkdir(parents=True, exist_ok=True)
    lock = FileLock(work / LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout as error:
        raise InputError(
            f"Another run is using {folder}. Wait for it to end, or choose another --out."
        ) from error
    try:
        # Through JSON, so that tuples compare equal to the lists that were saved.
        plan = {"format": FORMAT, "data": {"checksum": checksum}, "settings": settings}
        plan = json.loads(json.dumps(plan, default=repr))
        started, finished = _study_in(work / PLAN), _study_in(folder / "result.json")
        has_work = (work / LOG).exists() or (not finished and (folder / "model").exists())
        for earlier in (started if has_work else None, finished):
            if earlier and (difference := _difference(plan, earlier)) and not overwrite:
                raise _occupied(folder, f"a study {difference}")
        if not (started or finished or overwrite) and (folder / "result.json").exists():
            raise _occupied(folder, "a result.json that cannot be read")
        write_json(work / PLAN, plan)
        yield work / LOG
    finally:
        lock.release()


def _study_in(path: Path) -> dict[str, Any] | None:
    with suppress(InputError, LookupError, TypeError):
        document = read_json(path)
        return {
            "data": {"checksum": document["data"]["checksum"]},
            "settings": document["settings"],
        }
    return None


def _difference(new: dict[str, Any], old: dict[str, Any]) -> str | None:
    if new["data"] != old["data"]:
        return "of other data"
    changed = ", ".join(not_extended(new["settings"], old["settings"]))
    return f"with other settings ({changed})" if changed else None


def _occupied(folder: Path, content: str) -> InputError:
    return InputError(
        f"{folder} holds {content}. Choose another --out, or add --overwrite to replace the "
        "study's own files there."
    )
