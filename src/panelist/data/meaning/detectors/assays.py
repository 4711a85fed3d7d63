"""Sets of columns that carry a sample's depth or loading, by what that leaves in the values."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.data.meaning.account import Standing
from panelist.data.meaning.families import LEAST_FAMILY, families, stems_of
from panelist.data.meaning.table import Table
from panelist.data.meaning.trial import correlations, rank_correlation, within_classes
from panelist.data.preparation.normalisation import reads_behind, scale_of
from panelist.data.reading.cells.raw import chunks

COUNTS, SHARES, SCALED, INTENSITY, PLAIN = "counts", "shares", "scaled", "intensity", "plain"

_FEWEST = 20  # columns; fewer are a targeted panel
_PROFILE = 100  # columns, from which numbers that go down to single reads are reads
_OMICS = 500  # columns, which do not truly all rise together
_JUDGED = 1_000  # columns
_INSTRUMENT_UNITS = 1_000  # the typical value, from which numbers are no concentrations
_VAST = 100_000  # and from which they are no titres either
_SEQUENCES = re.compile(r"(?i)(ens[a-z]*[gt]|gene|tx|z?otu|asv|([a-z]{3}-)?mir)[-_ ]?\d.*")
_CLINICAL = re.compile(
    r"(?i)(clin(ical)?[\W_].*)|(.*[\W_])?(age|sex|gender|male|female|bmi|weight|height"
    r"|smok(er|ing|e)|stage|grade)([\W_].*)?"
)


@dataclass(frozen=True, eq=False)
class Candidate:
    """Columns of one instrument, with the assay that they seem to hold."""

    columns: Ints
    holds: str = PLAIN
    evidence: str = "by the values"
    standing: Standing = Standing.GUESSED
    depths: Floats | None = None


def candidates(table: Table, columns: Ints, of_format: str | None) -> Iterator[Candidate]:
    """The largest set comes first. `columns` are numeric features."""
    features = table.features
    columns = columns[[not _CLINICAL.fullmatch(features.names[at]) for at in columns.tolist()]]
    if len(columns) < 2:
        return
    is_one = table.is_matrix or of_format or _whole_of(_totals(features.values, columns))
    for members in [columns] if is_one else _sets(table, columns):
        is_minor = len(members) < min(50, len(columns) / 4)
        yield Candidate(members) if is_minor else _recognised(table, members, of_format)


def _sets(table: Table, columns: Ints) -> list[Ints]:
    """Families of columns, joined where they rise and fall together as one depth makes them."""
    values, names = table.features.values, table.features.names
    rows = slice(None, None, 1 + values.shape[1] // 50)
    family = families([names[at] for at in columns.tolist()], values[:, rows][columns])
    sizes, sets = np.bincount(family), list[Ints]()
    for code in np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)].tolist():
        members = columns[family == code]
        for at, others in enumerate(sets):
            level = _level(values, others)
            if sizes[code] < LEAST_FAMILY:
                follows = correlations(_logs(values[members]), level) > 4 / np.sqrt(len(level))
            else:
                follows = np.full(
                    len(members), rank_correlation(_level(values, members), level) > 0.7
                )
            sets[at], members = np.r_[others, members[follows]], members[~follows]
            if not len(members):
                break
        if len(members) >= LEAST_FAMILY or not sets:
            sets.append(members)
    return [np.sort(each) for each in sets]


def _recognised(table: Table, columns: Ints, of_format: str | None) -> Candidate:
    values = _judged(table.features.values, columns)
    positive, totals = values[values > 0], _totals(table.features.values, columns)
    is_signed = (values < 0).any(axis=1).mean() > 0.05
    if of_format == PLAIN or len(columns) < LEAST_FAMILY or not len(positive):
        return Candidate(columns)
    # An export may have been logged since.
    if of_format and not is_signed and (of_format != INTENSITY or positive.max() >= 60):
        return Candidate(columns, of_format, "by the format", Standing.TOLD)
    is_whole = (np.nan_to_num(values) % 1 == 0).all(axis=1).mean() >= 0.9
    zeros, whole = np.mean(values == 0), _whole_of(totals)
    if whole != 1 and positive.max() == 1 and np.mean(positive == 1) > 0.01:
        return Candidate(columns)  # each is a fraction of its own, as of methylated reads
    if whole and zeros > 0.1 and not is_whole and not is_signed:
        return Candidate(columns, SHARES, f"rows add up to at most {whole}", Standing.EVIDENT)
    if len(columns) < _FEWEST:
        return Candidate(columns)
    if scaled := _scaled(table, columns):
        return scaled
    is_level = np.quantile(totals, 0.9) < 1.01 * np.quantile(totals, 0.1)
    if is_signed or whole or (is_level and not (is_whole and zeros > 0.3)):
        return Candidate(columns)
    values = values[np.nansum(values, axis=1) > 0]
    mean, variance = np.nanmean(values, axis=1), np.nanvar(values, axis=1)
    third = np.nanmean((values - mean[:, None]) ** 3, axis=1)
    is_skewed = np.mean(third > 0.3 * variance**1.5) > 0.5
    spread = np.quantile(mean, 0.95) / np.quantile(mean, 0.05)
    together, median = _shared_variation(values), np.median(positive)
    is_profile = (
        spread > 10 and is_skewed and (len(values) >= 50 or zeros > 0.05 or median >= _VAST)
    )
    if together < (0.12 if is_whole else 0.2) and not is_profile:
        return Candidate(columns)
    evidence = "they rise and fall together" if together > 0.12 else "they span orders of magnitude"
    is_evident = len(columns) >= _OMICS
    is_low = np.quantile(positive, 0.01) <= 100
    is_deep = len(columns) >= _PROFILE and spread > 30 and together > 0.2
    # Estimated counts have fractions, but as in whole ones hardly any lies between 0 and 1.
    if is_low and (is_whole or (is_deep and zeros > 0 and np.quantile(positive, 0.005) > 0.5)):
        # Answers on a scale, and yes or no, vary less than counts do.
        if np.mean(variance >= 0.8 * mean) < 0.8 or np.mean(np.nanmax(values, axis=1) > 10) < 0.1:
            return Candidate(columns)
        named = np.mean(
            [bool(_SEQUENCES.fullmatch(table.features.names[at])) for at in columns[:50]]
        )
        is_evident |= bool(named > 0.8 or (len(columns) >= _PROFILE and zeros > 0))
        holds, evidence = COUNTS, f"they are counts, and {evidence}"
    elif median >= _INSTRUMENT_UNITS and (spread > 10 or is_skewed):
        holds, evidence = INTENSITY, f"they are large and skewed, and {evidence}"
        is_evident |= bool(median >= _VAST)
    elif is_deep and is_skewed and table.fit(totals, np.arange(len(totals))).predicts(0.01):
        holds = INTENSITY
    else:
        return Candidate(columns)
    standing = Standing.EVIDENT if is_evident else Standing.GUESSED
    return Candidate(_following(table, columns, median), holds, evidence, standing, totals)


def _scaled(table: Table, columns: Ints) -> Candidate | None:
    """Reads that were scaled or logged still show their depth: a shallow sample has more zeros,
    and a larger step up to one read. That needs mending only where it goes with the outcome."""
    values = _judged(table.features.values, columns)
    zeros = (values == np.fmin.reduce(values, axis=0)).sum(axis=0).astype(np.float64)
    if np.quantile(zeros, 0.75) < max(2, 0.01 * len(values)) or len(np.unique(values[:, 0])) < 4:
        return None
    base, misfit = scale_of(values)
    reads, step = reads_behind(values, base)
    low, high = np.quantile(step, [0.1, 0.9])
    is_whole = misfit < 0.1 and (base > 0 or high > 1.1 * low)
    is_stepped = high > 1.3 * low and rank_correlation(zeros, step) > 0.5
    depths = np.nansum(reads, axis=0)
    is_levelled = base or rank_correlation(depths, step) < -0.8
    if not (is_levelled and (is_whole or is_stepped)) or np.nanmax(reads) < 20:
        return None
    if not any(table.fit(each, np.arange(len(each))).predicts(0.1) for each in (depths, zeros)):
        return None
    evidence = "shallower samples have more zeros, and a larger step up from them"
    standing = Standing.EVIDENT if is_whole or len(columns) >= _PROFILE else Standing.GUESSED
    return Candidate(columns, SCALED, evidence, standing, depths)


def _following(table: Table, columns: Ints, typical: float) -> Ints:
    """Without the clinical values among the markers, which would take on the depth or loading."""
    values, names = table.features.values, table.features.names
    # Among thousands, some real markers run against the depth; clinical values stand at the ends.
    tested = columns if len(columns) < _OMICS else np.r_[columns[:25], columns[-25:]]
    stems = stems_of([names[at] for at in tested.tolist()])
    series = Counter(stems)
    tested = tested[[series[stem] < LEAST_FAMILY for stem in stems]]
    if table.is_matrix or not len(tested):
        return columns
    # Within the classes, since a real marker may make up for their difference in depth.
    logs = within_classes(
        np.vstack([_logs(values[tested]), _level(values, columns)]), table.classes[1]
    )
    logs, level, size = logs[:-1], logs[-1], float(np.linalg.norm(logs[-1])) + 1e-9
    slopes = logs @ level / size**2
    errors = (logs - np.outer(slopes, level)).std(axis=1) / size
    is_steady = (slopes < 0.5) & (slopes + 2.5 * errors < 1) & (values[tested] >= 1).all(axis=1)
    is_steady &= np.median(values[tested], axis=1) < max(_INSTRUMENT_UNITS, typical / 100)
    return (
        columns if 2 * is_steady.sum() > len(columns) else np.setdiff1d(columns, tested[is_steady])
    )


def _judged(values: Floats, columns: Ints) -> Floats:
    some = values[columns[:: 1 + len(columns) // _JUDGED]]
    return np.where(np.isfinite(some), some, np.nan)


def _logs(values: Floats) -> Floats:
    """Centred, with 0 for a gap."""
    known = np.isfinite(values)
    logs = np.log1p(np.where(known, np.maximum(values, 0), 0))
    return known * (logs - (logs.sum(axis=1) / np.maximum(known.sum(axis=1), 1))[:, None])


def _level(values: Floats, columns: Ints) -> Floats:
    return _logs(values[columns[:: 1 + len(columns) // 200]]).mean(axis=0)


def _shared_variation(values: Floats) -> float:
    """The mean correlation of two columns' logarithms."""
    logs = _logs(values)
    logs /= np.maximum(logs.std(axis=1, keepdims=True), 1e-9)
    return float(logs.mean(axis=0).var() - 1 / len(logs))


def _totals(values: Floats, columns: Ints) -> Floats:
    parts = (values[columns[part]] for part in chunks(len(columns), values.shape[1]))
    return np.sum([np.where(np.isfinite(each), each, 0).sum(axis=0) for each in parts], axis=0)


def _whole_of(totals: Floats) -> int | None:
    """1 or 100, if the samples' totals are most of that."""
    fits = (x for x in (1, 100) if np.median(totals) > 0.5 * x and totals.max() < 1.01 * x)
    return next(fits, None)
