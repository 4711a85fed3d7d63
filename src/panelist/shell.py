"""Words as they are typed into this system's shell."""

import os
import re
import shlex
from collections.abc import Iterable

_PLAIN = re.compile(r"[\w./:\\=+-]+")


def typed(words: Iterable[str], on_windows: bool = os.name == "nt") -> str:
    return " ".join(map(_for_windows if on_windows else shlex.quote, words))


def _for_windows(word: str) -> str:
    """Unlike `list2cmdline`, this also quotes what cmd and PowerShell act on, such as `>`."""
    if _PLAIN.fullmatch(word):
        return word
    doubled = re.sub(r'(\\+)(?="|\Z)', r"\1\1", word)
    return '"' + doubled.replace('"', '""') + '"'
