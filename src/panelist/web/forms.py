"""The declared options as a form's fields, and what a browser may say about them."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, Literal, get_origin

import msgspec
from werkzeug.datastructures import MultiDict

from panelist.errors import InputError
from panelist.options.declaration import Option, texts
from panelist.options.study import OPTIONS
from panelist.web.columns import ROLES
from panelist.web.workspace import Answer, Entry, Options

Fields = Mapping[str, Option]
Changes = dict[str, list[str] | str | bool | int | float | None]
FileChange = tuple[str, Literal["data", "sheet"] | None]  # its path, and its new role if it stays
_PLACE = re.compile("FILE|DIR|PATH|ADDRESS|URL")
_NEVER_FROM_A_BROWSER = {"config", "scheduler", "samples", "overwrite"}
# The sides that an outcome's label can be on
SIDES = {
    "positive": "Label to predict",
    "negative": "Label to compare with",
    "competing": "Competing event",
}
Side = tuple[str, str, bool]  # a label, its side, and whether the screen had another
# Beside the options, the settings form sends these.
_CONTROLS = {"action", "answer", "undo", "role", "side", "test", "find", "among", "role_of_all"}
BETWEEN_FILES = ["combine", "same_id", "relabel", "as_written"]
_ANY_NUMBER = {"landmark", "split"}  # a question offers some values, and the field takes the rest
_OF_SCORING = [
    Option("Model", "NAME", "Which model scores.", None, "the study's choice", name="pipeline"),
    Option(
        "Another platform or batch",
        "",
        "Put the markers on the study's scale. Only for patients like the study's.",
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
RECALIBRATION_FIELDS = _offered("recalibrate")


def drawn(entry: Entry, fields: Fields) -> Fields:
    """Those that get a field. The rest are the columns' roles, the labels' sides, or answers."""
    answered = {name for each in entry.answers for name in each.choice.options} - _ANY_NUMBER
    idle = [] if "time" in entry.options else ["landmark"]
    idle += [] if entry.files("data")[1:] else BETWEEN_FILES
    settled = {*ROLES, *SIDES, *answered} | {*idle} - entry.options.keys()
    return {name: each for name, each in fields.items() if name not in settled}


def in_view(entry: Entry) -> set[str]:
    """The fields that are not folded away. Among them is all that is filled, and so acts."""
    asked = {name for each in entry.questions for x in each.choices for name in x.options}
    usual = ["max_size"] if entry.task == "run" else ["rescale"]
    usual += ["horizon"] * ("time" in entry.options)
    if entry.task == "recalibrate" and entry.verdict.get("has_threshold"):
        usual = ["prevalence", "sensitivity", "specificity"]
    return {*entry.options, *usual, *asked & _ANY_NUMBER}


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
    _refuse_others(form.keys() - _CONTROLS, fields)
    options: Options = {}
    for name in filter(form.__contains__, fields):
        if values := [each for each in form.getlist(name) if each.strip()]:
            options[name] = {"checkbox": True, "list": values}.get(widget(fields[name]), values[-1])
    return options


def decoded(text: str, shape: Any) -> Any:
    try:
        return msgspec.json.decode(text, type=shape)
    except msgspec.DecodeError:
        raise InputError("That is no answer to a question.") from None


def answered(options: Options, changes: Options, fields: Fields) -> Options:
    """The options after a choice: a list adds to those given, and None takes one away."""
    changes = {name: each for name, each in changes.items() if name in options or each is not None}
    _refuse_others(changes, fields)
    merged: Options = options | changes
    for name, value in changes.items():
        if value is not None and widget(fields[name]) == "list":
            merged[name] = list(dict.fromkeys([*options.get(name, []), *texts(value)]))
        elif isinstance(value, list):
            merged[name] = ",".join(value)
        elif type(value) in (int, float):
            merged[name] = str(value).removesuffix(".0")
    return _filled(merged)


def undone(options: Options, answer: Answer) -> Options:
    """The options without this answer, and with whatever else has changed since."""
    restored = dict(options)
    for name, value in answer.choice.options.items():
        before = answer.before.get(name)
        if isinstance(now := options.get(name), list) and value is not None:
            added = {*texts(value)} - {*(before or ())}
            before = [each for each in now if each not in added]
        restored[name] = before
    return _filled(restored)


def _filled(options: Options) -> Options:
    return {name: x for name, x in options.items() if x is not False and x not in (None, [])}


def _refuse_others(names: Iterable[str], fields: Fields) -> None:
    for name in names:
        if name not in fields:
            raise InputError(f"The page takes no setting {name!r}.")
