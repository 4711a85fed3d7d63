"""Sites, batches and drift that predict the outcome, and that markers could stand in for."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.data.dataset import Columns
from panelist.data.guards import vocabulary
from panelist.data.guards.annotations import Annotation, Use
from panelist.data.guards.bookkeeping import COUNTERS, DATES, IDS
from panelist.data.guards.profiles import normal_scores
from panelist.data.reading import names
from panelist.data.reading.cells import chunks
from panelist.data.reading.spelling import label_key
from panelist.data.wording import quoted
from panelist.errors import Choice, Stop

BATCHES = "sites or batches"

# The p-value and Cramér's V at which a column predicts the outcome.
_CLEARLY = (0.01, 0.2)  # enough for a column that is named like a batch
_SOMEWHAT = (0.05, 0.1)  # enough where markers shift along it
# The p-value of a shift, and the share of the difference between classes that it must explain.
_SHIFT = (1e-3, 0.0)
_SHIFT_OF_OTHERS = (1e-3, 0.2)  # a category of unknown meaning may be biology
_SHIFT_OF_IDS = (1e-6, 0.5)  # ids follow the classes in any sorted file
_MOST_MARKERS = 1_000
_PANEL = 10
_MANY = 4  # markers beyond those that shift by chance
_STRETCHES = 6
_YES_OR_NO = {"yes", "no", "y", "n", "true", "false"}


def find_named_batches(annotations: Sequence[Annotation]) -> list[Annotation]:
    """Columns that are named like a site or a batch, and hold labels rather than measurements."""
    series = Counter(each.name.rstrip("0123456789") for each in annotations)

    def is_batch(column: Annotation) -> bool:
        if column.is_text:
            answers = {*map(label_key, column.levels)} <= _YES_OR_NO
            mentions = vocabulary.mentions_batch(column.name) and not answers
            return vocabulary.is_batch(column.name) or mentions
        if not column.is_whole or series[column.name.rstrip("0123456789")] > 2:
            return False
        if vocabulary.is_batch(column.name):
            return not column.in_bulk or column.positions.min() > 0 or column.is_category
        return vocabulary.mentions_batch(column.name) and column.is_category

    return list(filter(is_batch, annotations))


@dataclass(frozen=True, eq=False)
class BatchGuard:
    features: Columns
    y: Floats  # one of the outcome's responses
    strata: Ints  # the classes before any were pooled, or bands of a number
    groups: Ints
    annotations: Sequence[Annotation]
    named: Sequence[Annotation]
    bookkeeping: Mapping[Annotation, str]

    def check(self) -> list[tuple[str, str]]:
        """Stop at a batch that predicts the outcome; warn of one that the user has let pass."""
        warnings = []
        for column in sorted(self.annotations, key=lambda each: each not in self.named):
            is_index = names.INDEX.fullmatch(column.name) or column.name.startswith("unnamed ")
            if column.use is Use.COVARIATE or is_index or self._is_answered(column):
                continue
            if finding := self._finding(column):
                if column.use in (Use.FEATURE, Use.UNUSED):
                    raise _stop(column, finding, only_ignore=self._is_sample_id(column))
                warnings.append((column.name, _warning(column, finding)))
        return warnings

    def _is_answered(self, column: Annotation) -> bool:
        """Whether the groups or covariates already hold all that the column tells."""
        if self._is_ordered(column):
            return False
        return _is_constant_within(self.groups, column.codes) or any(
            each.use is Use.COVARIATE and each.is_category
            for each in self.annotations
            if _is_constant_within(column.codes, each.codes)
        )

    def _finding(self, column: Annotation) -> str | None:
        is_named = column in self.named
        is_biology = vocabulary.is_trait(column.name) or column.in_bulk
        if is_biology and not (is_named or column in self.bookkeeping):
            return None
        rows = np.arange(len(self.y)) if is_named else self._independent_rows
        if is_named and _predicts(_by_level(column.codes, self.y), self.y, _CLEARLY):
            return "clearly predicts the outcome"
        for fit in self._fits(column, rows):
            if _predicts(fit, self.y[fit.rows], _SOMEWHAT) and self._shifts(column, fit):
                return "predicts the outcome, and many markers shift along it within the classes"
        return None

    def _is_ordered(self, column: Annotation) -> bool:
        return self.bookkeeping.get(column) in (DATES, COUNTERS, IDS) and (
            column.is_date or not column.is_category or not column.is_text
        )

    def _is_sample_id(self, column: Annotation) -> bool:
        is_id = column.is_text or (column.use is Use.UNUSED and column.place[0] == 0)
        is_order = column.is_date or vocabulary.is_order(column.name)
        return is_id and not is_order and len(column.levels) > len(self.y) / 2

    @cached_property
    def _independent_rows(self) -> Ints:
        """One row of each person and class, or all rows if the groups are as large as sites."""
        firsts = np.unique([self.groups, self.strata], axis=1, return_index=True)[1]
        return np.sort(firsts) if self.groups.max() >= 15 else np.arange(len(self.y))

    def _fits(self, column: Annotation, rows: Ints) -> Iterator["_Fit"]:
        if column.is_category or column in self.named:
            yield _by_level(column.codes[rows], self.y[rows], rows)
        # A number that ends several ids is a visit or an age, and no serial number.
        if self._is_sample_id(column) and len(np.unique(column.positions)) < len(column.levels) / 2:
            return
        if self._is_ordered(column) or (column in self.named and not column.is_category):
            rows = rows[np.isfinite(column.positions[rows])]
            if len(rows) and np.ptp(self.y[rows]) and np.ptp(column.positions[rows]):
                yield _by_trend(column.positions[rows], self.y[rows], rows)
                if not self._is_sample_id(column):
                    yield _by_level(stretches(column.positions[rows]), self.y[rows], rows)

    @cached_property
    def _markers(self) -> tuple[list[str], Floats]:
        """The measurements that differ most between the classes, which a panel would draw on."""
        values = self.features.values
        strength = np.zeros(len(values))
        for part in chunks(*values.shape):
            strength[part] = np.abs(correlations(values[part], self.y))
        labels = {each.name for each in self.annotations if each.is_category}
        best = [
            column
            for column in np.argsort(-strength, kind="stable")[:_MOST_MARKERS].tolist()
            if self.features.names[column] not in labels
        ]
        return [self.features.names[column] for column in best], normal_scores(values[best])

    def _shifts(self, column: Annotation, fit: "_Fit") -> bool:
        """Whether, within the classes, markers move along the column as they do between them."""
        from scipy.special import stdtr

        marker_names, scores = self._markers
        scores = scores[[name != column.name for name in marker_names]][:, fit.rows]
        y, strata = self.y[fit.rows], np.unique(self.strata[fit.rows], return_inverse=True)[1]
        freedom = len(fit.rows) - strata.max() - 2
        if len(scores) < _MANY or freedom < 5:
            return False
        within, along = _within(scores, strata, y), _within(fit.expected[None], strata, y)[0]
        needed = self._many(column, len(scores))
        if np.abs(along).max() < 1e-9:
            return _shifts_between_nested_levels(within, fit, strata.max() + 1, needed)

        def p_values(rows: Floats) -> Floats:
            r = np.clip(correlations(rows, along), -0.999999, 0.999999)
            return stdtr(freedom, -r * np.sqrt(freedom / (1 - r**2)))

        # The difference between the classes is independent of what varies within them.
        contrast = (y - y.mean()) / (y.var() * len(y))
        difference = scores @ contrast
        leading = np.abs(difference) >= np.sort(np.abs(difference))[-_PANEL:][0]
        panels = np.array([difference, difference * leading])
        moved = np.count_nonzero(p_values(within * np.sign(difference)[:, None]) < 0.025)
        step = fit.expected @ contrast
        explained = panels @ within @ along / (along @ along) * step / (panels @ difference)
        p_value, share = self._bar(column)
        is_clear = (p_values(panels @ within) < p_value) & (explained > share)
        return bool(moved >= needed + 0.025 * len(scores) and is_clear.any())

    def _bar(self, column: Annotation) -> tuple[float, float]:
        if self._is_sample_id(column):
            return _SHIFT_OF_IDS
        return _SHIFT if column in self.named or column in self.bookkeeping else _SHIFT_OF_OTHERS

    def _many(self, column: Annotation, markers: int) -> float:
        """Signs and symptoms move laboratory values, so in a clinical table most must move."""
        signs = [
            each
            for each in self.annotations
            if each.is_category and each.place[0] == column.place[0]
            if not (
                each in self.named or each in self.bookkeeping or vocabulary.is_trait(each.name)
            )
        ]
        is_clinical = column in signs and len(signs) >= max(3, markers / 10)
        return max(2 * _MANY, markers / 2) if is_clinical else _MANY


@dataclass(frozen=True, eq=False)
class _Fit:
    """The response that a column leads one to expect of each sample."""

    expected: Floats
    freedom: int
    rows: Ints
    level: Ints | None = None


def _by_level(codes: Ints, y: Floats, rows: Ints | None = None) -> _Fit:
    level = np.unique(codes, return_inverse=True)[1]
    shares = np.bincount(level, y) / np.bincount(level)
    return _Fit(shares[level], len(shares) - 1, np.arange(len(y)) if rows is None else rows, level)


def _by_trend(positions: Floats, y: Floats, rows: Ints) -> _Fit:
    ranks = np.searchsorted(np.sort(positions), positions).astype(np.float64)
    ranks -= ranks.mean()
    return _Fit(y.mean() + ranks * (ranks @ y) / (ranks @ ranks), 1, rows)


def stretches(positions: Floats, count: int = _STRETCHES) -> Ints:
    """Which of a few equally long stretches of an order each sample lies in."""
    return np.searchsorted(np.sort(positions), positions) * count // len(positions)


def _predicts(fit: _Fit, y: Floats, bar: tuple[float, float]) -> bool:
    from scipy.special import chdtrc

    if not y.var():
        return False
    chi_square = len(y) * fit.expected.var() / y.var()
    if fit.freedom == 1 and np.isclose(chi_square, len(y)):
        return True
    # Many small levels fit any outcome, so what chance alone gives is taken off.
    sizeable = (chi_square - fit.freedom) / len(y) >= bar[1] ** 2
    return bool(fit.freedom and sizeable and chdtrc(fit.freedom, chi_square) < bar[0])


def _shifts_between_nested_levels(within: Floats, fit: _Fit, classes: int, needed: float) -> bool:
    """Where each level holds one class, markers can only differ among the levels of a class."""
    from scipy.special import fdtrc

    between, rest = fit.freedom + 1 - classes, len(fit.rows) - fit.freedom - 1
    if fit.level is None or between < 1 or rest < 5:
        return False
    members = fit.level == np.arange(fit.freedom + 1)[:, None]
    explained = ((within @ members.T) ** 2 / members.sum(axis=1)).sum(axis=1)
    residual = np.maximum((within**2).sum(axis=1) - explained, 1e-9)
    moved = np.count_nonzero(fdtrc(between, rest, explained / between / residual * rest) < 0.01)
    return bool(moved >= max(needed, 0.1 * len(within)))


def _within(scores: Floats, strata: Ints, y: Floats) -> Floats:
    """What the outcome does not explain."""
    both = np.vstack([scores, y])
    means = np.array([both[:, strata == code].mean(axis=1) for code in range(strata.max() + 1)])
    both -= means[strata].T
    rest, trend = both[:-1], both[-1]
    return rest - np.outer(rest @ trend / max(trend @ trend, 1e-9), trend)


def correlations(values: Floats, other: Floats) -> Floats:
    """Of each row of `values` with `other`; a gap counts as the mean, and a constant gives 0."""
    known = np.isfinite(values)
    centred = np.where(known, values, 0.0)
    centred -= known * centred.sum(axis=1, keepdims=True) / np.maximum(known.sum(1)[:, None], 1)
    other = other - other.mean()
    with np.errstate(over="ignore", invalid="ignore"):
        scale = np.sqrt(np.einsum("ij,ij->i", centred, centred) * (other @ other))
        return np.nan_to_num(centred @ other / np.where(scale > 0, scale, np.inf))


def _is_constant_within(values: Ints, sets: Ints) -> bool:
    known = sets >= 0
    return len(np.unique([sets[known], values[known]], axis=1).T) == len(np.unique(sets[known]))


def _stop(column: Annotation, finding: str, only_ignore: bool) -> Stop:
    name = column.name
    ignore = Choice("ignore it, and accept that markers may stand in for it", {"exclude": [name]})
    choices = [
        Choice("test on values of it that training never saw", {"group": name}),
        Choice("ask what the markers add to it", {"covariate": [name]}),
        ignore,
        Choice("let it compete as a feature", {"keep": [name]}),
    ]
    return Stop.asking(
        "batch",
        f"The column {quoted(name)} of {column.file} {finding}, so markers could seem to work "
        "only because they differ between its values. Say what to do with it",
        [ignore] if only_ignore else choices,
        [name],
    )


def _warning(column: Annotation, finding: str) -> str:
    fate = {Use.KEPT: "competed as a feature", Use.GROUP: "could only partly be held out"}
    return (
        f"{quoted(column.name)} {finding}. It {fate.get(column.use, 'was left out')}, so markers "
        "may stand in for it, and the figure may not hold in another cohort."
    )
