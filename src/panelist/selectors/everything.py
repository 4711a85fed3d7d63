"""No selection: the yardstick for every selector."""

import numpy as np

from panelist.data.training import Training
from panelist.selectors.base import Selection, Selector


class AllFeatures(Selector):
    """Keeps every feature that is not constant."""

    has_stop_rule = True
    size = None

    def select(self, data: Training, depth: int | None, rng: np.random.Generator) -> Selection:
        return Selection(np.arange(data.features), np.zeros(data.features))
