"""The errors that users are meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """The input or the options are wrong. The message gives the cause and the remedy."""


def suggestion(typed: str, known: Iterable[str]) -> str:
    """A sentence offering the names closest to a mistyped one, or nothing."""
    by_lower_case = {name.lower(): name for name in known}
    close = get_close_matches(typed.lower(), by_lower_case, n=3)
    if not close:
        return ""
    return " Did you mean " + " or ".join(repr(by_lower_case[name]) for name in close) + "?"
