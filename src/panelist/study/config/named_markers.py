"""The markers that the user names: some for every panel (--force), or all of it (--panel)."""

from dataclasses import replace
from typing import Any

import numpy as np

from panelist.data.dataset import Dataset
from panelist.data.meaning.account import ROLES
from panelist.data.reading.patterns import lacking, near, resolve
from panelist.data.wording import counted, listing, quoted
from panelist.errors import InputError
from panelist.options.study import OPTIONS
from panelist.study.config.settings import Pipeline, Settings

OF_A_SEARCH = ("selector", "size", "max_size", "bags", "top", "force", "each_block", "preset")


def for_a_given_panel(options: dict[str, Any], model: str) -> dict[str, Any]:
    """The options of a study that selects nothing."""
    searching = [name for name in OF_A_SEARCH if options.get(name)]
    if any(each["selector"] != ["none"] for each in options.get("pipelines", ())):
        searching.append("config")
    for name in searching:
        raise InputError(
            f"--panel searches for nothing, but {OPTIONS[name].flag} belongs to a search. Leave "
            "one of them out."
        )
    if "pipelines" in options:
        return options
    entries = [
        {"selector": ["none"], "classifier": [each]}
        | ({"name": f"given+{each}"} if isinstance(each, str) else {})
        for each in options.get("classifier", [model])
    ]
    return {name: each for name, each in options.items() if name != "classifier"} | {
        "pipelines": entries
    }


def with_named_markers(settings: Settings, data: Dataset) -> Settings:
    """With their names spelt out, so that study.toml needs no list beside it."""
    name = "panel" if settings.panel else "force"
    if not (names := _markers(OPTIONS[name].flag, getattr(settings, name), data)):
        return settings
    place = {name: at for at, name in enumerate(data.features.names)}
    forced = tuple(place[each] for each in names)
    pipelines = tuple(
        replace(each, forced=forced) if settings.panel or each.selector.traits.selects else each
        for each in settings.pipelines
    )
    for each in pipelines:
        _require_room(each, data)
    return replace(settings, pipelines=pipelines, **{name: tuple(names)})  # type: ignore[arg-type]


def _markers(flag: str, entries: tuple[str, ...], data: Dataset) -> list[str]:
    if not entries:
        return []
    known, found, absent = dict.fromkeys(data.features.names), list[str](), list[str]()
    for entry in entries:
        parts = entry.split(",")
        while parts:
            # A name may hold a comma, as 1,25-dihydroxyvitamin D does.
            runs = (",".join(parts[:end]).strip() for end in range(len(parts), 1, -1))
            pattern = next((each for each in runs if each in known), parts[0].strip())
            del parts[: pattern.count(",") + 1]
            matched, unknown = resolve(pattern, known)
            if pattern.startswith("@") and not matched + unknown:
                raise InputError(f"{flag} {pattern!r} matches nothing.{near(pattern, [])}")
            found += matched
            absent += unknown if matched or unknown or not pattern else [pattern]
    left_out = {
        name for each in data.meaning.entries if each.topic in ROLES for name in each.columns
    }
    left_out |= {*data.covariates.names, *data.reading.get("excluded", ())}
    if taken := [name for name in absent if name in left_out]:
        raise InputError(
            f"{flag} names {listing(taken)}, which the study does not take as a marker. Take it "
            "out of --covariate or --exclude, or give --keep; `panelist inspect` shows each role."
        )
    if absent or not found:
        hint = " A marker must be in --only as well." * ("only" in data.reading)
        hint += " Stacked files keep only the columns that all of them have." * any(
            data.reading.get("features_lost", {}).values()
        )
        raise InputError(
            f"{flag}: {lacking(absent, [*known]) if absent else 'name a marker.'}{hint}"
        )
    return [*dict.fromkeys(found)]


def _require_room(pipeline: Pipeline, data: Dataset) -> None:
    columns, count = data.features.take(pipeline.forced), len(pipeline.forced)
    most = pipeline.size if isinstance(pipeline.size, int) else pipeline.max_size
    if most and count > most:
        raise InputError(
            f"--force names {counted(count, 'marker')}, but a panel may have only {most}. Forced "
            "markers count, so raise --size or --max-size."
        )
    for at, (name, values) in enumerate(zip(columns.names, columns.values, strict=True)):
        if not np.fmin.reduce(values) < np.fmax.reduce(values):
            raise InputError(f"{quoted(name)} is empty or constant, so no model can use it.")
        if pipeline.ratios and (at in columns.levels or (pipeline.is_given and count < 2)):
            raise InputError(f"--ratios needs two markers that are numbers, unlike {quoted(name)}.")
