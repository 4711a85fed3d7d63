"""The permutation p-value, with Besag and Clifford's early stop."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class PermutationTest:
    p_value: float
    permutations: int  # how many were used
    as_good: int  # how many of them did at least as well as the real outcomes


def permutation_test(
    observed: float, shuffled: Iterable[float], enough: int = 10
) -> PermutationTest:
    """Read statistics of shuffled outcomes until they end or `enough` reach the observed one.

    Pass a generator, so that stopping saves the work. Its order must not depend on the values.
    """
    permutations = as_good = 0
    for permutations, statistic in enumerate(shuffled, start=1):
        as_good += bool(statistic >= observed - 1e-12)
        if as_good == enough:
            return PermutationTest(as_good / permutations, permutations, as_good)
    return PermutationTest((as_good + 1) / (permutations + 1), permutations, as_good)
