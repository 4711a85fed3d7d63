"""The errors that users are meant to read."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from difflib import get_close_matches
from typing import Any, Self


class InputError(ValueError):
    """The input or the options are wrong. The message gives the cause and the remedy."""


@dataclass(frozen=True)
class Choice:
    """One answer to a stop."""

    label: str
    options: dict[str, Any]  # a list adds to those given, and None takes an option away

    def flags(self) -> str:
        return " ".join(
            f"--{name.replace('_', '-')} {each!r}" if each is not None else f"without --{name}"
            for name, value in self.options.items()
            for each in (value[:5] if isinstance(value, list) else [value])
        )


class Stop(InputError):
    """A question that only the user can answer, with its cause and its choices as data."""

    def __init__(
        self,
        message: str,
        cause: str = "",
        question: str = "",  # names no option
        choices: Sequence[Choice] = (),
        columns: Sequence[str] = (),
    ) -> None:
        super().__init__(message)
        self.cause, self.question = cause, question
        self.choices, self.columns = list(choices), list(columns)

    @classmethod
    def asking(
        cls, cause: str, question: str, choices: Sequence[Choice], columns: Sequence[str] = ()
    ) -> Self:
        """A stop whose message lists the choices under the question."""
        listed = "".join(f"\n  {choice.flags()}: {choice.label}" for choice in choices)
        return cls(f"{question}:{listed}", cause, f"{question}:", choices, columns)

    def document(self) -> dict[str, Any]:
        return {
            "cause": self.cause,
            "question": self.question,
            "columns": self.columns,
            "choices": [asdict(choice) for choice in self.choices],
        }


def suggestion(typed: str, known: Iterable[str]) -> str:
    """A sentence offering the names closest to a mistyped one, or nothing."""
    by_lower_case = {name.lower(): name for name in known}
    close = get_close_matches(typed.lower(), by_lower_case, n=3)
    if not close:
        return ""
    return " Did you mean " + " or ".join(repr(by_lower_case[name]) for name in close) + "?"
