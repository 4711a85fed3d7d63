"""Pieces of notes and messages."""

from collections.abc import Collection, Iterable
from itertools import islice

NOT_RECORDED = "(not recorded)"  # the cohort or subgroup of samples whose cell is empty


def quoted(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:57] + "...")


def some(items: Iterable[str], count: int, most: int = 5) -> str:
    """The first few of `count` items, and how many more there are."""
    shown = ", ".join(islice(items, most))
    return f"{shown} and {count - most:,} more" if count > most else shown


def listing(names: Collection[str], most: int = 5) -> str:
    return some(map(quoted, names), len(names), most)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def together(files: Iterable[str]) -> str:
    """Several files, as messages name them."""
    *others, last = distinct = [*dict.fromkeys(files)]
    if len(distinct) > 4:
        return f"{others[0]} and {len(others)} other files"
    return f"{', '.join(others)} and {last}" if others else last
