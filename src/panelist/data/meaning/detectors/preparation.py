"""Traces of a preparation that saw the outcome. No split can undo what it wrote into the table."""

from collections.abc import Iterator

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.data.meaning.account import Proposal, Topic
from panelist.data.meaning.table import Table
from panelist.data.meaning.trial import correlations, runs, within_classes
from panelist.data.wording import counted, listing

_FEWEST_FEATURES = 8
_BEYOND_CHANCE = 5.5  # a z that noise does not reach among a million candidates
_PROFILE = 30  # columns, from which a row shows how it was written
_MANY_VALUES = 8  # fewer are a score or a code
_MOST_FOR_TIES = 300  # columns
_MOST_COMPARED = 1_000  # samples, of which all pairs are compared


def prepared_with_the_outcome(table: Table) -> Iterator[Proposal]:
    features = table.features
    numeric = [at for at in table.sampled.tolist() if at not in features.levels]
    values = features.values[numeric]
    found = [_filtered(table), _tied_by_class(table, numeric[:_MOST_FOR_TIES])]
    if len(numeric) >= _PROFILE:
        found += [_written_apart(table, values)]
    if len(numeric) >= _FEWEST_FEATURES:
        rows = _compared(values.shape[1])
        gram = _gram(values[:, rows], table.target.outcome.cohort_codes[rows])
        found += [_interpolated(gram, table, rows) or _corrected(gram, table, rows, len(numeric))]
    if any(found):
        evidence = "; and ".join(filter(None, found))
        yield Proposal(Topic.PREPARATION, "made with the outcome in view", evidence)


def _compared(count: int) -> np.ndarray:
    return np.unique(np.linspace(0, count - 1, _MOST_COMPARED).astype(np.int64))


def _filtered(table: Table) -> str | None:
    """Filtering leaves no weak marker, and piles the rest up just above its bar."""
    from scipy.special import chdtrc, ndtri

    features, count = table.scores.shape
    if features < _FEWEST_FEATURES:
        return None
    r = np.maximum(
        np.abs(correlations(table.scores, table.responses)), np.abs(table.strength[table.sampled])
    )
    classes = len(table.responses)
    share = np.minimum((r**2).sum(axis=1) * (max(classes - 1, 1) / classes), 1 - 1e-9)
    p = chdtrc(max(classes - 1, 1), -(count - 2) * np.log1p(-share))
    z = -ndtri(np.maximum(p, 1e-300) / 2)
    low, median = np.quantile(z, [0.1, 0.5])
    # Markers that move together have similar strengths, filtered or not, and may all rise.
    some = table.scores[:100] - np.outer(table.scores[:100] @ (y := _unit(table.responses[0])), y)
    together = max(np.abs(correlations(some, some)).mean() - 1 / len(some) - count**-0.5, 0)
    width = 0.65 if features >= _PROFILE else 0.4  # a few real markers are often alike by chance
    is_piled = 1.5 < low < _BEYOND_CHANCE and median - low < width * np.sqrt(1 - together)
    is_piled &= together < 0.1 or abs(np.sign(table.strength[table.sampled, 0]).mean()) < 0.9
    # A filter of another kind leaves a softer edge, which only many markers show.
    dense = r[table.scores.var(axis=1) > 0.7] * np.sqrt(count)
    least, middling = (np.sum(np.abs(dense - at) < 0.25, axis=0) for at in (0.25, 1.75))
    is_hollow = together < 0.06 and (3 * least + 30 < middling).any()
    if not (is_piled or is_hollow):
        return None
    return (
        f"{np.sum(p < 0.05):,} of {features:,} markers go with the outcome (p < 0.05) and hardly "
        "any is weak, as in a table that was filtered"
    )


def _unit(y: Floats) -> Floats:
    return (y - y.mean()) / max(float(np.linalg.norm(y - y.mean())), 1e-300)


def _tied_by_class(table: Table, columns: list[int]) -> str | None:
    """A value that one class repeats, where the values on either side of it are of all classes."""
    from scipy.special import bdtrc

    values, classes = table.features.values[columns][:, table.rows], table.classes[1][table.rows]
    order = np.argsort(values, axis=1)
    ordered = np.take_along_axis(values, order, axis=1)
    starts, ends = runs(ordered)
    is_first = (starts == np.arange(values.shape[1])) & np.isfinite(ordered)
    is_first &= is_first.sum(axis=1, keepdims=True) >= _MANY_VALUES
    column, start = np.nonzero(is_first & (ends - starts >= 3))
    end, known = ends[column, start], np.isfinite(ordered).sum(axis=1)[column]
    reach = np.maximum(end - start, 5)
    spans = (
        (np.maximum(start - reach, 0), start),
        (start, end),
        (end, np.minimum(end + reach, known)),
    )
    p = np.ones(len(column))
    for code in np.unique(classes).tolist() if len(column) else ():
        totals = np.pad((classes[order] == code).cumsum(axis=1), ((0, 0), (1, 0)))
        below, own, above = (totals[column, last] - totals[column, first] for first, last in spans)
        sides = (below + 1) / (start - spans[0][0] + 1), (above + 1) / (spans[2][1] - end + 1)
        usual = np.maximum(np.maximum(*sides), np.mean(classes == code))
        is_pure = own >= 0.9 * (end - start)
        p = np.minimum(p, np.where(is_pure, bdtrc(own - 1, end - start, usual), 1))
    tries = 10 * np.bincount(column)[column]
    surprise = np.bincount(column, np.maximum(-np.log10(p * tries + 1e-300), 0), len(columns))
    odd = np.flatnonzero(surprise > 1.5)
    if surprise[odd].sum() < 6 + 0.03 * len(columns):
        return None
    names = [table.features.names[columns[at]] for at in odd[np.argsort(-surprise[odd])].tolist()]
    return (
        f"{counted(len(names), 'column')} ({listing(names, 3)}) repeat values that only one class "
        "has, as when gaps are filled, values rounded or limits set for each class apart"
    )


def _written_apart(table: Table, values: Floats) -> str | None:
    """Rows whose way of writing, and not their levels, tells their class."""

    def tells(counts: Floats) -> bool:
        return table.fit(counts.astype(np.float64)).predicts(1e-6, 0.7)

    zeros, gaps = (values == 0).sum(axis=0), np.isnan(values).sum(axis=0)
    if tells(zeros) and tells(gaps) and correlations(zeros[None] * 1.0, gaps * 1.0)[0] < -0.7:
        return "one class has zeros where another has gaps, as when they were exported apart"
    if (
        table.is_told_plain
        or any(each.holds != "plain" for each in table.assays)
        or not (values[:50] % 1 > 0).any()
    ):
        return None
    ordered = np.sort(np.where(values == 0, np.nan, values).T, axis=1)
    known = np.maximum(np.isfinite(ordered).sum(axis=1), 1)
    repeats = (ordered[:, 1:] == ordered[:, :-1]).sum(axis=1) / known
    if np.ptp(repeats) > 0.2 and tells(repeats):
        return "one class's values are much coarser, as when it was measured with fewer reads"
    whole = table.features.values
    totals = whole.sum(axis=0, where=np.isfinite(whole))
    if within_classes(totals, table.classes[1]).std() < 0.01 * totals.std() - 1e-9 * totals.max():
        return "the rows of each class have a total of their own, as when normalised apart"
    return None


def _gram(values: Floats, cohorts: Ints) -> Floats:
    """The samples' products over z-scored columns that have many values and no gap."""
    values = values[np.isfinite(values).all(axis=1)]
    some = np.sort(values[:, :: 1 + values.shape[1] // 50], axis=1)
    values = values[(some[:, 1:] != some[:, :-1]).sum(axis=1) >= 0.4 * some.shape[1]]
    if len(values) < _FEWEST_FEATURES:
        return np.zeros((0, 0))
    values = values - values.mean(axis=1, keepdims=True)
    values /= np.abs(values).max(axis=1, keepdims=True)
    values /= values.std(axis=1, keepdims=True)
    # Seen from a cohort on a wider scale, all samples of another would lie in one line.
    for rows in (cohorts == code for code in np.unique(cohorts)):
        mean, sd = (each(values[:, rows], axis=1, keepdims=True) for each in (np.mean, np.std))
        values[:, rows] = mean + (values[:, rows] - mean) / np.where(sd > 1e-9, sd, 1)
    return values.T @ values


def _interpolated(gram: Floats, table: Table, rows: np.ndarray) -> str | None:
    """Rows on the straight line through their nearest neighbour and a third."""
    if len(gram) < 10:
        return None
    own, at = np.diag(gram), np.arange(len(gram))
    squares = own + own[:, None] - 2 * gram
    squares[squares < 1e-6 * own.mean()] = np.inf
    nearest = squares.argmin(axis=1)
    products = gram[nearest] - gram[at, nearest, None] - gram + own[:, None]
    cosines = products**2 / (squares * squares[at, nearest, None])
    cosines[~np.isfinite(squares[nearest])] = 0
    # The nearest must lie a fair way along the line, or two near copies would point at any row.
    lined_up = cosines.max(axis=1) > 0.995
    if lined_up.sum() < max(4, 0.03 * len(gram)):
        return None
    names, codes = table.classes
    counts = np.bincount(codes[rows[lined_up]])
    return (
        f"{lined_up.sum():,} rows ({counts.max():,} of them {names[counts.argmax()]!r}) lie "
        "exactly in line with two others, as rows do that were made up to balance the classes"
    )


def _corrected(gram: Floats, table: Table, rows: np.ndarray, features: int) -> str | None:
    """Removing batches leaves directions in which no marker varies. Where the outcome was kept
    in, these tell each sample's class and yet are exactly unrelated to it."""
    count = len(gram)
    if count < 20 or features < 1.3 * count:
        return None
    variances, axes = np.linalg.eigh(gram + gram.trace() / count**2)
    floored = np.maximum(variances[: count // 4], 1e-3 * np.median(variances))
    steps = floored[1:] / floored[:-1]
    if steps.max() < 3:
        return None
    still, classes = axes[:, : steps.argmax() + 1], table.classes[1][rows]
    distances = ((still[:, None] - still) ** 2).sum(axis=2) + np.diag(np.full(count, np.inf))
    agreement = np.mean(classes[distances.argmin(axis=1)] == classes)
    is_spread = np.mean(np.vecdot(still, still) > 0.01 * still.shape[1] / count) > 0.5
    related = np.linalg.norm(_unit(table.responses[0][rows]) @ still)
    if not is_spread or related > 0.2 or agreement < 0.7 + 0.3 * np.bincount(classes).max() / count:
        return None
    return (
        f"the differences between about {still.shape[1] + 1} batches were removed by a method that "
        "was given the outcome, as ComBat and limma can be"
    )
