"""The mean over the classes of each one's AUC against the rest."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from panelist.arrays import Bools, Floats, Ints
from panelist.kinds.binary.metric import AUC
from panelist.outcomes.auc import Concordance
from panelist.outcomes.base import Tally


@dataclass(frozen=True, eq=False)
class MacroAUC(Concordance):
    """Each class is judged by its log odds, in the resamples that hold it out."""

    name = "macro AUC"
    y: Ints
    groups: Ints

    @cached_property
    def _against_rest(self) -> dict[int, AUC]:
        codes = np.unique(self.y).tolist()
        return {code: AUC((self.y == code).astype(np.int64), self.groups) for code in codes}

    def value(self, scores: Floats, rows: Ints) -> float:
        codes = np.unique(self.y[rows]).tolist()
        if len(codes) < 2:
            return self.chance
        odds = log_odds(scores)
        return float(np.mean([self._against_rest[k].value(odds[:, k], rows) for k in codes]))

    def tally(self, scores: Floats, row: Ints, resample: Ints) -> Tally:
        number, odds = np.unique(resample, return_inverse=True)[1], log_odds(scores)
        values, influence = [], np.zeros((len(scores), self.groups.max() + 1))
        for code, metric in self._against_rest.items():
            is_scored = holds_both(metric.y[row], number)
            if not is_scored.any():
                continue
            kept = is_scored[number]
            tally = metric.tally(odds[:, kept, code], row[kept], number[kept])
            values.append(np.repeat(tally.values.mean(axis=1)[:, None], len(is_scored), axis=1))
            values[-1][:, is_scored] = tally.values
            influence[:, : tally.influence.shape[1]] += tally.influence
        if not values:
            raise ValueError("No resample holds out two classes.")
        return Tally(np.mean(values, axis=0), influence / len(values))

    @cached_property
    def units(self) -> int:
        return min(each.units for each in self._against_rest.values())

    @cached_property
    def design_effect(self) -> float:
        metrics = self._against_rest.values()
        variances = [each.typical_variance(self.chance) for each in metrics]
        return float(np.average([each.design_effect for each in metrics], weights=variances))

    def typical_variance(self, value: float) -> float:
        """K classes give K − 1 independent AUCs, as two classes give one."""
        count = len(self._against_rest)
        total = sum(each.typical_variance(value) for each in self._against_rest.values())
        return total / (count * (count - 1))


def log_odds(scores: Floats) -> Floats:
    """Of each class on the last axis. They rank rows as the softmax does, but never round to 1."""
    others = np.full(scores.shape, -np.inf)
    others[..., 1:] = np.logaddexp.accumulate(scores[..., :-1], axis=-1)
    later = np.logaddexp.accumulate(scores[..., :0:-1], axis=-1)[..., ::-1]
    others[..., :-1] = np.logaddexp(others[..., :-1], later)
    return scores - others


def holds_both(y: Ints, resample: Ints) -> Bools:
    """For each resample, whether its predictions have both a 0 and a 1 in `y`."""
    positives = np.bincount(resample, y)
    return (positives > 0) & (positives < np.bincount(resample))
