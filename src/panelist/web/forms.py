"""The declared options as a form's fields, and what a browser may say about them."""

import re
import shlex
from collections.abc import Iterable, Mapping
from typing import Any, Literal, get_origin

import msgspec
from werkzeug.datastructures import MultiDict

from panelist.errors import InputError
from panelist.options.declaration import Option, texts
from panelist.options.study import OPTIONS
from panelist.web.workspace import Options

Fields = Mapping[str, Option]
_PLACE = re.compile("FILE|DIR|PATH|ADDRESS|URL")
_NEVER_FROM_A_BROWSER = {"config", "scheduler", "samples", "overwrite"}
# What means nothing once the outcome is another column.
OF_THE_OUTCOME = ["outcome", "positive", "negative", "split", "classes", "continuous"]
OF_THE_OUTCOME += ["time", "horizon"]
_OF_SCORING = [
    Option("Model", "NAME", "Which model scores.", None, "the study's choice", name="pipeline"),
    Option(
        "Another platform or batch",
        "",
        "Standardise the panel's columns on this cohort.",
        name="rescale",
        annotation=bool,
    ),
]


def _offered(command: str) -> dict[str, Option]:
    return {
        name: each
        for name, each in OPTIONS.items()
        if command in each.commands and command not in each.ignored_by
        if name not in _NEVER_FROM_A_BROWSER and not _PLACE.search(each.placeholder)
    }


STUDY_FIELDS = _offered("run")
SCORING_FIELDS = _offered("predict") | {each.name: each for each in _OF_SCORING}


def widget(option: Option) -> str:
    if option.entered_as is bool:
        return "checkbox"
    if option.entered_as == list[str]:
        return "list"
    is_one_word = option.words and "," not in option.placeholder
    is_literal = all(get_origin(each) is Literal for each in option.types)
    return "select" if is_one_word or is_literal else "text"


def entered(form: MultiDict[str, str], fields: Fields) -> Options:
    """The filled fields, as text, so that a wrong entry can be shown again."""
    _refuse_others(form.keys() - {"action", "answer"}, fields)
    options: Options = {}
    for name in filter(form.__contains__, fields):
        if values := [each for each in form.getlist(name) if each.strip()]:
            options[name] = {"checkbox": True, "list": values}.get(widget(fields[name]), values[-1])
    return options


def answered(options: Options, answer: str, fields: Fields) -> Options:
    """The options after a choice: a list adds to those given, and None takes one away."""
    try:
        changes = msgspec.json.decode(answer, type=dict[str, list[str] | str | bool | float | None])
    except msgspec.DecodeError:
        raise InputError("That is no answer to a question.") from None
    changes = {name: each for name, each in changes.items() if name in options or each is not None}
    _refuse_others(changes, fields)
    merged: Options = options | changes
    for name, value in changes.items():
        if value is not None and widget(fields[name]) == "list":
            merged[name] = list(dict.fromkeys([*options.get(name, []), *texts(value)]))
        elif isinstance(value, list):
            merged[name] = ",".join(value)
        elif isinstance(value, float):
            merged[name] = str(value).removesuffix(".0")
    return {name: each for name, each in merged.items() if each not in (None, False)}


def _refuse_others(names: Iterable[str], fields: Fields) -> None:
    for name in names:
        if name not in fields:
            raise InputError(f"The page takes no setting {name!r}.")


def command(words: Iterable[Any], options: Options) -> str:
    """The command line that gives these options."""
    line = ["panelist", *map(str, words)]
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        line += [flag] if value is True else [w for each in texts(value) for w in (flag, each)]
    return shlex.join(line)
