"""Messages as the page shows them: fields' labels for flags, and no folder before a file."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from panelist.data.wording import some
from panelist.errors import Choice
from panelist.options.declaration import Option, texts
from panelist.options.study import OPTIONS
from panelist.web.columns import ROLES
from panelist.web.forms import SCORING_FIELDS, SIDES
from panelist.web.workspace import FILES, Options, Problem

RECOMMENDED = " (safer if unsure)"  # ends the label of an answer
RECALIBRATE = "Adapt the risks to this site"
_KNOWN = SCORING_FIELDS | OPTIONS
_BY_FLAG = {each.flag: each for each in _KNOWN.values()}
# In quotation marks or inside a word, it is a name from the user's file.
_FLAG = re.compile(r"(\b[Gg]ive )?(?<![\w'\";-])(--[a-z]+(?:-[a-z]+)*)(?: ([\w-]+))?")
_COMMANDS = {
    "`panelist inspect`": "the preview",
    "`predict --pipeline compact`": "--pipeline compact",
    "`panelist recalibrate`": f"“{RECALIBRATE}”",
    "`panelist recalibrate --rescale`": f"--rescale and then “{RECALIBRATE}”",
    "`panelist predict`": "“Score new samples”",
    "`predict`": "“Score new samples”",
}
_PLAIN = (
    "The values are used as they are. If they are read counts or raw intensities, set --assay "
    "under More settings."
)
_GAPS = {
    "features": "in the markers",
    "covariates": "in the covariates",
    "outcome": "in the outcome",
    "other columns": "in other columns",
}
_NO_PROSE = re.compile(r"(<(?:style|script|code)\b.*?</(?:style|script|code)>|<[^>]*>)", re.DOTALL)


def without_flags(text: str) -> str:
    for command, words in _COMMANDS.items():
        text = text.replace(command, words)
    return _FLAG.sub(_label, text)


def options_named(problem: Problem | None) -> set[str]:
    flags = _FLAG.findall(problem.text) if problem else []
    return {_BY_FLAG[flag].name for _, flag, _ in flags if flag in _BY_FLAG}


def _label(found: re.Match[str]) -> str:
    give, flag, word = found.groups()
    if flag not in _BY_FLAG:
        return found[0]  # another program's, such as PLINK's
    option = _BY_FLAG[flag]
    is_value = word and (word in option.choices or word.isdigit())
    text = f"“{_label_of(option)}: {word}”" if is_value else f"“{_label_of(option)}”"
    if option.name in ROLES:
        text = f"{'give ' * bool(give)}the role {text}"
    elif give:
        text = f"{'tick' if option.entered_as is bool else 'use'} {text}"
    before = found.string[: found.start()]
    if give == "Give " or (not give and (not before or before.endswith(". "))):
        text = text[0].upper() + text[1:]
    return text if is_value or word in (None, "N", "NUMBER", "COL") else f"{text} {word}"


def _label_of(option: Option) -> str:
    return (ROLES | SIDES).get(option.name, option.label).partition(" (")[0]


def plain(text: str, folder: Path) -> str:
    return without_flags(text.replace(f"{folder / FILES}{os.sep}", ""))


def plain_html(page: str) -> str:
    """Of a page that panelist wrote, in which users' text is escaped."""
    parts = _NO_PROSE.split(page)
    parts[::2] = map(without_flags, parts[::2])
    return "".join(parts)


def settings(options: Options, among: Collection[str] = _KNOWN) -> list[str]:
    """What tells one study of a file from another, briefly."""
    told = []
    for name in sorted(options, key=lambda name: name != "outcome"):
        if name in among and (option := _KNOWN.get(name)):
            values = () if options[name] is True else texts(options[name])
            told.append(": ".join(filter(None, (_label_of(option), some(values, len(values), 3)))))
    return told


def answer(choice: Choice) -> str:
    """With a capital, unless it starts with a name from the user's files."""
    label = choice.label.removesuffix(RECOMMENDED)
    first = label.partition(" ")[0].rstrip(":,")
    is_name = not first.isalpha() or label.partition(" against ")[0] in choice.options.values()
    return label if is_name else label[0].upper() + label[1:]


def gaps(summary: Options) -> dict[str, int]:
    """By where they are. A zero that stands for no signal is none."""
    found = summary["reading"].get("missing", {"features": summary["gaps"]})
    return {where: found[key] for key, where in _GAPS.items() if found.get(key)}


def notes(known: Options) -> list[str]:
    """Of a survey or a summary. The commonest is put in a lab's words."""
    meant = known.get("meaning", ())
    is_plain = [x["reading"] for x in meant if x["topic"] == "assay"] == ["plain"]
    reworded = {x["sentence"]: _PLAIN for x in meant if is_plain and x["topic"] == "assay"}
    return [reworded.get(each, each) for each in known["notes"]]


def sides(labels: Collection[str], options: Options, summary: Options) -> dict[str, str]:
    """The side that each of the outcome's labels is on, as far as that is known."""
    found: dict[str, str] = {}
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
