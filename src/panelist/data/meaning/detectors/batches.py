"""Sites, batches, handling and drift that markers could stand in for."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.data.meaning import vocabulary
from panelist.data.meaning.account import Proposal, Topic
from panelist.data.meaning.annotations import Annotation, Use
from panelist.data.meaning.detectors.bookkeeping import BY_NAME, PEOPLE
from panelist.data.meaning.table import Table
from panelist.data.meaning.trial import (
    PANEL,
    Fit,
    correlations,
    stretches,
    within_classes,
)
from panelist.data.reading.cells.spelling import label_key
from panelist.data.reading.layout import names

SITE, HANDLING = "a site or batch", "a record of how the samples were handled"
YEAR = "the year in which a sample was taken"

# The p-value of a shift, and the share of the difference between classes that it must explain.
_SHIFT = (1e-3, 0.0)
_SHIFT_OF_CATEGORIES = (1e-3, 0.2)  # one of unknown meaning may be biology
_SHIFT_OF_NUMBERS = (1e-6, 0.5)  # so may an amount, and ids follow the classes in a sorted file
_MOST_MARKERS = 1_000
_MANY = 4  # markers beyond those that shift by chance
_YEARS = (1950, 2040)
_YES_OR_NO = {"yes", "no", "y", "n", "true", "false"}


def named_batches(table: Table) -> Iterator[Proposal]:
    series = Counter(each.name.rstrip("0123456789") for each in table.annotations)
    for column in table.annotations:
        name, stake = column.name, column.stake
        if _is_site(column, is_in_series=series[name.rstrip("0123456789")] > 2):
            is_trend = not column.is_text and len(column.levels) > len(stake) / 2
            stake = stake if is_trend else column.codes
            yield Proposal(Topic.BATCH, SITE, BY_NAME, [name], stake=stake)
        elif vocabulary.is_handling(name) and not (column.is_date or column.in_bulk):
            yield Proposal(Topic.BATCH, HANDLING, BY_NAME, [name], stake=stake)


def _is_site(column: Annotation, is_in_series: bool) -> bool:
    is_named, mentions = vocabulary.is_batch(column.name), vocabulary.mentions_batch(column.name)
    if column.is_text:
        return is_named or (mentions and not {*map(label_key, column.levels)} <= _YES_OR_NO)
    if not column.is_whole or is_in_series:
        return False
    if is_named:
        # Among counts, KIT is a gene.
        is_label = column.positions.min() > 0 and len(column.levels) <= len(column.codes) / 4
        return not column.in_bulk or is_label or column.is_category
    return mentions and column.is_category


def shifting_batches(table: Table) -> Iterator[Proposal]:
    """Columns of any name that predict the outcome, and along which many markers shift."""
    markers = None
    for column in filter(lambda each: _is_suspect(each, table), table.annotations):
        role = table.roles.get(column.name)
        fits = [fit for fit in _fits(column, table) if fit.predicts(0.05)]
        if _is_year(column) and any(fit.predicts(0.01, 0.2) for fit in fits):
            yield Proposal(Topic.BATCH, YEAR, "its values are years", [column.name])
            continue
        for fit in fits:
            markers = markers or _markers(table)
            scores = markers[1][[name != column.name for name in markers[0]]]
            if moved := _shifted(scores, fit, table.classes[1], *_bars(column, table, len(scores))):
                evidence = f"{moved:,} markers shift along it within the classes"
                reading = role.reading if role else HANDLING if column.is_order else SITE
                yield Proposal(Topic.BATCH, reading, evidence, [column.name])
                break


def _is_suspect(column: Annotation, table: Table) -> bool:
    name, role = column.name, table.roles.get(column.name)
    if column.use is Use.COVARIATE or names.INDEX.fullmatch(name) or name.startswith("unnamed "):
        return False
    if role:
        is_person = role.reading == PEOPLE and column.counts.max() > 1
        return role.topic is not Topic.RESTATEMENT and not is_person
    if vocabulary.is_trait(name):
        return False
    return _is_year(column) or (not column.in_bulk and (column.is_category or column.is_apart))


def _is_year(column: Annotation) -> bool:
    if column.is_text or "birth" in vocabulary.words(column.name) or len(column.levels) < 2:
        return False
    return not ((column.positions < _YEARS[0]) | (column.positions > _YEARS[1])).any()


def _fits(column: Annotation, table: Table) -> Iterator[Fit]:
    role = table.roles.get(column.name)
    if column.is_category or (role and role.reading == SITE):
        yield table.fit(column.codes)
    # A number that ends several ids is a visit or an age, and no serial number.
    if column.is_sample_id and len(np.unique(column.positions)) < len(column.levels) / 2:
        return
    if column.is_order or _is_year(column):
        yield (trend := table.fit(column.positions))
        if role and not column.is_sample_id:
            yield table.fit(stretches(column.positions, 6), trend.rows)


def _markers(table: Table) -> tuple[list[str], Floats]:
    """The measurements that differ most between the classes, which a panel would draw on."""
    features, labels = table.comparable, {x.name for x in table.annotations if x.is_category}
    order = np.argsort(-np.abs(table.strength).max(axis=1), kind="stable")[:_MOST_MARKERS]
    best = [at for at in order.tolist() if features.names[at] not in labels]
    return [features.names[at] for at in best], table.ranked(features.values[best])


def _bars(column: Annotation, table: Table, markers: int) -> tuple[float, float, float]:
    """How many markers must move, at what p-value, and the share that they must explain."""
    if column.is_sample_id or not (column.is_category or column.name in table.roles):
        return _MANY, *_SHIFT_OF_NUMBERS
    if column.name in table.roles:
        return _MANY, *_SHIFT
    signs = sum(
        each.is_category and each.place[0] == column.place[0] and not vocabulary.is_trait(each.name)
        for each in table.annotations
        if each.name not in table.roles
    )
    # Signs and symptoms move laboratory values, so in a clinical table most must move.
    is_clinical = signs >= max(3, markers / 10)
    return max(2 * _MANY, markers / 2) if is_clinical else _MANY, *_SHIFT_OF_CATEGORIES


def _shifted(scores: Floats, fit: Fit, classes: Ints, many: float, p: float, share: float) -> int:
    """The markers that move along the column within the classes as they do between them, if so
    many do."""
    from scipy.special import stdtr

    scores, y = scores[:, fit.rows], fit.y
    classes = np.unique(classes[fit.rows], return_inverse=True)[1]
    freedom = len(fit.rows) - classes.max() - 2
    if len(scores) < many or freedom < 5:
        return 0
    within, along = _within(scores, classes, y), _within(fit.expected[None], classes, y)[0]
    if np.abs(along).max() < 1e-9:
        return _shifted_between_nested_levels(within, fit, classes.max() + 1, many)

    def p_values(rows: Floats) -> Floats:
        r = np.clip(correlations(rows, along), -0.999999, 0.999999)
        return stdtr(freedom, -r * np.sqrt(freedom / (1 - r**2)))

    # The difference between the classes is independent of what varies within them.
    contrast = y / (y @ y)
    difference = scores @ contrast
    leading = np.abs(difference) >= np.sort(np.abs(difference))[-PANEL:][0]
    panels = np.array([difference, difference * leading])
    moved = int(np.count_nonzero(p_values(within * np.sign(difference)[:, None]) < 0.025))
    step = fit.expected @ contrast
    explained = panels @ within @ along / (along @ along) * step / (panels @ difference)
    is_clear = (p_values(panels @ within) < p) & (explained > share)
    return moved if moved >= many + 0.025 * len(scores) and is_clear.any() else 0


def _shifted_between_nested_levels(within: Floats, fit: Fit, classes: int, many: float) -> int:
    """Where each level holds one class, markers can only differ among the levels of a class."""
    from scipy.special import fdtrc

    levels = 0 if fit.level is None else fit.level.max() + 1
    between, rest = levels - classes, len(fit.rows) - levels
    if between < 1 or rest < 5:
        return 0
    members = np.eye(levels)[:, fit.level]
    explained = ((within @ members.T) ** 2 / members.sum(axis=1)).sum(axis=1)
    residual = np.maximum((within**2).sum(axis=1) - explained, 1e-9)
    moved = int(np.sum(fdtrc(between, rest, explained / between / residual * rest) < 0.01))
    return moved if moved >= max(many, 0.1 * len(within)) else 0


def _within(scores: Floats, classes: Ints, y: Floats) -> Floats:
    """What the outcome does not explain."""
    both = within_classes(np.vstack([scores, y]), classes)
    rest, trend = both[:-1], both[-1]
    return rest - np.outer(rest @ trend / max(trend @ trend, 1e-9), trend)
