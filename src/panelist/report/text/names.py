"""Users' names, shortened to fit."""

from collections import defaultdict
from collections.abc import Sequence
from unicodedata import east_asian_width


def width(text: str) -> float:
    """Roughly, in small Latin letters."""
    return sum(
        1.7 if letter in "MWmw@%…" or east_asian_width(letter) in "WF" else 1 + letter.isupper() / 5
        for letter in text
    )


def shortened(name: str, most: int) -> str:
    """Without its middle, if it is too wide."""
    if width(name) <= most:
        return name
    half = _letters(name, most - 1) // 2
    return f"{name[:half]}…{name[len(name) - half :]}"


def told_apart(names: Sequence[str], most: int) -> list[str]:
    """Shortened; those that would then look alike keep the place where they first differ."""
    alike = defaultdict(set)
    for name in names:
        alike[shortened(name, most)].add(name)
    shown = {}
    for short, group in alike.items():
        is_shared = [len(set(letters)) == 1 for letters in zip(*group, strict=False)]
        fork = [*is_shared, False].index(False)
        for name in group:
            shown[name] = short if len(group) == 1 else _around(name, fork, most)
    return [shown[name] for name in names]


def _around(name: str, place: int, most: int) -> str:
    third = _letters(name, most - 3) // 3
    start, end = max(third, place - third), max(3 * third, place + third)
    return name[:third] + "…" * (start > third) + name[start:end] + "…" * (end < len(name))


def _letters(name: str, room: int) -> int:
    return int(room * len(name) / width(name))
