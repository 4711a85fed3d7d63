"""The declared options, as Typer takes them. They reach Python under the same names."""

from collections.abc import Callable
from inspect import Parameter, signature
from typing import Annotated, Any

import typer

from panelist.options.declaration import Option
from panelist.options.study import OPTIONS

Command = Callable[..., None]
LIKE = {"recalibrate": "predict"}  # whose options it takes too
IGNORED = "Accepted as in run, but the model decides which columns are read"


def _parameter(option: Option, command: str) -> Parameter:
    is_ignored = command in option.ignored_by
    default = f" Default: {option.shown_default}." if option.shown_default else ""
    shown = typer.Option(
        option.flag,
        metavar=option.placeholder or None,
        help="No effect." if is_ignored else option.shown_help + default,
        rich_help_panel=IGNORED if is_ignored else option.group,
        autocompletion=_completer(option.choices) if option.choices else None,
    )
    annotation = Annotated[option.entered_as | None, shown]  # type: ignore[name-defined]
    return Parameter(option.name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def _completer(words: list[str]) -> Callable[[str], list[str]]:
    def complete(incomplete: str) -> list[str]:
        earlier = incomplete[: incomplete.rfind(",") + 1]
        return [earlier + word for word in words]

    return complete


def with_options(command: Command) -> Command:
    """Show Typer the options declared for a command in place of its `**options`."""
    own, name = signature(command), command.__name__
    parameters = [each for each in own.parameters.values() if each.kind != each.VAR_KEYWORD]
    for option in OPTIONS.values():
        if taken_as := next((x for x in (name, LIKE.get(name)) if x in option.commands), None):
            parameters.append(_parameter(option, taken_as))
    command.__signature__ = own.replace(parameters=parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    return command


def given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value not in (None, [])}
