"""What an option's declaration says, and how its type checks a value."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from decimal import Decimal
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from msgspec import Meta, ValidationError, convert

from panelist.errors import InputError, suggestion

# A description completes the sentence "--option must be".
FromZero = Annotated[int, Meta(ge=0, description="a whole number from 0")]
FromOne = Annotated[int, Meta(ge=1, lt=2**31, description="a whole number from 1")]
FromTwo = Annotated[int, Meta(ge=2, lt=2**31, description="a whole number from 2")]
Share = Annotated[float, Meta(gt=0, lt=1, description="a number between 0 and 1")]
Amount = Annotated[float, Meta(gt=0, description="a number above 0")]
_WANTED = {bool: "true or false", int: "a whole number", float: "a number"}


@dataclass(frozen=True)
class Option:
    label: str  # for a form, so it names no flag
    placeholder: str
    help: str
    default: Any = None  # MISSING where the rest of the study decides
    default_text: str = ""  # where the value does not speak for itself
    group: str = ""
    commands: tuple[str, ...] = ()
    ignored_by: tuple[str, ...] = ()  # commands that accept it to no effect
    words: Collection[str] = ()  # to complete it, if its type lists none
    parse: Callable[["Option", Any], Any] | None = None  # where the type does not say enough
    fitting: bool = True  # whether it can change a task's result on the same rows
    may: Literal["stay", "grow", "change"] = "stay"  # when a study's folder is used again
    repeats: bool = False  # several values of its type make a tuple, and one stays as it is
    name: str = ""  # this and the type are those of its field
    annotation: Any = Any

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    @property
    def types(self) -> list[Any]:
        is_union = get_origin(self.annotation) in (Union, UnionType)
        members = get_args(self.annotation) if is_union else [self.annotation]
        return [each for each in members if each is not NoneType]

    @property
    def choices(self) -> list[str]:
        literals = [each for each in self.types if get_origin(each) is Literal]
        return [word for each in literals for word in get_args(each)] or [*self.words]

    @property
    def entered_as(self) -> Any:
        """bool, int, float, str, or list[str] for one that repeats."""
        first, *others = map(_unconstrained, self.types)
        if self.repeats or get_origin(first) in (Sequence, dict):
            return list[str]
        return first if first in _WANTED and not others else str

    @property
    def shown_help(self) -> str:
        return self.help + " Repeats." * (self.entered_as == list[str])

    @property
    def shown_default(self) -> str:
        return self.default_text or str(self.default) * (type(self.default) in (str, int, float))

    def check(self, value: Any) -> Any:
        """The value in its proper type."""
        if self.parse:
            return self.parse(self, value)
        if self.repeats and isinstance(value, list | tuple) and value:
            first, *others = dict.fromkeys(map(self.check, value))
            return (first, *others) if others else first
        if isinstance(value, str) and value in self.choices:
            return value
        types = [each for each in self.types if get_origin(each) is not Literal]
        for declared in types:
            if (proper := converted(value, declared)) is not None:
                return proper
        wanted = [_WANTED.get(each) or get_args(each)[1].description for each in types]
        raise self.refusal(" or ".join(wanted + self.choices), value)

    def refusal(self, wanted: str, value: Any) -> InputError:
        hint = suggestion(str(value), self.choices)
        return InputError(f"{self.flag} must be {wanted}, not {value!r}.{hint}")


def option(*described: Any, **traits: Any) -> Any:
    """A dataclass's field that is an option. Takes the arguments of `Option`."""
    declaration = Option(*described, **traits)
    default = declaration.default
    start = {"default_factory": default.copy} if isinstance(default, dict) else {"default": default}
    return field(**start, metadata={"option": declaration})


def declared(holder: Any) -> dict[str, Option]:
    return {
        each.name: replace(each.metadata["option"], name=each.name, annotation=each.type)
        for each in fields(holder)
    }


def checked(
    options: dict[str, Any], known: Mapping[str, Option], unchecked: Collection[str] = ()
) -> dict[str, Any]:
    """The options that were given, in their proper types; those named `unchecked` pass through."""
    given, names = {}, [*unchecked, *known]
    for typed, value in options.items():
        name = typed.replace("-", "_")
        if name not in names:
            raise InputError(f"There is no option {typed!r}.{suggestion(name, names)}")
        if value is not None:
            given[name] = known[name].check(value) if name in known else value
    return given


def changed(holder: Any, options: Mapping[str, Option]) -> dict[str, Any]:
    """The values that are not the default, so that declaring an option alters no record."""
    values = {name: getattr(holder, name) for name in options}
    return {name: plain(each) for name, each in values.items() if each != options[name].default}


def plain(value: Any) -> Any:
    return list(value) if isinstance(value, tuple) else value


def converted(value: Any, declared: Any) -> Any:
    """The value as that type, or None. "5", 5.0 and NumPy's integers all spell 5."""
    if declared in (str, Sequence[str]):
        return str(value) if declared is str else texts(value)
    with suppress(OverflowError, ValueError, ValidationError):
        if _unconstrained(declared) in (int, float) and type(value) is not bool:
            number = float(value) if isinstance(value, str | Real | Decimal) else math.nan
            whole = int(value if isinstance(value, Integral) else number)  # refuses nan and inf
            value = whole if number.is_integer() else number
        return convert(value, declared)
    return None


def texts(value: Any) -> tuple[str, ...]:
    is_one = isinstance(value, str) or not isinstance(value, Iterable)
    return (str(value),) if is_one else tuple(map(str, value))


def _unconstrained(declared: Any) -> Any:
    return get_args(declared)[0] if get_origin(declared) is Annotated else declared
