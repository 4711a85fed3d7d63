"""What the text of a single cell means."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

FORMULA_STARTS = "=+-@＝＋－＠\t\r\n"

_GAPS = {"", "na", "n/a", "n.a.", "nan", "-nan", "<na>", "nat", "null", "missing", ".", "?", "\\n"}
_NOT_KNOWN = re.compile(
    r"[\[(<]?(not[ _](available|evaluated|reported|recorded|assessed|collected|provided)|no[ _]data"
    r"|data[ _]not[ _]available|missing([ _](data|value))?|n/?a)[\])>]?"
    r"|\[(not [a-z ]+|unknown|discrepancy|pending|completed|redacted)\]"
)
# An outcome or a labelled code that says so is a gap. As a feature's text it may be a level.
_UNANSWERED = re.compile(
    r"[-\d.:=) ]*[\[(]?(unk(nown)?|n/k|dk|n/?a|niu|tbd|pending|missing|unspecified|unavailable"
    r"|inap(plicable)?|refus(ed|al)( to .*)?|declined? to .*|(legitimate |valid )?skip(ped)?"
    r"|no (answer|information)|don['’]?t know|(do|does|did) not (know|answer)|prefer not to \w+"
    r"|not (known|sure|applicable|asked|ascertained|answered|stated|specified|done|tested|measured"
    r"|determined|in universe|allowed to collect))[\])]?( ?[/(,:;-].*| or .*)?"
)
_SPREADSHEET_ERROR = re.compile(r"#[^\W\d][\w/ ]*[!?]|#n/?[avd]|#{3,}|err:\d+")
# Levels in a column of text, such as "+" and "-", but gaps among numbers.
_PLACEHOLDERS = {"-", "--", "---", "–", "—", "..", "none", "unknown", "nd", "n.d.", "n/d"}
_PLACEHOLDERS |= {"*", "**", "***", "****"}
_LOW = {"bdl", "blq", "bql", "bloq", "lod", "loq", "lloq", "not detected", "undetectable"}
_HIGH = {"alq", "aloq", "uloq"}
# A PCR that never crosses its threshold: later than any measured cycle.
_UNDETERMINED = re.compile(r"undet(ermined|\.)?|no ?(c[tqp]|amp(lification|\.)?)")
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f\u200b\u202a-\u202e\ufeff]")
_BOUND = re.compile(r"(?:oor ?)?(?:(?P<low><=?|≤|below )|>=?|≥|above ) ?(?P<limit>.*)")
_LIMIT_NAME = re.compile(r"(?!median|mean|average|normal)([a-z][\w .,()/]*)?")
_UNIT = re.compile(r" ?[a-zμ/ ]+$")
_PLAIN = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]+)?")
_GROUPED = {
    mark: re.compile(rf"[+-]?[1-9][0-9]{{0,2}}([{between} '’][0-9]{{3}})+(\{mark}[0-9]*)?")
    for mark, between in (".,", ",.")
}
_MONTH = (
    "(jan(uary)?|feb(ruary)?|mar(ch)?|mär|mrz|apr(il)?|ma[iy]|june?|july?|aug(ust)?"
    "|sep(t|tember)?|o[ck]t(ober)?|nov(ember)?|de[cz](ember)?)"
)
_DATE = re.compile(
    rf"(\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?|(19|20)\d\d-[01]\d"
    rf"|\d\d?[-. ]*{_MONTH}([-., ]*\d{{2,4}})?|{_MONTH}([-. ]+\d\d?,?)?[- ]\d\d(\d\d)?)"
    r"([ t,]+\d\d?:\d\d.*)?|\d\d?:\d\d:\d\d",
    re.IGNORECASE,
)


class Form(IntEnum):
    GAP = 0
    NUMBER = 1
    BOUND = 2  # <0.1, >ULOQ
    PLACEHOLDER = 3
    MARKED = 4  # a number whose value depends on the decimal mark
    WORD = 5


_NUMBERS = Form.NUMBER, Form.MARKED


class Parsed(NamedTuple):
    form: Form
    with_point: float = math.nan  # the value if the decimal mark is a point; NaN if there is none
    with_comma: float = math.nan

    def value(self, decimal: str) -> float:
        return self.with_comma if decimal == "," else self.with_point


def clean(text: str) -> str:
    """The text without padding, invisible characters, or the apostrophe that disarms a formula."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
        text = " ".join(text.encode(errors="replace").decode().split())
    text = text.strip()
    return text[1:] if len(text) > 1 and text[0] == "'" and text[1] in FORMULA_STARTS else text


def number_text(number: float) -> str:
    return repr(float(number)).removesuffix(".0")


@lru_cache(maxsize=4096)
def label_key(text: str) -> str:
    """Equal for labels that differ only in case, in spaces, or as 1 and 1.0 do."""
    key = "".join(unicodedata.normalize("NFKC", text).casefold().split())
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", key)


def usual_spellings(labels: Iterable[str]) -> dict[str, str]:
    """For each label, the most frequent of the labels that share its key."""
    counts = Counter(labels)
    usual: dict[str, str] = {}
    for label in sorted(counts, key=lambda label: (-counts[label], label)):
        usual.setdefault(label_key(label), label)
    return {label: usual[label_key(label)] for label in counts}


def is_date(text: str) -> bool:
    return _DATE.fullmatch(text) is not None


def is_gap(text: str) -> bool:
    lower = text.lower()
    return lower in _GAPS or bool(
        _SPREADSHEET_ERROR.fullmatch(lower) or _NOT_KNOWN.fullmatch(lower)
    )


def is_unanswered(text: str) -> bool:
    return is_gap(text) or _UNANSWERED.fullmatch(text.lower().replace("_", " ")) is not None


def is_dash(text: str) -> bool:
    return bool(text) and not text.strip("-–—.*")


def without_plus(text: str) -> str:
    """90+ as 90. Only a column of numbers can tell that from a grade such as 2+."""
    return text[:-1] if text.endswith("+") and parsed(text[:-1]).form in _NUMBERS else text


def is_undetermined(text: str) -> bool:
    return _UNDETERMINED.fullmatch(text.lower()) is not None


@lru_cache(maxsize=4096)
def parsed(text: str) -> Parsed:
    if is_gap(text):
        return Parsed(Form.GAP)
    text = unicodedata.normalize("NFKC", text).lower()
    if text in _PLACEHOLDERS:
        return Parsed(Form.PLACEHOLDER)
    if text in _LOW or text in _HIGH or is_undetermined(text):
        return _beyond("", low=text in _LOW)
    text = text.replace("−", "-").replace("–", "-")
    if bound := _BOUND.fullmatch(text):
        return _beyond(bound["limit"], low=bool(bound["low"]))
    # Luminex stars an extrapolated value, and accounts write -1.5 as (1.5) or 1.5-.
    text = re.sub(r"^(?:\( ?([\d.,][^()]*?) ?\)|([\d.,][\d., ]*?) ?-)$", r"-\1\2", text.strip("* "))
    return _either_way(Form.NUMBER, _number(text, "."), _number(text, ","))


def _beyond(limit: str, low: bool) -> Parsed:
    """A value past a limit, from that cell alone: half of a lower limit, 1.1 times an upper one."""
    unknown = -math.inf if low else math.inf
    if _LIMIT_NAME.fullmatch(limit):
        return Parsed(Form.BOUND, unknown, unknown)
    step = -0.5 if low else 0.1
    limits = (_number(_UNIT.sub("", limit), mark) for mark in ".,")
    return _either_way(Form.BOUND, *(at + step * abs(at) if at else unknown for at in limits))


def _either_way(form: Form, with_point: float, with_comma: float) -> Parsed:
    if math.isnan(with_point) and math.isnan(with_comma):
        return Parsed(Form.WORD)
    return Parsed(form if with_point == with_comma else Form.MARKED, with_point, with_comma)


def _number(text: str, decimal: str) -> float:
    text = text.removesuffix("%").rstrip()
    if text.lstrip("+-") in ("inf", "infinity", "∞"):
        return -math.inf if text[0] == "-" else math.inf
    other_mark = "," if decimal == "." else "."
    if _GROUPED[decimal].fullmatch(text):
        text = re.sub(f"[{other_mark} '’]", "", text)
    if other_mark in text or not _PLAIN.fullmatch(text := text.replace(",", ".")):
        return math.nan
    return float(text)


def is_bound(text: str) -> bool:
    return parsed(text).form == Form.BOUND or _BOUND.fullmatch(text.lower()) is not None


def decimal_marks(texts: Iterable[str]) -> Counter[str]:
    """How many of the texts are numbers only with a decimal point, and only with a comma."""
    marks: Counter[str] = Counter()
    for text in texts:
        _, with_point, with_comma = parsed(text)
        if math.isnan(with_point) != math.isnan(with_comma):
            marks["," if math.isnan(with_point) else "."] += 1
    return marks


def is_ambiguous(text: str) -> bool:
    """Whether the text is two different numbers, as 1,234 is."""
    form, with_point, with_comma = parsed(text)
    return form == Form.MARKED and not math.isnan(with_point) and not math.isnan(with_comma)
