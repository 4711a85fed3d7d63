"""Competing events, as the methods take them: a model meets each as a survival outcome."""

import numpy as np

from panelist.arrays import Ints
from panelist.kinds.survival.methods import SurvivalMethods
from panelist.kinds.survival.outcome import Survival
from panelist.models.rules import SeparateLines


class CompetingMethods(SurvivalMethods):
    words = "competing events"

    def constant_rule(self, outcome: Survival, weights: Ints) -> SeparateLines:
        return SeparateLines(np.empty((2, 0)), np.zeros(2))


KIND = CompetingMethods()
