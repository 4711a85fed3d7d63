"""Numbers and lists as a reader meets them."""

import math
import re
from collections.abc import Callable, Iterable, Sequence

from panelist.study.results.schema.measures import Bounded
from panelist.validation.intervals import Interval

Context = dict[str, object]  # for a template, which fails on a name that it lacks
LONGEST_CLASS = 32
THRESHOLD_DIGITS, MOST_PLACES = 6, 15
BARE = re.compile(r"[-+.\d]+|yes|no|true|false|high|low|.", re.IGNORECASE)


def _minus(text: str) -> str:
    """A true minus sign, and none before a rounded zero."""
    return text.lstrip("+-") if float(text) == 0 else re.sub("^-", "−", text)


def decimal(value: float) -> str:
    return _minus(f"{value:.2f}")


def precise(value: float) -> str:
    return _minus(f"{value:.3f}")


def signed(value: float) -> str:
    return _minus(f"{value:+.2f}")


def measurement(value: float, digits: int = 3) -> str:
    """A value in the user's units, whatever its magnitude."""
    is_large = 10 ** (digits - 1) <= abs(value) < 1e9
    return _minus(f"{value:.0f}" if is_large else f"{value:.{digits}g}")


def whole(value: int) -> str:
    return f"{value:,}"


def percent(share: float) -> str:
    """Never rounded to all or none."""
    return "< 1%" if 0 < share < 0.01 else "> 99%" if 0.99 < share < 1 else f"{share:.0%}"


def cut(value: float) -> str:
    """A value that divides samples, with more digits than a measurement has."""
    return _minus(f"{value:.10g}")


def _places(share: float, digits: int) -> int:
    """The decimal places that give these digits of a share, and of its distance from 1."""
    nearest = min(abs(share), abs(1 - share))
    return digits - 1 - math.floor(math.log10(nearest)) if nearest else digits


def fine_percent(share: float, digits: int = 3) -> str:
    """For a prevalence or a threshold, which matter most when they are small."""
    return f"{round(100 * share, _places(share, digits) - 2):.15g}%"


def threshold(share: float) -> str:
    return fine_percent(share, THRESHOLD_DIGITS)


def rate(value: float) -> str:
    """Two decimals, and more near 0 or 1, where predictive values lie at a low prevalence."""
    places = _places(value, 2 if value < 0.1 else 1) if 0 < value < 1 else 2
    return _minus(f"{value:.{min(max(places, 2), 6)}f}")


def _places_apart(value: float, bars: Sequence[float], fewest: int) -> int:
    """The fewest decimal places at which a value stays on its own side of each bar."""
    for places in range(fewest, MOST_PLACES):
        if all((round(value, places) - bar) * (value - bar) > 0 for bar in bars if bar != value):
            return places
    return MOST_PLACES


def probability_beside(bar: float | None) -> Callable[[float], str]:
    """Shows probabilities with the digits that it takes to see their side of the threshold."""
    if bar is None:
        return percent
    printed = round(bar, _places(bar, THRESHOLD_DIGITS))

    def show(share: float) -> str:
        if 0.01 < bar < 0.99 and not 0.01 <= share <= 0.99:
            return percent(share)
        if abs(share - printed) <= abs(bar - printed):
            # Within the threshold's own rounding, so the nearest figure that gives the right call.
            share = printed + (1 if share > bar else -1) * 10.0 ** -(
                _places(bar, THRESHOLD_DIGITS) + 1
            )
        # Apart from the threshold rounded alike too, or opposite calls could share a figure.
        places = max(2, min(_places(share, 1), _places(bar, 2)))
        while places < _places(bar, THRESHOLD_DIGITS) and round(share, places) == round(
            bar, places
        ):
            places += 1
        places = _places_apart(share, [printed], places)
        return f"{round(share, places):.{places - 2}%}"

    return show


def p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else precise(value)


def seconds(value: float) -> str:
    return f"{measurement(value * 1000, 2)} ms" if value < 1 else f"{measurement(value, 2)} s"


def limits(figure: Interval, chance: float = 0.5) -> str:
    """A lower limit above chance decides the verdict, and so never reads as chance."""
    low = figure.low
    places = _places_apart(low, [chance], 2) if low > chance else 2
    return f"{_minus(f'{low:.{places}f}')} to {decimal(figure.high)}"


def interval(figure: Interval, chance: float = 0.5) -> str:
    return f"{decimal(figure.estimate)} ({limits(figure, chance)})"


def typed(figure: Interval, sign: str = "") -> str:
    """For the terminal, with a hyphen for a minus."""
    return f"{figure.estimate:{sign}.2f} ({figure.low:{sign}.2f} to {figure.high:{sign}.2f})"


def bounded(figure: Bounded) -> str:
    if figure.low is None or figure.high is None:
        return decimal(figure.estimate)
    return f"{decimal(figure.estimate)} ({decimal(figure.low)} to {decimal(figure.high)})"


def gain(figure: Interval) -> str:
    """A limit that puts the whole interval on one side of 0 never reads 0.00."""
    low, high = (
        _minus(f"{limit:+.{_places_apart(limit, [0], 2) if decides else 2}f}")
        for limit, decides in ((figure.low, figure.low > 0), (figure.high, figure.high < 0))
    )
    return f"{signed(figure.estimate)} ({low} to {high})"


def class_names(labels: Sequence[str], prefix: str, whole: bool = False) -> list[str]:
    """Labels fit for a sentence: 0 and 1 get a prefix, phrases quotes, and long ones an end."""
    if all(BARE.fullmatch(each) for each in labels):
        return [prefix + label for label in labels]
    names = [
        each if len(each) <= LONGEST_CLASS else each[: LONGEST_CLASS - 4].rstrip() + "…"
        for each in labels
    ]
    if whole or len(set(names)) < len(names):
        names = list(labels)
    return [f"“{name}”" for name in names] if " " in "".join(names) else names


def class_sizes(counts: Iterable[int], classes: Sequence[str]) -> list[str]:
    return [f"{count:,} {name}" for count, name in zip(counts, classes, strict=True)]


def listed(words: Sequence[object], most: int = 20) -> str:
    names = [str(word) for word in words[:most]]
    if len(words) > most:
        names.append(f"{len(words) - most:,} more")
    return " and ".join([", ".join(names[:-1]), names[-1]]) if len(names) > 1 else "".join(names)
