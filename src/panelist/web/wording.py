"""Messages as the page shows them: fields' labels for flags, and the user's names for files."""

import html
import os
import re
from collections.abc import Callable
from pathlib import Path

from panelist.options.study import OPTIONS
from panelist.web.forms import SCORING_FIELDS
from panelist.web.workspace import Upload

_BY_FLAG = {each.flag: each for each in (SCORING_FIELDS | OPTIONS).values()}
# In quotation marks or inside a word, it is a name from the user's file.
_FLAG = re.compile(r"(?<![\w'\";-])(--[a-z]+(?:-[a-z]+)*)(?: ([\w-]+))?")
_COMMANDS = {"`panelist inspect`": "the preview", "`predict --pipeline`": "--pipeline"}
_STORED = re.compile(r"\b(new_)?(data|sheet)(\.\w+)+")
_NO_PROSE = re.compile(r"(<(?:style|script|code)\b.*?</(?:style|script|code)>|<[^>]*>)", re.DOTALL)


def without_flags(text: str) -> str:
    for command, words in _COMMANDS.items():
        text = text.replace(command, words)
    return _FLAG.sub(_label, text)


def options_named(text: str) -> list[str]:
    return [_BY_FLAG[flag].name for flag, _ in _FLAG.findall(text) if flag in _BY_FLAG]


def _label(found: re.Match[str]) -> str:
    flag, word = found.groups()
    if flag not in _BY_FLAG:
        return found[0]  # another program's, such as PLINK's
    option = _BY_FLAG[flag]
    if word and (word in option.choices or word.isdigit()):
        return f"“{option.label}: {word}”"
    return f"“{option.label}”" + (f" {word}" if word and word not in ("N", "NUMBER") else "")


def plain(text: str, uploads: list[Upload], folder: Path) -> str:
    return _renamed(without_flags(text.replace(f"{folder}{os.sep}", "")), uploads, str)


def plain_html(page: str, uploads: list[Upload]) -> str:
    """Of a page that panelist wrote, in which users' text is escaped."""
    parts = _NO_PROSE.split(page)
    parts[::2] = [_renamed(without_flags(each), uploads, html.escape) for each in parts[::2]]
    return "".join(parts)


def _renamed(text: str, uploads: list[Upload], escape: Callable[[str], str]) -> str:
    shown = {each.stored: escape(each.shown) for each in uploads}
    return _STORED.sub(lambda name: shown.get(name[0], name[0]), text)


def of_failure(error: BaseException) -> str:
    """For what is no fault of the input."""
    if isinstance(error, MemoryError):
        return "The computer ran out of memory. Close other programs, or use fewer --jobs."
    if isinstance(error, OSError):
        cause = error.strerror or error
        return f"A file could not be written or read: {cause}. Once that is mended, try again."
    return f"panelist failed unexpectedly ({type(error).__name__}: {error})."
