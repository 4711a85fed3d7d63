"""How much the panel changes from resample to resample. A panel lists distinct feature indices."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from panelist.arrays import Floats, Ints
from panelist.validation.intervals import Interval, Z

Panel = Sequence[int] | Ints


@dataclass(frozen=True)
class StandIns:
    feature: int  # a member of the panel
    frequency: float  # the share of resamples that choose it
    substitutes: list[int]  # the most useful first
    correlations: list[float]  # of each substitute with the member
    joint_frequency: float  # the share of resamples that choose the member or a substitute


def frequencies(panels: Sequence[Panel]) -> dict[int, float]:
    """The share of panels that hold each feature ever chosen, the most frequent first."""
    features, chosen = _selection_matrix(panels)
    shares = chosen.sum(axis=0) / len(panels)
    return {int(features[i]): float(shares[i]) for i in np.argsort(-shares, kind="stable")}


def replication(first: Sequence[Panel], second: Sequence[Panel], panel: Panel) -> dict[int, float]:
    """For each member of `panel`: when one half chooses it, how often the other half does too."""
    both = frequencies([np.intersect1d(*pair) for pair in zip(first, second, strict=True)])
    one = frequencies([*first, *second])
    return {int(each): both[each] / one[each] if each in both else 0.0 for each in panel}


def nogueira(panels: Sequence[Panel], features: int) -> Interval | None:
    """Nogueira's index among that many features: 1 for equal panels, about 0 for random ones.

    None where it is undefined: with one panel, or if all are empty or all hold every feature.
    """
    count = len(panels)
    _, chosen = _selection_matrix(panels)
    shares = chosen.sum(axis=0) / count
    sizes = chosen.sum(axis=1) / features
    size = chosen.nnz / (count * features)
    chance = size * (1 - size)
    if count < 2 or chance == 0:
        return None
    index = float(1 - count / (count - 1) * (shares @ (1 - shares)) / features / chance)
    agreement = chosen @ shares / features - sizes * size
    influence = (agreement + index / 2 * (2 * sizes * size - sizes - size + 1)) / chance
    reach = Z * 2 * float(influence.std()) / count**0.5
    return Interval(index, index - reach, min(index + reach, 1.0))


def overlap(panels: Sequence[Panel]) -> Ints:
    """(panels, panels) How many features each pair shares; the diagonal holds the sizes."""
    _, chosen = _selection_matrix(panels)
    return (chosen @ chosen.T).toarray()


def stand_ins(
    panels: Sequence[Panel],
    panel: Panel,
    correlation: Callable[[int, Ints], Floats],
    *,
    least_correlation: float = 0.7,
    most: int = 4,
) -> list[StandIns]:
    """For each member of `panel`, the correlated features that are chosen when it is not.

    Substitutes come from outside the panel. Each in turn is the one that fills most of the
    resamples that still lack the member and its earlier substitutes.
    """
    features, chosen = _selection_matrix(panels)
    outsiders = np.flatnonzero(~np.isin(features, panel))
    found = []
    for member in map(int, panel):
        covered = chosen @ (features == member) > 0
        frequency = float(covered.mean())
        rivals = outsiders[(~covered @ chosen)[outsiders] > 0]
        likeness = correlation(member, features[rivals]) if len(rivals) else np.empty(0)
        alike = np.flatnonzero(np.abs(likeness) >= least_correlation)
        alike = alike[np.argsort(-np.abs(likeness[alike]), kind="stable")]
        fills = chosen[:, rivals[alike]].toarray() > 0
        taken: list[int] = []
        while len(taken) < most and fills[~covered].any():
            best = fills[~covered].sum(axis=0).argmax()
            covered |= fills[:, best]
            taken.append(alike[best])
        substitutes, correlations = features[rivals[taken]].tolist(), likeness[taken].tolist()
        found.append(StandIns(member, frequency, substitutes, correlations, float(covered.mean())))
    return found


def _selection_matrix(panels: Sequence[Panel]) -> tuple[Ints, sparse.csr_array]:
    """The features ever chosen, and a 0/1 matrix (panels, those features)."""
    members = np.concatenate([np.asarray(panel, np.int64) for panel in panels])
    features, column = np.unique(members, return_inverse=True)
    starts = np.cumsum([0, *map(len, panels)])
    ones = np.ones(len(members), np.int64)
    return features, sparse.csr_array((ones, column, starts), shape=(len(panels), len(features)))
