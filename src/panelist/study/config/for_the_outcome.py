"""The options that have a meaning for one kind of outcome only."""

from dataclasses import replace
from typing import Any

from panelist.errors import InputError
from panelist.models.kind import kind_of
from panelist.outcomes.base import Outcome
from panelist.study.config.settings import Settings


def for_the_outcome(settings: Settings, options: dict[str, Any], outcome: Outcome) -> Settings:
    """Refuses what does not suit it, and fills in the horizon."""
    kind, entries = kind_of(outcome), [options, *options.get("pipelines", [])]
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
        if not kind.has_threshold:
            raise InputError(
                f"{flag} needs two classes, and this study has {kind.words}. Leave it out, "
                f"{kind.instead}."
            )
    asked: Any = settings.horizon
    asked = asked if isinstance(asked, tuple) else (asked, *settings.other_horizons)
    first, *others = dict.fromkeys(kind.horizon(outcome, each) for each in asked)
    return replace(settings, horizon=first, other_horizons=tuple(filter(None, others)))
