"""Layering a study's options over a configuration file and a preset."""

import tomllib
from collections.abc import Collection
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any

from panelist.errors import InputError
from panelist.options.declaration import checked
from panelist.options.study import ENTRY_OPTIONS, SETTING_OPTIONS


def configuration(
    path: str | PathLike[str] | None, data_options: Collection[str]
) -> dict[str, Any]:
    """The checked options of a TOML file."""
    if path is None:
        return {}
    try:
        document = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
        return checked(document, SETTING_OPTIONS, data_options)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot use the configuration {path}: {error}") from error


def layered(
    options: dict[str, Any], filed: dict[str, Any] | None, data_options: Collection[str]
) -> dict[str, Any]:
    """The options given, over those of the configuration file, over those of the preset."""
    layers = [filed or {}, checked(options, SETTING_OPTIONS, data_options)]
    for layer in reversed(layers):
        if "preset" in layer:
            text = (files(__package__) / "presets" / f"{layer['preset']}.toml").read_text("utf-8")
            # A preset that is asked for outranks a file that knows nothing of it.
            layers.insert(layers.index(layer), checked(tomllib.loads(text), SETTING_OPTIONS))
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
    if "horizon" in upper and "other_horizons" not in upper:
        merged.pop("other_horizons", None)
    if "pipelines" in upper or "selector" in upper or "classifier" in upper:
        for name in {"favourite"} - upper.keys():
            merged.pop(name, None)
    if "pipelines" in upper:
        for name in {"selector", "classifier"} - upper.keys():
            merged.pop(name, None)
    elif "pipelines" in lower:
        merged["pipelines"] = _amended(lower["pipelines"], upper)
        for name in ENTRY_OPTIONS.keys() & upper.keys():
            del merged[name]
    return merged


def _amended(pipelines: list[dict[str, Any]], options: dict[str, Any]) -> list[dict[str, Any]]:
    """Listed pipelines under the options of a higher layer."""
    changes = {name: value for name, value in options.items() if name in ENTRY_OPTIONS}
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
