"""Leave-one-out error as Bobrowski et al. count it, among training rows that chose the panel."""

import numpy as np

from panelist.arrays import Bools
from panelist.data.preparation.training import Training
from panelist.kinds.binary.methods import Classifier

# Every size up to here is tried on all rows, and a coarser grid otherwise.
EVERY_SIZE_UP_TO = 100


def size_grid(features: int, fine: bool) -> list[int]:
    """The sizes among which leave-one-out error chooses; always up to all the features."""
    if fine:
        coarse = np.geomspace(EVERY_SIZE_UP_TO, 10**7, 122)
        sizes = [*range(1, EVERY_SIZE_UP_TO), *np.round(coarse).astype(int).tolist()]
    else:
        sizes = [2**power for power in range(24)]
    return [*(size for size in sizes if size < features), features]


def leave_one_out_errors(classifier: Classifier, data: Training, rng: np.random.Generator) -> Bools:
    """For each row, whether a classifier fitted without its group gets it wrong.

    The rows were imputed and scaled once, for the selection.
    """
    if not data.terms:
        return data.y == 1
    margins = classifier.leave_one_out(data, rng)
    for group in np.flatnonzero(np.bincount(data.groups) > 1):
        members = data.groups == group
        others = data.reweighted(data.weights * ~members)
        if data.outcome.can_fit(others.weights):
            rule = classifier.train(others, rng)
            margins[members] = rule.score(data.columns.compress(members, 1)) - rule.neutral
    return (margins > 0) != data.y
