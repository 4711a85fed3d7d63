"""Refusing the options that would have no effect on the study that was asked for."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from panelist.data.dataset import Dataset
from panelist.data.preparation.cohort import blocks_of
from panelist.data.wording import listing
from panelist.errors import InputError
from panelist.options.study import OPTIONS, PIPELINE_OPTIONS
from panelist.study.config.options import layered
from panelist.study.config.resolve import resolve
from panelist.study.config.settings import Settings

Options = dict[str, Any]
_DEFAULTS = Settings().document()
# Every study.toml has these, whichever options were declared after it was written.
_ALWAYS_WRITTEN = {"protocol", "folds", "repeats", "resamples", "permutations", "seed", "max_gaps"}
_ALWAYS_WRITTEN |= {"each_block", "pipelines", "selectors", "classifiers"}


def refuse_idle_options(
    typed: Options, filed: Options, settings: Settings, data: Dataset | None = None
) -> list[str]:
    """Raises for an option without effect, and gives notes on what is merely left unused.

    A preset's settings are never at fault. Nor are a file's, if the typed options set them aside
    or it is a study.toml, which lists every setting. Without `data`, what needs it is not judged.
    """
    for name, reason in _idle(typed, settings, data):
        raise InputError(f"{OPTIONS[name].flag} has no effect: {reason}")
    notes = []
    inherited = {
        name: value
        for name, value in filed.items()
        if name not in typed and value != _DEFAULTS.get(name)
    }
    for name, reason in _idle(inherited, settings, data):
        fault = f"The configuration's {name} has no effect: {reason}"
        if not (filed.keys() >= _ALWAYS_WRITTEN or _works_alone(name, filed, data)):
            raise InputError(fault)
        if name in ("cost", "each_block"):  # the others go with what the user replaced
            notes.append(fault)
    _refuse_idle_entries(typed, filed)
    return notes + list(_left_unused(typed, filed, settings))


def without_idle_costs(settings: Settings) -> Settings:
    """So that no report says that they applied."""
    heeded = settings.budget or any(each.heeds_costs for each in settings.pipelines)
    return settings if heeded else replace(settings, cost={})


def _idle(options: Options, settings: Settings, data: Dataset | None) -> Iterator[tuple[str, str]]:
    """Each option that the study would not follow, with the cause and the remedy."""
    pipelines, is_bootstrap = settings.pipelines, settings.protocol == "bootstrap"
    for name in ("folds", "repeats"):
        if name in options and is_bootstrap:
            yield name, "--protocol bootstrap draws --resamples instead. Leave it out."
    if "resamples" in options and not is_bootstrap:
        yield "resamples", "it needs --protocol bootstrap. Cross-validation takes --repeats."
    if (
        options.get("cost")
        and not settings.budget
        and not any(each.heeds_costs for each in pipelines)
    ):
        yield "cost", "only stagewise, rls and cpl weigh costs. Choose one, or leave it out."
    if options.get("each_block") and data is not None and len(blocks_of(data)) < 2:
        yield "each_block", "all features are of one block. Name blocks with --block NAME=GLOB."
    if options.get("force") and not any(each.selector.traits.selects for each in pipelines):
        yield "force", "nothing is selected, so no marker can be left out. Leave it out."
    for name in PIPELINE_OPTIONS:
        if name not in options or any(getattr(each, name) == options[name] for each in pipelines):
            continue
        if name in ("size", "bags", "top") and not any(
            e.selector.traits.selects for e in pipelines
        ):
            yield name, "the selector 'none' keeps every feature. Choose another, or leave it out."
        elif name == "top" and not any(each.bags for each in pipelines):
            yield name, "no selector votes. Give --bags N as well, or leave it out."
        else:
            yield name, "each of the pipelines has its own. Change it there."
    for name in ("selector", "classifier"):
        if name in options and all(name in each for each in options.get("pipelines", [{}])):
            yield name, "each of the pipelines has its own. Change it there."


def _works_alone(name: str, filed: Options, data: Dataset | None) -> bool:
    """Whether the option has an effect on the study that its file describes."""
    with suppress(InputError):  # the file may rely on typed options to make a study
        return name not in dict(_idle(filed, resolve(layered({}, filed, [])), data))
    return False


def _refuse_idle_entries(typed: Options, filed: Options) -> None:
    merged = layered(typed, filed, typed)
    if "pipelines" not in typed and typed.keys() & {"selector", "bags", "preset"}:
        return  # these rewrite the file's list
    merged.pop("favourite", None)
    written = (filed | typed).get("pipelines", [])
    for number, (entry, amended) in enumerate(
        zip(written, merged.get("pipelines", []), strict=False), 1
    ):
        own = {name: value for name, value in entry.items() if amended.get(name) == value}
        for name, reason in _idle(own, resolve(merged | {"pipelines": [amended]}), None):
            raise InputError(f"The {name} of pipeline {number} has no effect: {reason}")


def _left_unused(typed: Options, filed: Options, settings: Settings) -> Iterator[str]:
    heedless = [each.name for each in settings.pipelines if not each.heeds_costs]
    if settings.cost and 0 < len(heedless) < len(settings.pipelines):
        yield f"Only stagewise, rls and cpl weigh --cost. These ignore it: {listing(heedless)}."
    # A table defines a method rather than asks for it, so one file can serve many studies.
    for role in ("selector", "classifier"):
        run = {getattr(each, role).name for each in settings.pipelines}
        set_aside = typed.keys() & {"selector", "classifier", "pipelines", "preset"}
        tables = ({} if set_aside else filed.get(f"{role}s", {})) | typed.get(f"{role}s", {})
        if unused := [name for name, table in tables.items() if table and name not in run]:
            yield f"No pipeline has the {role} {listing(unused)}, whose parameters are given."
