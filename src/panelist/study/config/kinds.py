"""The options that have a meaning for one kind of outcome only."""

from dataclasses import replace
from typing import Any

from panelist.errors import InputError
from panelist.outcomes.base import Outcome
from panelist.outcomes.binary import Binary
from panelist.outcomes.survival import Survival
from panelist.study.config.settings import Settings

KIND_WORDS = {
    "binary": "two classes",
    "classes": "several classes",
    "continuous": "a continuous outcome",
    "survival": "survival",
}


def for_the_outcome(settings: Settings, options: dict[str, Any], outcome: Outcome) -> Settings:
    """Refuses what does not suit it, and fills in the horizon."""
    entries = [options, *options.get("pipelines", [])]
    of_two_classes = {
        "--preset": settings.preset,
        "--protocol loo": settings.protocol == "loo",
        "--size loo": any(entry.get("size") == "loo" for entry in entries),
        "--threshold": "threshold" in options,
        "--prevalence": settings.prevalence,
        "--specificity": settings.specificity,
        "--sensitivity": settings.sensitivity,
    }
    placing = [
        flag for flag in ("--threshold", "--specificity", "--sensitivity") if of_two_classes[flag]
    ]
    if len(placing) > 1:
        raise InputError(f"{' and '.join(placing)} each place the threshold. Give one of them.")
    for flag in (flag for flag, is_given in of_two_classes.items() if is_given):
        if not isinstance(outcome, Binary):
            raise InputError(
                f"{flag} needs two classes, and this study has {KIND_WORDS[outcome.kind]}. Leave "
                "it out, or make two classes with --split, or --positive and --negative."
            )
    if not isinstance(outcome, Survival):
        if settings.horizon is not None:
            raise InputError("--horizon has no effect without --time. Leave it out.")
        return settings
    if not outcome.event.any():
        return settings  # the plan refuses it
    horizon, longest = settings.horizon or outcome.default_horizon, outcome.time.max()
    first = outcome.time[outcome.event == 1].min()
    if settings.horizon and not first <= horizon < longest:
        fault = "before the first event" if horizon < first else "beyond follow-up"
        raise InputError(
            f"--horizon {horizon:g} is {fault}. Give a time from {first:g} to below {longest:g}, "
            "in the units of --time."
        )
    return replace(settings, horizon=horizon)
