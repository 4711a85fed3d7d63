"""Messages as the page shows them: fields' labels for flags, and no folder before a file."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from panelist.data.wording import some
from panelist.options.declaration import Option, texts
from panelist.options.study import OPTIONS
from panelist.web.columns import ROLES
from panelist.web.forms import SCORING_FIELDS, SIDES
from panelist.web.workspace import FILES, Options

RECOMMENDED = " (safer if unsure)"  # ends the label of an answer
RECALIBRATE = "Adapt the risks to this site"
_BY_FLAG = {each.flag: each for each in (SCORING_FIELDS | OPTIONS).values()}
# In quotation marks or inside a word, it is a name from the user's file.
_FLAG = re.compile(r"(?<![\w'\";-])(--[a-z]+(?:-[a-z]+)*)(?: ([\w-]+))?")
_COMMANDS = {
    "`panelist inspect`": "the preview",
    "`predict --pipeline compact`": "--pipeline compact",
    "`panelist recalibrate`": f"“{RECALIBRATE}”",
    "`panelist recalibrate --rescale`": f"--rescale and then “{RECALIBRATE}”",
    "`panelist predict`": "“Score new samples”",
    "`predict`": "“Score new samples”",
}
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
    label = _label_of(option)
    if word and (word in option.choices or word.isdigit()):
        return f"“{label}: {word}”"
    return f"“{label}”" + (f" {word}" if word and word not in ("N", "NUMBER", "COL") else "")


def _label_of(option: Option) -> str:
    return ROLES.get(option.name, option.label).partition(" (")[0]


def plain(text: str, folder: Path) -> str:
    return without_flags(text.replace(f"{folder / FILES}{os.sep}", ""))


def plain_html(page: str) -> str:
    """Of a page that panelist wrote, in which users' text is escaped."""
    parts = _NO_PROSE.split(page)
    parts[::2] = map(without_flags, parts[::2])
    return "".join(parts)


def settings(options: Options) -> list[str]:
    """What tells one study of a file from another, briefly."""
    told = []
    for name in sorted(options, key=lambda name: name != "outcome"):
        if option := (SCORING_FIELDS | OPTIONS).get(name):
            values = () if options[name] is True else texts(options[name])
            label = "" if name == "outcome" else _label_of(option)
            told.append(": ".join(filter(None, (label, some(values, len(values), 3)))))
    return told


def sides(labels: Collection[str], options: Options, summary: Options) -> dict[str, str]:
    """The side that each of the outcome's labels is on, as far as that is known."""
    found = {}
    for side in SIDES:
        text = options.get(side) or summary.get(side) or ""
        named = {text} if text in labels else {*map(str.strip, text.split(","))}
        found |= dict.fromkeys(named.intersection(labels), side)
    takes_the_rest = (options.get("negative") or "rest") == "rest"
    return dict.fromkeys(labels if found and takes_the_rest else (), "negative") | found


def of_failure(error: BaseException) -> str:
    """For what is no fault of the input."""
    if isinstance(error, MemoryError):
        return "The computer ran out of memory. Close other programs, or use fewer --jobs."
    if isinstance(error, OSError):
        cause = error.strerror or error
        return f"A file could not be written or read: {cause}. Once that is mended, try again."
    return f"panelist failed unexpectedly ({type(error).__name__}: {error})."
