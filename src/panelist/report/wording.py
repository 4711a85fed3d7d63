"""Numbers and lists as a reader meets them."""

import re
from collections.abc import Iterable, Sequence

Interval = dict[str, float]  # estimate, low, high
LONGEST_CLASS = 32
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


def coefficient(value: float) -> str:
    return measurement(value, 6)


def whole(value: int) -> str:
    return f"{value:,}"


def percent(share: float) -> str:
    """Never rounded to all or none."""
    return "< 1%" if 0 < share <= 0.005 else "> 99%" if 0.995 <= share < 1 else f"{share:.0%}"


def p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else precise(value)


def seconds(value: float) -> str:
    return f"{measurement(value * 1000, 2)} ms" if value < 1 else f"{measurement(value, 2)} s"


def limits(figure: Interval) -> str:
    return f"{decimal(figure['low'])} to {decimal(figure['high'])}"


def interval(figure: Interval) -> str:
    return f"{decimal(figure['estimate'])} ({limits(figure)})"


def gain(figure: Interval) -> str:
    return f"{signed(figure['estimate'])} ({signed(figure['low'])} to {signed(figure['high'])})"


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
