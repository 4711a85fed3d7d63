"""Whether an id that two stacked files share is one person's, or both files count from 1."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

from panelist.data.reading.cells.spelling import is_gap, label_key
from panelist.data.reading.options import DataOptions
from panelist.data.reading.several.member import Member
from panelist.data.reading.several.merging import agreement, names_people
from panelist.data.wording import listing, quoted
from panelist.errors import Choice, InputError, Stop

_FAR_APART = (
    30  # times their count: numbers beyond that come from a register, and do not count rows
)
_FEWEST_TO_AGREE = 8
_AGREEING = 0.9
SAME_PEOPLE = Choice(
    "the same people, measured again: each stays on one side of every split (safer if unsure)",
    {"combine": "stack", "same_id": "person"},
)
OTHER_PEOPLE = Choice(
    "different people, whom each file numbers on its own: each file is a cohort",
    {"combine": "stack", "same_id": "chance"},
)


def outcomes_agree(
    members: Sequence[Member], ids: Sequence[list[str]], options: DataOptions
) -> bool | None:
    """Whether the ids that two files share have the same outcome. None if too few tell."""
    verdicts = []
    for pair in zip(*(each.outcomes(options) for each in members), strict=False):
        first, second = (_by_id(own, values) for own, values in zip(ids, pair, strict=True))
        agreeing, count = agreement((first[key], second[key]) for key in first if key in second)
        if agreeing < _AGREEING * count:
            return False
        verdicts.append(count >= _FEWEST_TO_AGREE)
    return any(verdicts) or None


def _by_id(ids: list[str], values: list[str]) -> dict[str, str]:
    found = defaultdict[str, set[str]](set)
    for key, value in zip(ids, values, strict=True):
        found[key] |= {value} - {""}
    return {key: " ".join(sorted(each)) for key, each in found.items() if key}


def may_be_chance(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether two labs could each have made up the ids that they share, as S1 or 1001."""
    shared, reach = set(one) & set(other) - {""}, _FAR_APART * max(len(one), len(other))
    numbers = [re.findall(r"\d+", key) for key in shared]
    counting = sum(
        len(key) < 4 or (0 < len(own) < 4 and all(_counts(each, reach) for each in own))
        for key, own in zip(shared, numbers, strict=True)
    )
    return 2 * counting > len(shared)


def _counts(digits: str, reach: int) -> bool:
    """A count may start at a round number, as 10001 and 2021003 do."""
    return (
        len(digits) < 12 and int(re.sub(r"^((19|20)\d\d(?=\d\d)|[1-9](?=0))", "", digits)) < reach
    )


def tell_people_apart(members: Sequence[Member], options: DataOptions, notes: list[str]) -> None:
    """Put the file's name before ids that it shares with another file only by chance."""
    own_ids = {each.layout.reading["id"] for each in members}
    sets = {label_key(name) for name in (options.group, options.matched) if name}
    columns = {
        name: None
        for each in members
        for table in each.layout.tables
        for name in table.names
        if not table.is_matrix and name != options.cohort and name not in own_ids
        if names_people(name) or label_key(name) in sets
    }
    ids = [each.ids for each in members]
    is_numbered = not all(each.layout.has_ids for each in members)
    if by_chance := _by_chance(members, ids, "ids", options, is_numbered):
        _refuse_one_sheet(members)
        notes += [_note("ids", by_chance)] * (not is_numbered)
    for each in members if by_chance or is_numbered else ():
        each.layout.ids = [f"{each.name}:{sample}" for sample in each.layout.ids]
        for name in filter(None, own_ids):
            _prefix(each, name)
    for name in columns:
        keys = [each.keys(name) for each in members]
        # One sheet for all the files gives each person one label.
        if _share_a_sheet(members) and not any(name in x.layout.tables[0].names for x in members):
            continue
        if shared := _by_chance(members, keys, f"values of {quoted(name)}", options, by_chance):
            notes.append(_note(f"values of {quoted(name)}", shared))
            for each in members:
                _prefix(each, name)


def _by_chance(
    members: Sequence[Member],
    ids: Sequence[list[str]],
    what: str,
    options: DataOptions,
    sure: object,
) -> list[str]:
    """The ids that several files have, unless they are the same people's."""
    by_chance: list[str] = []
    for one, other in combinations(range(len(members)), 2):
        pair, keys = (members[one], members[other]), (ids[one], ids[other])
        known = set(keys[1]) - {""}
        if not (shared := [key for key in dict.fromkeys(keys[0]) if key in known]):
            continue
        if options.same_id == "person" or not (options.same_id or may_be_chance(*keys)):
            continue
        if not (options.combine or options.same_id or sure) and outcomes_agree(pair, keys, options):
            raise Stop.asking(
                "same ids",
                f"{pair[0].file} and {pair[1].file} share {len(shared):,} {what} "
                f"({listing(shared, 3)}), which have the same outcome in both. Who are they?",
                [SAME_PEOPLE, *[OTHER_PEOPLE] * (not described_together(*pair))],
            )
        by_chance = by_chance or shared
    return by_chance


def _note(what: str, shared: list[str]) -> str:
    return (
        f"Several files have the same {what}, such as {listing(shared[:3])}. These were taken for "
        "different people, and got their file's name in front; --same-id person changes that."
    )


def described_together(one: Member, other: Member) -> bool:
    """Whether one row of a sheet describes a sample of each file."""
    return not frozenset().union(*one.described).isdisjoint(frozenset().union(*other.described))


def _share_a_sheet(members: Sequence[Member]) -> bool:
    used = ({sheet for rows in each.described for sheet, _ in rows} for each in members)
    return bool(set.intersection(*used))


def _refuse_one_sheet(members: Sequence[Member]) -> None:
    for one, other in combinations(members, 2):
        if described_together(one, other):
            raise InputError(
                f"{one.file} and {other.file} use the same ids, so a row of the sample sheet fits "
                "a sample of each. Give each file its own sheet, with --samples once for each. If "
                "they are the same people, give --same-id person."
            )


def _prefix(member: Member, name: str) -> None:
    for table in member.layout.tables:
        for column in (at for at, own in enumerate(table.names) if own == name):
            texts = ["" if is_gap(x) else f"{member.name}:{x}" for x in table.texts(column)]
            table.cells[column] = table.words.cells(texts)
