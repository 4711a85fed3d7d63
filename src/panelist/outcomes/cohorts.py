"""Any kind's metric, with samples compared only within their cohort."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.errors import InputError
from panelist.outcomes.base import Metric, Outcome, Tally


def metric_of(outcome: Outcome, groups: Ints) -> Metric:
    """The measure by which a study is judged."""
    return outcome.metric(groups) if outcome.cohorts is None else WithinCohorts(outcome, groups)


@dataclass(frozen=True, eq=False)
class _Stratum:
    """One cohort in which the outcome varies."""

    outcome: Outcome
    metric: Metric
    groups: Ints  # the study's code of each of its own groups
    place: Ints  # of each of the study's samples among its own; -1 for the others
    share: float  # the precision of its figure
    whole: float  # the weight of all its rows in its own metric


class WithinCohorts(Metric):
    """The mean of the cohorts' own figures, each weighted by what it can show."""

    def __init__(self, outcome: Outcome, groups: Ints) -> None:
        self._outcome, self._groups, self._kind = outcome, groups, outcome.metric(groups)
        for constant in ("name", "chance", "useful", "least", "most"):
            setattr(self, constant, getattr(self._kind, constant))

    @cached_property
    def _strata(self) -> list[_Stratum]:
        strata, cohorts = [], self._outcome.cohort_codes
        for members in (cohorts == code for code in np.unique(cohorts)):
            if (outcome := self._outcome.take(members)).varies:
                groups, own = np.unique(self._groups[members], return_inverse=True)
                metric = outcome.metric(own).apart_from_level()
                place = np.where(members, members.cumsum() - 1, -1)
                precision = 1 / metric.typical_variance(metric.chance)
                whole = metric.weight(np.arange(len(own)))
                strata.append(_Stratum(outcome, metric, groups, place, precision, whole))
        return strata

    def _cells(self, rows: Ints) -> Iterator[tuple[_Stratum, Ints]]:
        """Each cohort that can be judged in these held-out rows, and its places among them."""
        for each in self._strata:
            at = np.flatnonzero(each.place[rows] >= 0)
            if len(at) > 1 and each.outcome.take(each.place[rows[at]]).varies:
                yield each, at

    def _comparisons(self, rows: Ints) -> Iterator[tuple[_Stratum, Ints, float]]:
        """The same, with the say of each."""
        for each, at in self._cells(rows):
            yield each, at, each.share * each.metric.weight(each.place[rows[at]]) / each.whole

    def value(self, scores: Floats, rows: Ints) -> float:
        found = [
            (each.metric.value(scores[at], each.place[rows[at]]), say)
            for each, at, say in self._comparisons(rows)
        ]
        values, says = np.reshape(found, (-1, 2)).T
        return float(values @ says / says.sum()) if found else self.chance

    def weight(self, rows: Ints) -> float:
        return sum(say for _, _, say in self._comparisons(rows))

    def tally(self, scores: Floats, row: Ints, resample: Ints) -> Tally:
        starts = np.unique(resample, return_index=True)[1]
        cells: dict[_Stratum, list[tuple[int, Ints]]] = {}
        for number, (start, rows) in enumerate(zip(starts, np.split(row, starts[1:]), strict=True)):
            for each, at in self._cells(rows):
                cells.setdefault(each, []).append((number, start + at))
        if not cells:
            raise InputError(
                "No two samples of one cohort that differ in outcome are held out together, so "
                "nothing can be compared. Give fewer --folds, or a --cohort with larger levels."
            )
        sums, weights = np.zeros((len(scores), len(starts))), np.zeros(len(starts))
        influence = np.zeros((len(scores), self._groups.max() + 1))
        for each, own in cells.items():
            numbers, places = map(list, zip(*own, strict=True))
            at = np.concatenate(places)
            tally = each.metric.tally(scores[:, at], each.place[row[at]], resample[at])
            says = np.ones(len(numbers)) if tally.weights is None else tally.weights
            says = says * each.share / each.whole
            sums[:, numbers] += tally.values * says
            weights[numbers] += says
            influence[:, each.groups[: tally.influence.shape[1]]] += says.sum() * tally.influence
        values = np.divide(sums, weights, out=np.full(sums.shape, self.chance), where=weights > 0)
        return Tally(values, influence / weights.sum(), weights)

    @cached_property
    def units(self) -> int:
        return min(sum(each.metric.units for each in self._strata), self._kind.units)

    @property
    def subjects(self) -> int:
        return min(sum(each.metric.subjects for each in self._strata), self._kind.subjects)

    @cached_property
    def design_effect(self) -> float:
        return self._mean(lambda each: each.metric.design_effect)

    def typical_variance(self, value: float) -> float:
        total = sum(each.share for each in self._strata)
        return self._mean(lambda each: each.share * each.metric.typical_variance(value)) / total

    def _mean(self, of: Callable[[_Stratum], float]) -> float:
        strata = self._strata
        return sum(each.share * of(each) for each in strata) / sum(each.share for each in strata)

    def mixing(self, value: float) -> float:
        return self._kind.mixing(value)

    def above_chance(self, value: float) -> float:
        return self._kind.above_chance(value)

    def sharpened(self, value: float, blur: float) -> float:
        return self._kind.sharpened(value, blur)
