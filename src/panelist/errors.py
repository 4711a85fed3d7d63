"""The errors that users are meant to read."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from difflib import get_close_matches
from typing import Any, Self

from panelist import shell


class InputError(ValueError):
    """The input or the options are wrong. The message gives the cause and the remedy."""


@dataclass(frozen=True)
class Choice:
    """One answer to a stop."""

    label: str
    options: dict[str, Any]  # a list adds to those given, and None takes an option away

    def flags(self) -> str:
        """As they are typed into this system's shell."""
        words: list[str] = []
        for name, value in self.options.items():
            flag = f"--{name.replace('_', '-')}"
            for each in value if isinstance(value, list) else [value]:
                words += (
                    ["without", flag] if each is None else [flag, str(each)][: 2 - (each is True)]
                )
        return shell.typed(words)

    def applied(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """The options after this answer."""
        merged = {**options, **self.options}
        for name, value in self.options.items():
            if isinstance(value, list) and (given := options.get(name)):
                merged[name] = [*([given] if isinstance(given, str) else given), *value]
        return merged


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
        self.others: list[Stop] = []

    @classmethod
    def asking(
        cls, cause: str, question: str, choices: Sequence[Choice], columns: Sequence[str] = ()
    ) -> Self:
        """A stop whose message lists the choices under the question."""
        listed = "".join(f"\n  {choice.flags()}: {choice.label}" for choice in choices)
        question += "" if question.endswith("?") else ":"
        return cls(question + listed, cause, question, choices, columns)

    @classmethod
    def together(cls, stops: Sequence["Stop"]) -> Self:
        """The first of several questions, which holds the others and tells them all."""
        first, *others = stops
        message = "\n\n".join(
            [f"There are {len(stops)} questions."] * bool(others) + [*map(str, stops)]
        )
        stop = cls(message, first.cause, first.question, first.choices, first.columns)
        stop.others = others
        return stop

    @property
    def questions(self) -> list["Stop"]:
        return [self, *self.others]

    def document(self) -> dict[str, Any]:
        return {
            "cause": self.cause,
            "question": self.question,
            "columns": self.columns,
            "choices": [asdict(choice) for choice in self.choices],
            "others": [each.document() for each in self.others],
        }


def suggestion(typed: str, known: Iterable[str]) -> str:
    """A sentence offering the names closest to a mistyped one, or nothing."""
    by_lower_case = {name.lower(): name for name in known}
    close = get_close_matches(typed.lower(), by_lower_case, n=3)
    if not close:
        return ""
    return " Did you mean " + " or ".join(repr(by_lower_case[name]) for name in close) + "?"
