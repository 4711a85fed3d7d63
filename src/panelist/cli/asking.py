"""In a terminal, a stop's questions are asked, and the work goes on."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar

from rich.console import Console
from rich.prompt import IntPrompt

from panelist.cli.printing import warn
from panelist.errors import Choice, Stop

Done = TypeVar("Done")


def until_answered(work: Callable[..., Done], options: dict[str, Any]) -> Done:
    while True:
        try:
            return work(**options)
        except Stop as stop:
            if not (sys.stdin.isatty() and sys.stderr.isatty() and stop.choices):
                raise
            try:
                answers = [_ask(each) for each in stop.questions]
            except EOFError:
                raise stop from None
        for answer in answers:
            options = answer.applied(options)
        flags = " ".join(answer.flags() for answer in answers)
        warn(f"\nTo give these answers at once next time, add: {flags}\n")


def _ask(stop: Stop) -> Choice:
    warn(f"\n{stop.question}")
    numbers = [str(number + 1) for number in range(len(stop.choices))]
    for number, choice in zip(numbers, stop.choices, strict=True):
        warn(f"  {number}. {choice.label}")
    typed = IntPrompt.ask("Your answer", choices=numbers, console=Console(stderr=True))
    return stop.choices[typed - 1]
