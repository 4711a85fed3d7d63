"""Finds the samples of one person, pair or family. Blind to the outcome."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.data.meaning import vocabulary
from panelist.data.meaning.account import Proposal, Standing, Topic
from panelist.data.meaning.annotations import Annotation, Use, natural_order
from panelist.data.meaning.detectors.bookkeeping import PEOPLE, is_dense
from panelist.data.meaning.similarity import Similarity, families_of_cohort
from panelist.data.meaning.table import Table
from panelist.data.meaning.ties import Ties
from panelist.data.meaning.trial import within_classes
from panelist.data.reading.cells.raw import chunks
from panelist.data.reading.layout import names
from panelist.data.wording import quoted

STEMS, VALUES = "id stems", "similar values"

_TOKEN = re.compile(r"\d+|[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*")
_WELL = re.compile(r"(?i)(well[\W_]*)?[a-p][\W_]?(0?[1-9]|1\d|2[0-4])")
_MOST_TOKENS = 8
_LARGEST_SET = 50
_MOST_SAMPLES = 50_000  # comparing all pairs takes time with the square of this
_LEAST_LEAD = 0.5  # in robust SDs of the similarity
_CLEAR_LEAD = 2.0  # for measurements and large sets, where a wrong tie costs more
_SMALL_SET = 10
_CAP = 4.0  # so that a few true pairs cannot vouch for a set of strangers
_LEAST_EVIDENCE = 4.0  # in standard errors
_FEW_LINKS = 0.1  # of the samples
_FAMILY = 6  # larger sets that only values show may be subtypes, and are `clusters`
_CHANCE_OF_A_TWIN = 0.01  # above this, equal rows may be different subjects


@dataclass(frozen=True, eq=False)
class _Candidate:
    """A way in which samples might belong together."""

    source: str
    what: str  # that linked samples share
    keys: list[str]
    may_measure: bool = False  # as an age does, which strangers share too
    evidence: float = _LEAST_EVIDENCE

    @cached_property
    def largest(self) -> int:
        return max(Counter(filter(None, self.keys)).values(), default=0)

    @property
    def least_lead(self) -> float:
        return _CLEAR_LEAD if self.may_measure or self.largest > _SMALL_SET else _LEAST_LEAD

    def codes(self) -> Ints:
        """Sets numbered in the order of their keys; -1 for a sample without a key."""
        order = sorted(set(self.keys) - {""}, key=natural_order)
        code_of = {key: code for code, key in enumerate(order)}
        return np.array([code_of.get(key, -1) for key in self.keys])


def relatives(table: Table) -> Iterator[Proposal]:
    """Ties related samples, and finds the columns that turn out to name them."""
    if _tie_identical_rows(table.ties, table.features.values):
        _tie_relatives(table)
    for column in table.annotations:
        role = table.roles.get(column.name)
        is_guess = role and (role.topic, role.standing) == (Topic.BOOKKEEPING, Standing.GUESSED)
        is_open = column.use is Use.FEATURE and (is_guess or not role)
        if is_open and _identifies_people(column, table.groups):
            evidence = "its values match the sets of related samples"
            yield Proposal(Topic.BOOKKEEPING, PEOPLE, evidence, [column.name], Standing.EVIDENT)


def _tie_identical_rows(ties: Ties, values: Floats) -> bool:
    """Tie rows that are equal in every feature. False if so few features make that natural."""
    prints = np.zeros(values.shape[1], np.uint64)
    filled = np.zeros(values.shape[1], bool)
    rng = np.random.default_rng(0)
    for part in chunks(*values.shape):
        bits = (values[part] + 0.0).view(np.uint64)  # adding zero turns -0.0 into 0.0
        # Round numbers differ only in their high bits, which a product would shift out.
        bits ^= bits >> np.uint64(32)
        prints += rng.integers(2**64, size=len(bits), dtype=np.uint64) @ bits
        filled |= ~np.isnan(values[part]).all(axis=0)
    _, first, twin, counts = np.unique(
        prints, return_index=True, return_inverse=True, return_counts=True
    )
    repeated = (counts > 1) & filled[first]
    if not repeated.any():
        return True
    twins = _twins_by_chance(values, first)
    is_natural = twins.sum() / 2 > _CHANCE_OF_A_TWIN or len(first) <= 4
    if is_natural:
        # Copies show as rare rows that repeat, and far more of them than chance allows.
        rare = twins < 0.2 * (counts - 1).clip(1) ** 2
        repeated &= rare & ((repeated & rare).sum() > 4 + 4 * twins[rare].sum())
    keys = [ties.samples[first[row]] if repeated[row] else "" for row in twin.tolist()]
    ties.link("identical rows", keys, "are identical")
    return not is_natural


def _twins_by_chance(values: Floats, rows: Ints) -> Floats:
    """How many twins each of these rows would have, were the columns independent."""
    twins = np.full(len(rows), float(values.shape[1]))
    for column in values[:, rows]:
        _, level, counts = np.unique(column, return_inverse=True, return_counts=True)
        twins *= np.maximum(counts[level] - 1, 1 / len(rows)) / len(rows)
        if twins.sum() < _CHANCE_OF_A_TWIN:
            break
    return twins


def _tie_relatives(table: Table) -> None:
    """Tie the samples whose ids or columns match where the values agree, then those that the
    values alone show."""
    ties, count = table.ties, len(table.ties.samples)
    views = Similarity.views(table.components, table.target.outcome.cohort_codes)
    if not views:
        return
    largest = min(max(3, count // 5), _LARGEST_SET)
    candidates = [each for each in _candidates(table) if 1 < each.largest <= largest]
    _tie_confirmed(ties, [each for each in candidates if not each.may_measure], views)
    if count > _MOST_SAMPLES:
        ties.notes.append("With so many samples, only ids and columns were searched for relatives.")
    else:
        _tie_by_values(table, views, largest)
    _tie_confirmed(ties, [each for each in candidates if each.may_measure], views)


def _identifies_people(column: Annotation, groups: Ints) -> bool:
    """Whether a column labels the groups, rather than measures something that they share."""
    repeated = np.flatnonzero(column.counts > 1)
    if len(repeated) < 4 or vocabulary.is_trait(column.name) or column.in_bulk:
        return False
    known = column.codes >= 0
    spanned = np.bincount(np.unique([column.codes[known], groups[known]], axis=1)[0])
    if np.mean(spanned[repeated] == 1) < 0.8:
        return False
    return column.is_text or (column.is_whole and (_is_numbering(column) or column.place[1] < 2))


def _is_numbering(column: Annotation) -> bool:
    steps = np.diff(column.positions)
    digits = {len(level) for level in column.levels}
    return is_dense(column) or bool((steps >= 0).all()) or (len(digits) == 1 and min(digits) > 3)


def _candidates(table: Table) -> Iterator[_Candidate]:
    ties = table.ties
    for keys in _stems(ties.samples):
        yield _Candidate(STEMS, "a part of their ids", keys)
    for column in table.annotations:
        role = table.roles.get(column.name)
        if column.in_bulk or not (column.is_text or column.is_whole):
            continue
        if column.counts.max() > _LARGEST_SET and (column.is_category or not role):
            continue
        keys = column.keys
        is_label = column.is_text or bool(role and role.topic is Topic.BOOKKEEPING)
        if not _are_wells(column.levels):
            may_measure = not (is_label or _is_numbering(column))
            yield _Candidate(column.name, f"a value of {quoted(column.name)}", keys, may_measure)
        if is_label and not column.is_category and not column.is_date and keys != ties.samples:
            evidence = _LEAST_EVIDENCE / (2 if names.SUBJECT.fullmatch(column.name) else 1)
            for stems in _stems(keys):
                what = f"a part of {quoted(column.name)}"
                yield _Candidate(column.name, what, stems, evidence=evidence)


def _stems(ids: list[str]) -> Iterator[list[str]]:
    """Every start, end and single part of the ids that could name a person."""
    if _are_wells(ids):
        return
    spans = [[token.span() for token in _TOKEN.finditer(each)] for each in ids]
    forms = [[each[:-1] for each in ids]] if len({each[-1:] for each in ids}) <= 4 else []
    for count in range(1, min(_MOST_TOKENS, max(map(len, spans)))):
        starts, ends, parts, shortened = [], [], [], []
        for text, own in zip(ids, spans, strict=True):
            enough = len(own) > count
            starts.append(text[: own[count - 1][1]] if enough else text)
            ends.append(text[own[-count][0] :] if enough else text)
            parts.append(text[slice(*own[count])] if enough else text)
            shortened.append(text[: own[-count - 1][1]] if enough else text)
        forms += [starts, shortened, ends, parts]
    yield from map(list, dict.fromkeys(map(tuple, forms)))


def _are_wells(labels: Sequence[str]) -> bool:
    return all(map(_WELL.fullmatch, labels)) and len({label[0] for label in labels}) > 2


def _tie_confirmed(ties: Ties, candidates: list[_Candidate], views: list[Similarity]) -> None:
    """The closest sets go first, and wider ones must then earn what they add."""
    coded = {each: each.codes() for each in candidates}
    while coded:
        groups = ties.groups()[0]
        leads = {each: _lead(codes, groups, views, each.evidence) for each, codes in coded.items()}
        coded = {each: codes for each, codes in coded.items() if leads[each] > each.least_lead}
        if coded:
            best = max(coded, key=lambda each: (round(leads[each], 1), each.source != STEMS))
            ties.link(best.source, best.keys, f"share {best.what}, and their values are alike")
            del coded[best]


def _lead(codes: Ints, groups: Ints, views: list[Similarity], evidence: float) -> float:
    """How much more alike a set's samples are than those of neighbouring sets; 0 if not clearly.

    Neighbours are the fair comparison where markers drift with the ids, or a file is sorted.
    """
    order = np.argsort(codes, kind="stable")[np.count_nonzero(codes < 0) :]
    first = np.concatenate([order[:-lag] for lag in (1, 2, 3, 5, 8)])
    second = np.concatenate([order[lag:] for lag in (1, 2, 3, 5, 8)])
    apart = groups[first] != groups[second]
    steps = codes[second] - codes[first]
    within, beside = apart & (steps == 0), apart & (steps == 1)
    if not within.any():
        return 0.0
    # Pairs that share their groups are no independent evidence.
    pairs = np.unique(np.sort([groups[first[within]], groups[second[within]]], axis=0), axis=1)
    least = evidence / np.sqrt(pairs.shape[1])
    leads = [0.0]
    for view in views:
        alike, usual = (
            np.clip(view.between(first[each][:20_000], second[each][:20_000]), -_CAP, _CAP)
            for each in (within, beside)
        )
        lead = alike.mean() - (max(usual.mean(), 0) if len(usual) else 0)
        leads.append(float(lead) if lead > least else 0.0)
    return max(leads)


def _are_clones(family: Ints, table: Table) -> bool:
    """Whether the sets hold nearly all the variation, and are not simply the classes."""
    is_tight = within_classes(table.scores, family).var() < 0.15 * table.scores.var()
    return bool(is_tight and family.max() + 1 >= 3 * len(table.classes[0]))


def _tie_by_values(table: Table, views: list[Similarity], largest: int) -> None:
    ties, count = table.ties, len(table.ties.samples)
    pairs = views[0].outstanding_pairs()
    groups = ties.groups()[0]
    family = families_of_cohort(views, largest)
    if family is not None and (
        np.median(np.bincount(family)) <= _FAMILY or _are_clones(family, table)
    ):
        first = np.unique(family, return_index=True)[1][family]
        joining = np.column_stack([first, np.arange(count)])[first != np.arange(count)]
        # Where ids have already told most of this, they are the better guide to the rest.
        if np.mean(groups[joining[:, 0]] != groups[joining[:, 1]]) > 0.25:
            # A chance link between two families would chain the cohort into a few groups.
            is_lone = np.bincount(family)[family[pairs]].min(axis=1) == 1
            pairs = np.vstack([pairs[is_lone], joining])
    pairs = pairs[groups[pairs[:, 0]] != groups[pairs[:, 1]]]
    # A stray link must not fuse two sites that the user keeps apart.
    if len(pairs) < _FEW_LINKS * count:
        pairs = pairs[np.bincount(groups)[groups[pairs]].min(axis=1) <= largest]
    if len(pairs):
        ties.link(VALUES, _keys_of_links(ties.samples, pairs), "are far more alike than strangers")


def _keys_of_links(samples: list[str], pairs: Ints) -> list[str]:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(pairs)), pairs.T), shape=(len(samples),) * 2)
    component = connected_components(links, directed=False)[1]
    _, firsts, sizes = np.unique(component, return_index=True, return_counts=True)
    return [samples[firsts[each]] if sizes[each] > 1 else "" for each in component]
