"""Checking study options, and layering them over a configuration file and a preset."""

import tomllib
from collections.abc import Callable, Iterable
from importlib.resources import files
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import Any

from panelist.errors import InputError, suggestion

Check = Callable[[str, Any], Any]
PRESETS = ("double-bootstrap", "rls-comparison")


def _refuse(name: str, wanted: str, value: Any, words: Iterable[str] = ()) -> InputError:
    option = "--" + name.replace("_", "-")
    return InputError(f"{option} must be {wanted}, not {value!r}.{suggestion(str(value), words)}")


def _as_number(value: Any) -> float | None:
    if isinstance(value, bool) or not isinstance(value, str | Real):
        return None
    try:
        return float(value)
    except ValueError:
        return None


def whole_number(least: int, *words: str) -> Check:
    def check(name: str, value: Any) -> int | str:
        if value in words:
            return value
        number = _as_number(value)
        if number is None or not number.is_integer() or number < least:
            raise _refuse(name, " or ".join([f"a whole number from {least}", *words]), value, words)
        return int(value if isinstance(value, Integral) else number)

    return check


def _share(*words: str, closed: bool = False) -> Check:
    def check(name: str, value: Any) -> float | str:
        if value in words:
            return value
        number = _as_number(value)
        if number is None or not (0 <= number <= 1 if closed else 0 < number < 1):
            raise _refuse(name, " or ".join(["a number between 0 and 1", *words]), value, words)
        return number

    return check


def _word(*words: str) -> Check:
    def check(name: str, value: Any) -> str:
        if value not in words:
            raise _refuse(name, " or ".join(words), value, words)
        return value

    return check


def _instance(kind: type, wanted: str) -> Check:
    def check(name: str, value: Any) -> Any:
        if not isinstance(value, kind):
            raise _refuse(name, wanted, value)
        return value

    return check


def _methods(name: str, value: Any) -> list[Any]:
    """Names (separated by commas) and estimators, as a flat list."""
    methods: list[Any] = []
    for entry in value if isinstance(value, list | tuple) else [value]:
        if isinstance(entry, str):
            methods += [word.strip() for word in entry.split(",") if word.strip()]
        elif hasattr(entry, "fit") and not isinstance(entry, type):
            methods.append(entry)
        else:
            raise _refuse(name, "a method's name or an estimator", entry)
    if not methods:
        raise _refuse(name, "at least one method's name", value)
    return methods


def _costs(name: str, value: Any) -> dict[str, float]:
    if isinstance(value, dict):
        pairs = list(value.items())
    else:
        entries = value if isinstance(value, list | tuple) else [value]
        pairs = [str(entry).rpartition("=")[::2] for entry in entries]
    costs: dict[str, float] = {}
    for pattern, cost in pairs:
        number = _as_number(cost)
        if not pattern or number is None or not 0 < number < float("inf"):
            raise _refuse(name, "NAME=NUMBER with a number above 0", f"{pattern}={cost}")
        costs.pop(pattern, None)  # a pattern that is given again takes the later place
        costs[pattern] = number
    return costs


def _tables(name: str, value: Any) -> dict[str, dict[str, Any]]:
    if not isinstance(value, dict) or not all(isinstance(table, dict) for table in value.values()):
        raise InputError(f"{name} must hold a table of parameters for each method: [{name}.rf].")
    return value


def _pipelines(name: str, value: Any) -> list[dict[str, Any]]:
    is_list = isinstance(value, list | tuple) and len(value) > 0
    if not is_list or not all(isinstance(entry, dict) and "selector" in entry for entry in value):
        raise InputError("pipelines must be a list of tables, each with at least a selector.")
    return [checked(entry, PIPELINE_CHECKS | {"name": _instance(str, "text")}) for entry in value]


PIPELINE_CHECKS: dict[str, Check] = {
    "selector": _methods,
    "classifier": _methods,
    "size": whole_number(1, "auto", "own", "loo"),
    "bags": whole_number(0),
    "top": whole_number(1),
    "impute": _word("mean", "nearest"),
    "threshold": _share("prevalence", "own"),
}
STUDY_CHECKS: dict[str, Check] = {
    "protocol": _word("cv", "bootstrap", "loo"),
    "folds": whole_number(2),
    "repeats": whole_number(1),
    "resamples": whole_number(2),
    "permutations": whole_number(0),
    "seed": whole_number(0),
    "max_gaps": _share(closed=True),
    "each_block": _instance(bool, "true or false"),
    "favourite": _instance(str, "a pipeline's name"),
    "prevalence": _share(),
    "preset": _word(*PRESETS),
    "cost": _costs,
}
CHECKS = (
    PIPELINE_CHECKS
    | STUDY_CHECKS
    | {"pipelines": _pipelines, "selectors": _tables, "classifiers": _tables}
)


def checked(
    options: dict[str, Any], checks: dict[str, Check], unchecked: Iterable[str] = ()
) -> dict[str, Any]:
    """The options that were given, in their proper types; those named `unchecked` pass through."""
    known = dict.fromkeys(unchecked, lambda name, value: value) | checks
    given = {}
    for typed, value in options.items():
        name = typed.replace("-", "_")
        if name not in known:
            raise InputError(f"There is no option {typed!r}.{suggestion(name, known)}")
        if value is not None:
            given[name] = known[name](name, value)
    return given


def configuration(path: str | PathLike[str] | None, data_options: Iterable[str]) -> dict[str, Any]:
    """The checked options of a TOML file."""
    if path is None:
        return {}
    try:
        document = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
        return checked(document, CHECKS, data_options)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot use the configuration {path}: {error}") from error


def layered(
    options: dict[str, Any], filed: dict[str, Any] | None, data_options: Iterable[str]
) -> dict[str, Any]:
    """The options given, over those of the configuration file, over those of the preset."""
    layers = [filed or {}, checked(options, CHECKS, data_options)]
    for layer in reversed(layers):
        if "preset" in layer:
            text = (files(__package__) / "presets" / f"{layer['preset']}.toml").read_text("utf-8")
            # A preset that is asked for outranks a file that knows nothing of it.
            layers.insert(layers.index(layer), checked(tomllib.loads(text), CHECKS))
            break
    merged: dict[str, Any] = {}
    for layer in layers:
        merged = _overlaid(merged, layer)
    return merged


def _overlaid(lower: dict[str, Any], upper: dict[str, Any]) -> dict[str, Any]:
    merged = lower | upper
    for name in {"selectors", "classifiers"} & lower.keys() & upper.keys():
        merged[name] = lower[name] | {
            method: lower[name].get(method, {}) | table for method, table in upper[name].items()
        }
    if "pipelines" in upper or "selector" in upper or "classifier" in upper:
        for name in {"favourite"} - upper.keys():
            merged.pop(name, None)
    if "pipelines" in upper:
        for name in {"selector", "classifier"} - upper.keys():
            merged.pop(name, None)
    elif "pipelines" in lower:
        merged["pipelines"] = _amended(lower["pipelines"], upper)
        for name in PIPELINE_CHECKS.keys() & upper.keys():
            del merged[name]
    return merged


def _amended(pipelines: list[dict[str, Any]], options: dict[str, Any]) -> list[dict[str, Any]]:
    """Listed pipelines under the options of a higher layer."""
    changes = {name: value for name, value in options.items() if name in PIPELINE_CHECKS}
    if "selector" in changes:
        # Naming selectors picks among those listed, and adds those that are not.
        pipelines = [
            entry
            for selector in changes.pop("selector")
            for entry in [each for each in pipelines if each["selector"] == [selector]]
            or [{"selector": [selector]}]
        ]
    some_vote = any(entry.get("bags") for entry in pipelines)
    amended = []
    for entry in pipelines:
        changed = entry | changes
        if some_vote and entry.get("bags") == 0:
            changed["bags"] = 0
        if "classifier" in changes:
            changed.pop("name", None)
        amended.append(changed)
    return amended
