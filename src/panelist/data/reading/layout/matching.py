"""Pairs sample ids, or feature names, that two files spell differently by one rewrite."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import islice

from panelist.data.reading.cells.spelling import is_gap, label_key
from panelist.data.wording import quoted

Parts = tuple[str, ...]

_PART = re.compile(r"[^\W\d_]+|\d+")
_SIGN = re.compile(r"[+<>%#]|-(?!\w)")  # CD4+ is not CD4-
_SEPARATOR = re.compile(r"[\W_]+")
_FILE_ENDING = re.compile(
    r"(?i)(\.(raw|d|wiff2?|mzx?ml|cdf|[bs]am|cram|f(ast)?q|cel|idat|rcc|fcs|txt|[ct]sv|gz))+$"
)
BY_AFFIX = "by a prefix or a suffix"
_MOST_PARTS = 40  # longer texts are prose, and searching them is quadratic
_FEWEST_SYSTEMATIC = 3
_MOST_COMPARED = 5_000


@dataclass(frozen=True)
class Match:
    pairs: dict[str, str] = field(default_factory=dict)  # only those that differ
    rewrite: str = ""

    def shown(self) -> str:
        return f"{self.rewrite} ({len(self.pairs):,}): {_shown(self.pairs.items(), 'is')}"


def match_ids(ids: Iterable[str], others: Iterable[str]) -> Match:
    """For ids that `others` lack, their other spelling. Several may hold the same shorter one."""
    ours, theirs = _distinct(ids), _distinct(others)
    same = set(ours) & set(theirs)
    ours, theirs = ([text for text in side if text not in same] for side in (ours, theirs))
    if not ours or not theirs:
        return Match()
    # Beside ids that are equal, one or two look-alikes are other samples rather than a rewrite.
    fewest = _FEWEST_SYSTEMATIC if same else 1
    most_of_them = max(2, len(same) + 1, min(len(ours), len(theirs)) / 2)
    tried = [
        (_by_key(ours, theirs, _as_in_r), "as R rewrites names", 1),
        (_by_key(ours, theirs, _plain), "in case or punctuation", fewest),
        (_by_key(ours, theirs, _unpadded), "in leading zeros", _FEWEST_SYSTEMATIC),
        (_by_key(ours, theirs, _file_stem), "in a folder or a file ending", fewest),
    ]
    found = [Match(pairs, rewrite) for pairs, rewrite, least in tried if len(pairs) >= least]
    if all(len(match.pairs) < min(len(ours), len(theirs)) for match in found):
        held = _holding(theirs, ours)
        once = Counter(held.values())
        longer = {short: long for long, short in held.items()}
        shorter = {short: longer[short] for short in ours if once[short] == 1}
        found += [
            Match(pairs, BY_AFFIX)
            for pairs in (_holding(ours, theirs), shorter)
            if len(set(pairs.values())) >= most_of_them
        ]
    return max(found, key=lambda match: len(match.pairs), default=Match())


def match_names(wanted: Collection[str], present: Collection[str]) -> list[Match]:
    """For features that are not `present`, their other spelling.

    Stricter than for ids, since IL6R is not IL6: a prefix or suffix must be the same throughout.
    """
    same = set(wanted) & set(present)
    absent = [name for name in wanted if name not in same]
    if not absent:
        return []
    spare = dict.fromkeys(name for name in present if name not in same)
    matches = []
    for key, rewrite in (
        (label_key, "in case or spacing"),
        (_as_in_r, "as R rewrites names"),
        (_plain, "in case or punctuation"),
        (_unversioned, "in their version"),
        (None, BY_AFFIX),
    ):
        pairs = _by_key(absent, spare, key) if key else _by_affix(absent, spare, same)
        if key is not label_key:
            # Programs number the names that their rewriting made equal, and so hide which is which.
            pairs = {
                name: other
                for name, other in pairs.items()
                if f"{other}.1" not in spare and not re.search(r" \(\d+\)$", name)
            }
        if pairs:
            matches.append(Match(pairs, rewrite))
        taken = set(pairs.values())
        absent = [name for name in absent if name not in pairs]
        spare = dict.fromkeys(name for name in spare if name not in taken)
        if not absent:
            break
    return matches


def overlaps(sought: Collection[str], places: Sequence[Sequence[str]]) -> list[int]:
    """How many of the sought texts each place has: as they are or, if none has any, rewritten."""
    counts = [len(set(sought).intersection(place)) for place in places]
    if any(counts):
        return counts
    return [len(set(match_ids(place, sought).pairs.values())) for place in places]


def nearest(
    texts: Iterable[str], others: Iterable[str], likeness: float = 0.25, most: int = 3
) -> str:
    """A sentence with the most alike of `others` for the first few texts; empty if none is."""
    stems = {
        _stem(other)[:100].casefold(): other for other in islice(_distinct(others), _MOST_COMPARED)
    }
    pairs = [
        (text, stems[close])
        for text in _distinct(texts)[:most]
        for close in get_close_matches(_stem(text)[:100].casefold(), stems, 1, likeness)
    ]
    return f" The nearest pairs are {_shown(pairs, 'and', most)}." if pairs else ""


def _shown(pairs: Iterable[tuple[str, str]], link: str, most: int = 3) -> str:
    def end(text: str) -> str:
        return quoted(text if len(text) <= 60 else "..." + text[-57:])

    return "; ".join(f"{end(one)} {link} {end(other)}" for one, other in islice(pairs, most))


def _distinct(texts: Iterable[str]) -> list[str]:
    return [text for text in dict.fromkeys(texts) if not is_gap(text)]


def _as_in_r(text: str) -> str:
    """What make.names gives."""
    return re.sub(r"[^\w.]", ".", text if re.match(r"[^\W\d_]|\.(?!\d)", text) else f"X{text}")


def _plain(text: str) -> str:
    """Letters, digits and signs, with a break only where two numbers would run together."""
    parts = " ".join(_PART.findall(re.sub(r"^[Xx_](?=\d)", "", text).casefold()))
    return re.sub(r"(?<!\d) | (?!\d)", "", parts) + "".join(_SIGN.findall(text))


def _unpadded(text: str) -> str:
    return re.sub(r"(?<!\d)0+(?=\d)", "", _plain(text))


def _unversioned(text: str) -> str:
    return re.sub(r"^(ENS[A-Z]+\d+|[NX][MRP]_\d+)\.\d+$", r"\1", text)


def _stem(text: str) -> str:
    return _FILE_ENDING.sub("", re.split(r"[/\\]", text)[-1])


def _file_stem(text: str) -> str:
    """Only a file has a folder: the slash in 12/2020 is part of the id."""
    return _plain(_stem(text) if _FILE_ENDING.search(text) else text)


def _by_key(
    ours: Iterable[str], theirs: Iterable[str], key: Callable[[str], str]
) -> dict[str, str]:
    """The pairs that share a key with each other and with no third text."""
    sides: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for side, texts in enumerate((ours, theirs)):
        for text in texts:
            sides[key(text)][side].append(text)
    return {
        one[0]: other[0]
        for shared, (one, other) in sides.items()
        if shared and len(one) == len(other) == 1
        # R would make CD4+ and CD4- equal, but neither came from the other.
        if key is not _as_in_r or shared in one + other
    }


def _parts(text: str) -> Parts:
    return tuple(_PART.findall(text.casefold()))


def _holding(longer: Sequence[str], shorter: Sequence[str]) -> dict[str, str]:
    """Each longer id with the shorter one that it holds, all at one place from the start or end."""
    spellings: dict[Parts, list[str]] = defaultdict(list)
    for text in shorter:
        spellings[_parts(_FILE_ENDING.sub("", text))].append(text)
    lengths = sorted({len(parts) for parts in spellings} - {0})
    at_place: dict[int, dict[str, str]] = defaultdict(dict)
    for text in longer:
        parts = _parts(text)
        for length in lengths if len(parts) <= _MOST_PARTS else ():
            for start in range(len(parts) - length + 1 if length < len(parts) else 0):
                held = spellings.get(parts[start : start + length], [])
                from_end = start + length - len(parts) - 1
                if len(held) == 1:
                    # Of S1 and S1_b at one place, the longer comes last and stays.
                    at_place[start][text] = at_place[from_end][text] = held[0]

    def reach(pairs: dict[str, str]) -> int:
        return len(set(pairs.values()))

    best = max(at_place.values(), key=lambda pairs: (reach(pairs), len(pairs)), default={})
    enough = max(2, reach(best) / 2)
    for rival in at_place.values():
        if reach({text: held for text, held in rival.items() if best.get(text) != held}) >= enough:
            return {}
    return best


def _cuts(name: str) -> Iterator[tuple[str, tuple[str, str]]]:
    """Each core of a name, with the prefix and suffix that separators set off from it."""
    breaks = list(islice(_SEPARATOR.finditer(name), 8))
    for start in (0, *(each.end() for each in breaks)):
        for stop in (len(name), *(each.start() for each in breaks)):
            if 0 < stop - start < len(name) and not _SIGN.match(name, stop):
                yield name[start:stop], (name[:start], name[stop:])


def _by_affix(absent: Sequence[str], spare: Collection[str], same: set[str]) -> dict[str, str]:
    """The pairs under the one prefix and suffix that the file adds to its names, or drops."""
    sought = set(absent)
    found: dict[tuple[bool, str, str], dict[str, str]] = defaultdict(dict)
    carriers: Counter[tuple[bool, str, str]] = Counter()
    companions = set()  # as IL6_flag beside IL6, these mark another quantity
    for is_added, names in ((True, spare), (False, absent)):
        for name in names:
            for core, affixes in _cuts(name):
                rewrite = (is_added, *affixes)
                carriers[rewrite] += 1
                if core in same or (is_added and core in spare):
                    companions.add(rewrite)
                elif is_added and core in sought:
                    found[rewrite][core] = name
                elif not is_added and core in spare:
                    found[rewrite][name] = core
    fitting = [
        pairs
        for rewrite, pairs in found.items()
        if rewrite not in companions and carriers[rewrite] > 1 and len(pairs) > len(absent) / 2
    ]
    return fitting[0] if len(fitting) == 1 else {}
