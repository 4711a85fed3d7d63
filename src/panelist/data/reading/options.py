"""The options that say how to read a data set."""

import codecs
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from os import PathLike, fspath
from typing import Any, Self

from panelist.errors import Choice, InputError, Stop, suggestion

SAMPLES_IN_ROWS = "samples-in-rows"
FEATURES_IN_ROWS = "features-in-rows"
DECIMALS = {"point": ".", "comma": ","}
SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": " "}


@dataclass(frozen=True, eq=False)
class DataOptions:
    """Each field is the command-line option of the same name."""

    outcome: Any = None  # a column's name, or one label for each row
    positive: str | None = None
    negative: str | None = None
    split: str | float | None = None
    samples: Any = None  # a path or a DataFrame
    id: str | None = None
    group: str | None = None
    group_pattern: str | None = None
    independent: bool | None = None
    covariate: Sequence[str] = ()
    exclude: Sequence[str] = ()
    keep: Sequence[str] = ()
    block: Sequence[str] = ()  # NAME=GLOB
    sheet: str | None = None
    samples_sheet: str | None = None
    orientation: str | None = None
    header: int | None = None  # the line of the column names, from 1
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    gap: Sequence[str] = ()
    long_sample: str | None = None
    long_feature: str | None = None
    long_value: str | None = None

    @classmethod
    def of(cls, **given: Any) -> Self:
        """Options from keywords, of which None means not given and unknown ones are refused."""
        known = [field.name for field in fields(cls)]
        for name in given.keys() - known:
            raise InputError(f"There is no data option {name!r}.{suggestion(name, known)}")
        return cls(**{name: value for name, value in given.items() if value is not None})

    def __post_init__(self) -> None:
        checked: dict[str, Any] = {
            "split": _split(self.split),
            "block": _blocks(self.block),
            "separator": _character("separator", self.separator, SEPARATORS),
            "decimal": _character("decimal", self.decimal, DECIMALS),
        }
        for name in ("covariate", "exclude", "keep", "gap"):
            checked[name] = _texts(getattr(self, name))
        for name in ("positive", "negative"):
            checked[name] = ",".join(_texts(getattr(self, name))) or None
        long_columns = "long_sample", "long_feature", "long_value"
        for name in ("id", "group", "sheet", "samples_sheet", *long_columns):
            if getattr(self, name) is not None:
                checked[name] = str(getattr(self, name))
        if isinstance(self.outcome, int):
            checked["outcome"] = str(self.outcome)
        if isinstance(self.samples, PathLike):
            checked["samples"] = fspath(self.samples)
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        self._check()

    def _check(self) -> None:
        if self.orientation not in (None, SAMPLES_IN_ROWS, FEATURES_IN_ROWS):
            raise InputError(
                f"--orientation must be {SAMPLES_IN_ROWS} or {FEATURES_IN_ROWS}, "
                f"not {self.orientation!r}."
            )
        if not isinstance(self.independent, bool | None):
            raise InputError(f"--independent is true or false, not {self.independent!r}.")
        if self.samples_sheet and self.samples is None:
            raise InputError("--samples-sheet has no effect without --samples.")
        if self.header is not None and not (isinstance(self.header, int) and self.header > 0):
            raise InputError(f"--header must be a line number from 1, not {self.header!r}.")
        try:
            "".encode(codecs.lookup(self.encoding or "utf-8").name)
        except LookupError:
            raise InputError(
                f"--encoding {self.encoding!r} is unknown. Use a name such as utf-8 or cp1251."
            ) from None
        try:
            re.compile(self.group_pattern or "")
        except re.error as error:
            raise InputError(
                f"--group-pattern {self.group_pattern!r} is no regular expression: {error}."
            ) from None

    @property
    def outcome_column(self) -> str | None:
        return self.outcome if isinstance(self.outcome, str) else None

    def given(self) -> dict[str, Any]:
        """The options that were set and that a TOML file can hold."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in values.items()
            if isinstance(value, str | int | float)
            or (isinstance(value, tuple) and value and name != "outcome")
        }


def which_decimal(cell: str) -> Stop:
    question = f"{cell} can be read with a decimal point or a decimal comma."
    return Stop(
        f"{question} Give --decimal point or --decimal comma.",
        "decimal mark",
        f"{question} Which does the file use?",
        [Choice(f"a decimal {mark}", {"decimal": mark}) for mark in DECIMALS],
    )


def _texts(value: Any) -> tuple[str, ...]:
    if value is None:
        return ()
    return (
        (str(value),)
        if not isinstance(value, Iterable) or isinstance(value, str)
        else tuple(map(str, value))
    )


def _blocks(value: Any) -> tuple[str, ...]:
    if isinstance(value, Mapping):
        value = [f"{name}={glob}" for name, globs in value.items() for glob in _texts(globs)]
    for block in _texts(value):
        if not all(part.strip() for part in block.partition("=")):
            raise InputError(f"--block takes NAME=GLOB, such as 'genetic=rs*', not {block!r}.")
    return _texts(value)


def _split(value: Any) -> str | float | None:
    if value is None or value == "median":
        return value
    try:
        threshold = float(value)
    except (TypeError, ValueError):
        threshold = math.nan
    if not math.isfinite(threshold):
        raise InputError(f"--split takes 'median' or a number such as 2.5, not {value!r}.")
    return threshold


def _character(option: str, value: str | None, by_name: dict[str, str]) -> str | None:
    if value is None or value in by_name.values():
        return value
    if value not in by_name:
        raise InputError(f"--{option} must be one of {', '.join(by_name)}; not {value!r}.")
    return by_name[value]
