"""A few large clusters that no column names: animals, batches or populations, or else subtypes."""

from collections.abc import Iterator

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.data.meaning.account import Proposal, Topic
from panelist.data.meaning.annotations import Use
from panelist.data.meaning.similarity import MOST_CLUSTERED
from panelist.data.meaning.table import Table
from panelist.data.meaning.trial import correlations, fitted, within_classes

_FEWEST_FEATURES = 20
_MOST_CLUSTERS = 24
_FEWEST_VARIANTS = 50
_LINKED = 0.1  # the squared correlation of neighbouring variants within one locus


def clusters(table: Table) -> Iterator[Proposal]:
    features, count = table.scores.shape
    if features < _FEWEST_FEATURES or count < 28:
        return
    points = _above_the_noise(table.components, features)
    if not points.shape[1]:
        return
    if _shows_ancestry(table, points[:, -1]):
        halves = (points[:, -1] > _midpoint(points[:, -1])).astype(np.int64)
        evidence = (
            "the genotypes divide the samples across many unlinked variants, as ancestry does"
        )
        if not _is_covariate(table, points[:, -1]):
            yield Proposal(Topic.CLUSTERS, "populations", evidence, stake=halves)
        return
    if points.shape[1] < 3 or count > MOST_CLUSTERED:
        return
    # A real signal is one shift between the classes. True clusters stay apart without it.
    cluster, rest = _best_cut(points), within_classes(points.T, table.classes[1]).T
    is_pure = table.fit(cluster).predicts(1e-3, 0.4) and _divide_the_classes(cluster, table)
    if is_pure and _silhouette(_distances(rest), cluster) > _by_chance(rest):
        evidence = f"the samples fall into {cluster.max() + 1} clear clusters that no column names"
        reading = "animals, people or batches that each gave many samples"
        yield Proposal(Topic.CLUSTERS, reading, evidence, stake=cluster)


def _above_the_noise(components: Floats, features: int) -> Floats:
    """The axes beyond Marchenko and Pastur's edge, which independent columns do not reach."""
    variances, count = np.vecdot(components.T, components.T), len(components)
    above = np.zeros(len(variances), bool)
    for _ in range(2):
        noise = variances[~above].sum() / (1 - above.sum() / len(above))
        above = variances > noise * (1 / np.sqrt(count) + 1 / np.sqrt(features)) ** 2
    return components[:, above][:, -_MOST_CLUSTERS:]


def _by_chance(points: Floats) -> float:
    """A silhouette that two classes' clouds of so many dimensions do not reach."""
    variances = np.linalg.eigvalsh(points.T @ points)
    return float(0.42 * np.sqrt(variances @ variances) / variances.sum())


def _best_cut(points: Floats) -> Ints:
    """Of Ward's tree."""
    from scipy.cluster.hierarchy import fcluster, linkage

    tree, distances = linkage(points, "ward"), _distances(points)
    most = max(4, min(2 * points.shape[1], _MOST_CLUSTERS, len(points) // 7))
    cuts = (_settled(points, fcluster(tree, k, "maxclust") - 1) for k in range(4, most + 1))
    return max(cuts, key=lambda cluster: _silhouette(distances, cluster))


def _distances(points: Floats) -> Floats:
    squares = np.vecdot(points, points)
    return np.sqrt(np.maximum(squares + squares[:, None] - 2 * points @ points.T, 0))


def _silhouette(distances: Floats, cluster: Ints) -> float:
    sizes, rows = np.bincount(cluster), np.arange(len(cluster))
    means = distances @ np.eye(len(sizes))[cluster] / sizes
    own = means[rows, cluster] * sizes[cluster] / np.maximum(sizes[cluster] - 1, 1)
    means[rows, cluster] = np.inf
    widths = 1 - np.minimum(own / np.maximum(means.min(axis=1), 1e-9), 2)
    return float(np.mean(widths * (sizes[cluster] > 1)))


def _settled(points: Floats, cluster: Ints) -> Ints:
    """With each sample moved to the nearest centre."""
    members = np.eye(cluster.max() + 1)[cluster].T
    centres = members @ points / members.sum(axis=1, keepdims=True)
    nearest = (np.vecdot(centres, centres) - 2 * points @ centres.T).argmin(axis=1)
    return np.unique(nearest, return_inverse=True)[1]


def _divide_the_classes(cluster: Ints, table: Table) -> bool:
    """Whether every class leads several clusters. A class that is one cluster has a signal."""
    groups = table.groups.max() + 1
    if groups < 0.35 * len(cluster) or 2 * table.ties.joined(cluster).max() + 2 >= groups:
        return False  # the groups hold them already
    strata = table.target.outcome.arrays.get("y", table.classes[1])
    counts = np.zeros((cluster.max() + 1, strata.max() + 1))
    np.add.at(counts, (cluster, strata), 1)
    shares = counts / counts.sum(axis=0)
    led = np.bincount(shares.argmax(axis=1), minlength=counts.shape[1])
    return bool(led.min() >= 2 and shares.max() < 0.75)


def _shows_ancestry(table: Table, axis: Floats) -> bool:
    features, order = table.features, np.argsort(table.sampled)
    some = np.nan_to_num(features.values[table.sampled[order]])
    is_dosage = ((some == 0) | (some == 1) | (some == 2)).all(axis=1) & (some == 2).any(axis=1)
    scores = table.scores[order[is_dosage]]
    if len(scores) < max(_FEWEST_VARIANTS, len(order) / 2):
        return False
    moves = np.abs(correlations(scores, axis)) * np.sqrt(len(axis)) > 2.5
    rest = scores[moves] - np.outer(scores[moves] @ axis / (axis @ axis), axis)
    rest /= np.maximum(np.linalg.norm(rest, axis=1, keepdims=True), 1e-9)
    is_widespread = moves.sum() > max(10, 0.1 * len(scores))
    return bool(is_widespread and np.mean(np.vecdot(rest[1:], rest[:-1]) ** 2) < _LINKED)


def _midpoint(axis: Floats) -> float:
    """Between the means of two populations, however unequal their sizes."""
    middle = 0.0
    for _ in range(10):
        middle = (axis[axis > middle].mean() + axis[axis <= middle].mean()) / 2
    return middle


def _is_covariate(table: Table, axis: Floats) -> bool:
    """Whether the user has named the populations, or given their principal components."""
    rows, given = np.arange(len(axis)), (Use.COVARIATE, Use.GROUP)
    columns = (each for each in table.annotations if each.use in given)
    return any(fitted(each.stake, axis[None], rows).effect > 0.7 for each in columns)
