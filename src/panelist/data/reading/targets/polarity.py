"""Which of two labels is the case or the event, by their words and their column's name."""

import re

from panelist.data.reading.cells.spelling import label_key

_NEGATIONS = {"non", "no", "not", "without", "never"}
_PREFIXES = ("non", "not", "no", "un", "in", "ab")
_DEATH = {"dead", "deceased", "died", "death", "expired", "fatal", "dod"}
_POSITIVE = {"true", "yes", "y", "pos", "positive", "case", "cases", "present", "affected", "high"}
_POSITIVE |= {"disease", "diseased", "tumor", "tumour", "cancer", "malignant", "resistant", "event"}
_POSITIVE |= {"recurred", "recurrence", "relapse", "relapsed", "progressed", "progression"}
_POSITIVE |= {"progressor", "metastasis", "metastatic", *_DEATH}
_ALIVE = {"alive", "living", "survive", "survived", "surviving", "survivor", "survivors"}
_WELL = {"control", "controls", "ctrl", "ctl", "healthy", "hc", "normal", "benign", "unaffected"}
_NEGATIVE = {"false", "n", "neg", "negative", "absent", "low", "none", "susceptible", "sensitive"}
_NEGATIVE |= {"survival", "censored", "remission", "stable", "ned", "unchecked", *_ALIVE, *_WELL}
# A time may run until one of these, or for as long as it lasts.
_ATTAINED = re.compile(r"(?i).*(remission|recover|discharge|cured|healed|respon).*")
_CODED = re.compile(r"([01]) ?[:=,.)-] ?[^\W\d].*|.*[^\W\d] ?\(([01])\)")  # 1:DECEASED, Dead (1)
_SIGNS = {"1": 1, "+1": 1, "+": 1, "0": -1, "-1": -1, "-": -1}
_ANSWERS = {"true", "false", "yes", "no", "y", "n"}
# Under such a name, 1 may as well mean that nothing happened.
_IN_DOUBT = re.compile(
    r"(?i).*(cens|cnsr|alive|living|surviv(e|or|ing)|free).*|.*survival(?!.*(stat|event|death)).*"
)


def positive_of(first: str, second: str, name: str) -> str | None:
    """The label that marks the cases in the column `name`, if the words tell."""
    lead = _leaning(first, second) - _leaning(second, first)
    if _counts_the_well(name, {label_key(first), label_key(second)}):
        lead = -lead
    return None if not lead else first if lead > 0 else second


def event_of(first: str, second: str, name: str) -> str | None:
    """The label that marks the event. A wrong one reverses every risk, so a doubt gives None."""
    keys = {label_key(first), label_key(second)}
    is_flag = keys <= {"0", "1", "2", *_ANSWERS}
    if is_flag and _IN_DOUBT.fullmatch(name) and not _counts_the_well(name, keys):
        return None
    if keys == {"1", "2"}:  # as in R's survival package
        return max(first, second)
    event = positive_of(first, second, name)
    is_bad = not _POSITIVE.isdisjoint(_words(event or ""))
    return event if is_bad or not any(map(_ATTAINED.fullmatch, (first, second))) else None


def _counts_the_well(name: str, keys: set[str]) -> bool:
    """Whether 1 or 'yes' marks those to whom nothing happened, as it does under 'survived'."""
    words = set(_words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))) - {"is"}
    if words & {"status", "or", "vs", "donor", *_DEATH} or not words:
        return False
    if words & {"cnsr", *_ALIVE} or words <= _WELL:
        return keys <= {"0", "1", *_ANSWERS}
    # Files disagree on what 1 means under these, but not on what 'yes' means.
    telling = words & {"censored", "free", "survival", "no", "non"}
    return keys <= _ANSWERS and len(telling) == 1 and ("event" not in words or "free" in words)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text.lower())


def _leaning(label: str, other: str) -> float:
    """Above zero if the label reads as the positive class, below if as the negative."""
    key, other_key = label_key(label), label_key(other)
    if key in _SIGNS and other_key in _SIGNS:
        return _SIGNS[key]
    if key[:-1] == other_key[:-1] and key[-1] in "+-":
        return _SIGNS[key[-1]]
    others = set(_words(other))
    words = [part for word in _words(label) for part in _unglued(word, {other_key, *others})]
    at = next((at for at, word in enumerate(words) if word in _NEGATIONS - others), len(words))
    own, negated = set(words[:at]) - others, words[at + 1 :]
    # Death outweighs all else, as in 'dead without disease'.
    score: float = 8 * bool(own & _DEATH) + bool(own & _POSITIVE) - bool(own & _NEGATIVE)
    score -= 3 * ("free" in own)
    if at < len(words):
        denied = next((word for word in negated if word in _POSITIVE | _NEGATIVE), "")
        score += 3 if denied in _NEGATIVE or "free" in negated else -3
    codes = [match[1] or match[2] for text in (label, other) if (match := _CODED.fullmatch(text))]
    return score + (_SIGNS[codes[0]] / 4 if sorted(codes) == ["0", "1"] else 0)


def _unglued(word: str, others: set[str]) -> list[str]:
    """'nonsurvivor' and 'diseasefree' as two words each."""
    stems = {*others, *_POSITIVE, *_NEGATIVE} - {"n", "y"}
    for prefix in _PREFIXES:
        if word.startswith(prefix) and len(stem := word[len(prefix) :]) > 1 and stem in stems:
            return ["not", stem]
    return [word[:-4], "free"] if word.endswith("free") and word[:-4] in stems else [word]
