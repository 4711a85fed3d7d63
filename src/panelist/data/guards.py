"""Stops and notes for columns that would pass for a discovery."""

from collections.abc import Sequence

import numpy as np

from panelist.arrays import Bools, Floats, Ints
from panelist.data import names
from panelist.data.cells import Table, chunks
from panelist.data.dataset import Columns
from panelist.data.outcomes import labels_of
from panelist.data.spelling import Kind, meaning
from panelist.data.wording import listing, quoted
from panelist.errors import InputError

# A confounder clearly predicts the outcome if the association is both significant and sizeable.
_P_VALUE = 0.01
_CRAMERS_V = 0.2


def confounders(table: Table) -> list[int]:
    """Columns that are named like a site or a batch, and hold labels rather than measurements."""
    if table.is_matrix:
        return []
    named = [at for at, name in enumerate(table.names) if names.CONFOUNDER.fullmatch(name)]
    return [
        column
        for column in named
        if len(fractions := {t for t in table.texts(column) if meaning(t).kind == Kind.MARKED}) == 0
        or len(fractions) < table.rows / 4
    ]


def check_confounder(table: Table, column: int, rows: Ints, y: Ints) -> None:
    labels = labels_of(table.words.spell(table.cells[column][rows]))
    if _predicts(np.unique(labels, return_inverse=True)[1], y):
        name = quoted(table.names[column])
        raise InputError(
            f"The column {name} of {table.file} clearly predicts the outcome, so markers could "
            "seem to work only because they differ between its values. Say what to do with it:\n"
            f"  --group {name}: test on values of it that training never saw\n"
            f"  --covariate {name}: ask what the markers add to it\n"
            f"  --exclude {name}: ignore it, and accept that markers may stand in for it\n"
            f"  --keep {name}: let it compete as a feature"
        )


def _predicts(level: Ints, y: Ints) -> bool:
    from scipy.special import chdtrc

    sizes, positives, share = np.bincount(level), np.bincount(level, y), y.mean()
    freedom = len(sizes) - 1
    chi_square = ((positives - sizes * share) ** 2 / sizes).sum() / (share * (1 - share))
    if freedom == 1 and np.isclose(chi_square, len(y)):
        return True
    # Many small levels fit any outcome, so what chance alone gives is taken off.
    sizeable = (chi_square - freedom) / len(y) >= _CRAMERS_V**2
    return bool(freedom and sizeable and chdtrc(freedom, chi_square) < _P_VALUE)


def check_copies_of_outcome(
    features: Columns, y: Ints, labels: Sequence[str], may_stop: Bools, file: str
) -> list[str]:
    """Stop at columns that restate the outcome; give notes on others that separate the classes."""
    separating, copies = [], []
    for part in chunks(*features.values.shape):
        low, high = _ranges(features.values[part], y)
        apart = (high[0] < low[1]) | (high[1] < low[0])
        apart &= 2 * np.isnan(features.values[part]).sum(axis=1) <= len(y)
        separating += (part.start + np.flatnonzero(apart)).tolist()
        copies += (part.start + np.flatnonzero(apart & (low == high).all(axis=0))).tolist()
    label_codes = np.unique(labels, return_inverse=True)[1]
    for column, levels in features.levels.items():
        if len(levels) > 2 and column not in features.genotypes:
            present = ~np.isnan(features.values[column])
            codes = features.values[column][present].tolist()
            if 2 * len(codes) < len(y) or len(set(zip(codes, y[present], strict=True))) > len(
                levels
            ):
                continue
            separating.append(column)
            pairs = set(zip(codes, label_codes[present], strict=True))
            if len(pairs) == len(levels) == len(set(label_codes[present])):
                copies.append(column)
    if stopping := [features.names[column] for column in copies if may_stop[column]]:
        raise InputError(
            f"In {file}, the values of {listing(stopping)} map one to one onto the outcome. If "
            f"that is the outcome under another name, give --exclude {quoted(stopping[0])}; if it "
            f"is a real marker, give --keep {quoted(stopping[0])}."
        )
    if not separating:
        return []
    perfect = [features.names[column] for column in sorted(set(separating))]
    return [
        f"Features that alone separate the classes perfectly ({len(perfect):,}): "
        f"{listing(perfect)}. Check that none was derived from the outcome."
    ]


def _ranges(values: Floats, y: Ints) -> tuple[Floats, Floats]:
    """The least and the greatest value (classes, columns), ignoring gaps."""
    by_class = [values[:, y == code] for code in (0, 1)]
    return (
        np.array([np.fmin.reduce(block, axis=1) for block in by_class]),
        np.array([np.fmax.reduce(block, axis=1) for block in by_class]),
    )
