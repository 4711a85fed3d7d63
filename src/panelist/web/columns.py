"""The table of columns: each one's role, and the options that say so."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from glob import has_magic
from pathlib import Path
from typing import ClassVar

import msgspec

from panelist.errors import InputError
from panelist.options.study import OPTIONS
from panelist.web.workspace import COLUMNS, Entry, Options

ROWS_A_PAGE = 20
MARKER, UNUSED, UNSETTLED, ABSENT = "keep", "unused", "unsettled", "absent"
PASSED_OVER, READ, UNREAD = "passed-over", "read", "unread"
# A role is the names of the options that name the column. These are the ones on offer.
ROLES = {
    "outcome": "The outcome",
    "time": "Follow-up time",
    "event_time": "Time of the event",
    "entry": "Time of entry",
    "visit_time": "Time of the visit",
    "id": "Sample id",
    "cohort": "Clinic or study",
    "group": "Patient or family",
    "matched": "Matched set",
    "covariate": "Adjust for it (covariate)",
    "versus": "Test to beat (no candidate)",
    "by": "Subgroups (no candidate)",
    "covariate by": "Adjust for it, and subgroups",
    "covariate versus": "Adjust for it, and test to beat",
    "panel": "In my own panel (no search)",
    "force": "Always in the panel",
    "only": "On my shortlist (no others compete)",
    "exclude": "Leave out",
    MARKER: "Candidate marker",
}
ROLE_OPTIONS = [name for name in ROLES if name in OPTIONS]
OF_THE_OUTCOME = ["outcome", "positive", "negative", "competing", "split", "classes", "continuous"]
OF_THE_OUTCOME += ["time", "event_time", "entry", "visit_time", "landmark", "horizon"]
CANDIDATES = {MARKER, "force", "only", "panel"}
_FOUND = {
    UNUSED: "Not used",
    UNSETTLED: "Not settled yet",
    ABSENT: "No such column",
    PASSED_OVER: "Not on my list",
    READ: "In the model",
    UNREAD: "Not in the model",
}
_LAST = [READ, UNREAD, UNUSED, MARKER, PASSED_OVER, UNSETTLED]
_ORDER = {role: at for at, role in enumerate([ABSENT, *ROLES, *_LAST])}


class Column(msgspec.Struct, array_like=True):
    name: str
    values: list[str] = []  # the first ones
    role: str = UNSETTLED  # as it was read
    why: str = ""  # unless the user gave the role
    sheet: str | None = None  # the sample sheet that has it


@dataclass(frozen=True)
class Page:
    """Some rows of the table, whose roles follow the options as they stand."""

    SHARED: ClassVar = ("exclude", "only", "panel", "force", "covariate", MARKER)  # by many at once
    counts: dict[str, int]  # of each role, in the whole table
    found: list[Column]
    unknown: list[str]  # names of a pasted list
    start: int

    @property
    def candidates(self) -> int:
        return sum(self.counts.get(role, 0) for role in CANDIDATES)

    @property
    def previous(self) -> int:
        return max(0, self.start - ROWS_A_PAGE)

    @property
    def rows(self) -> list[Column]:
        return self.found[self.start : self.start + ROWS_A_PAGE]


def label(role: str) -> str:
    return (ROLES | _FOUND).get(role) or " + ".join(ROLES[each] for each in role.split())


def offered(fields: Collection[str]) -> dict[str, str]:
    """The commonest first."""
    names = [*filter({*fields}.__contains__, (MARKER, "exclude")), *ROLES]
    roles = {role: ROLES[role] for role in names if {*role.split()} <= {*fields}}
    return roles if MARKER in roles else roles | {UNREAD: "No role"}


def stored(folder: Path) -> list[Column]:
    if not (folder / COLUMNS).is_file():
        return []
    return msgspec.json.decode((folder / COLUMNS).read_bytes(), type=list[Column])


def told(options: Options) -> dict[str, str]:
    """The role of each column that an option names."""
    roles: dict[str, str] = {}
    for option in ROLE_OPTIONS:
        for name in _named(options, option):
            if name not in roles or option != MARKER:
                roles[name] = f"{roles.get(name, '')} {option}".lstrip()
    return roles


def _named(options: Options, option: str) -> list[str]:
    value = options.get(option, [])
    return value if isinstance(value, list) else [value]


def page(entry: Entry, folder: Path, find: str = "", among: str = "", start: int = 0) -> Page:
    """`find` is part of a name, or a list of whole names. `among` is a role."""
    columns, now, then = stored(folder), told(entry.options), told(entry.read_with or {})
    known = {each.name for each in columns}
    for each in columns:
        if (role := now.get(each.name)) != then.get(each.name):
            each.role, each.why = role or UNSETTLED, ""
        if each.role == MARKER and entry.options.keys() & {"only", "panel"}:
            each.role = PASSED_OVER
    columns += [
        Column(name, [], ABSENT, f"Given as: {label(role)}.")
        if known and not has_magic(name)
        else Column(name, [], role)
        for name, role in now.items()
        if name not in known
    ]
    columns.sort(key=lambda each: _ORDER.get(each.role, 0))
    counts = Counter(each.role for each in columns)
    found, unknown = _search([each for each in columns if among in ("", each.role)], find)
    return Page(counts, found, unknown, start if 0 <= start < len(found) else 0)


def _search(columns: list[Column], find: str) -> tuple[list[Column], list[str]]:
    text = find.strip().casefold()
    if (found := [each for each in columns if text in each.name.casefold()]) or "," not in text:
        return found, []
    wanted = {name.casefold(): name for name in map(str.strip, find.split(",")) if name}
    found = [each for each in columns if each.name.casefold() in wanted]
    matched = {each.name.casefold() for each in found}
    return found, [name for key, name in wanted.items() if key not in matched]


def with_roles(entry: Entry, folder: Path, changes: Mapping[str, str]) -> Options:
    """The options once each of these columns has this role, and no other."""
    options, read_as, columns = dict(entry.options), told(entry.read_with or {}), stored(folder)
    if any(role == "outcome" and name != options.get(role) for name, role in changes.items()):
        options = {name: each for name, each in options.items() if name not in OF_THE_OUTCOME}
    # A column competes unasked, unless it is the sample sheet's or the reading set it aside.
    known = {each.name for each in columns}
    aside = {
        each.name
        for each in columns
        if each.sheet or (each.name not in read_as and each.role not in (MARKER, UNSETTLED))
    }
    aside |= {*_named(options, MARKER)} & known
    for option in ROLE_OPTIONS:
        names = [name for name in _named(options, option) if name not in changes]
        names += _given(option, changes, aside)
        is_list = OPTIONS[option].entered_as == list[str]
        options[option] = names if is_list else next(reversed(names), None)
    return {name: each for name, each in options.items() if each not in (None, [])}


def _given(option: str, changes: Mapping[str, str], aside: Collection[str]) -> Iterable[str]:
    if option == MARKER:
        return [name for name, role in changes.items() if role in CANDIDATES and name in aside]
    return [name for name, role in changes.items() if option in role.split()]


def require_offered(roles: Iterable[str], fields: Collection[str]) -> None:
    for role in {*roles} - offered(fields).keys():
        raise InputError(f"No column can have the role {role!r}.")
