"""The constraints that methods declare on their parameters, and the check of them."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator


@dataclass(frozen=True)
class Constraint:
    wanted: str  # completes "... must be"
    accepts: Callable[[Any], Any]

    def check(self, name: str, value: Any) -> None:
        if not self.accepts(value):
            raise ValueError(f"{name} must be {self.wanted}, not {value!r}.")

    def or_none(self) -> "Constraint":
        return Constraint(self.wanted, lambda value: value is None or self.accepts(value))


def _number(wanted: str, accepts: Callable[[Any], bool], among: type = Real) -> Constraint:
    return Constraint(wanted, lambda n: isinstance(n, among) and type(n) is not bool and accepts(n))


def at_least(least: int) -> Constraint:
    return _number(f"a whole number, at least {least}", lambda n: least <= n < 2**31, Integral)


def one_of(*words: str) -> Constraint:
    return Constraint(" or ".join(map(repr, words)), lambda w: isinstance(w, str) and w in words)


COUNT = at_least(1)
SHARE = _number("a number from 0 to 1", lambda n: 0 <= n <= 1)
POSITIVE = _number("a positive number", lambda n: 0 < n < np.inf)
NOT_NEGATIVE = _number("a number of at least 0", lambda n: n >= 0)
FINITE_NOT_NEGATIVE = _number("a finite number of at least 0", lambda n: 0 <= n < np.inf)
FLAG = Constraint("true or false", lambda value: isinstance(value, bool | np.bool_))
THREADS = _number("a whole number other than 0", lambda n: n != 0, Integral).or_none()
COSTS = Constraint(
    "a number of at least 0 for each column",
    lambda costs: np.ndim(costs) == 1 and all(map(FINITE_NOT_NEGATIVE.accepts, costs)),
).or_none()
SEED = Constraint(
    "a whole number from 0 to 2**32 - 1, or a RandomState",
    lambda seed: (
        isinstance(seed, np.random.RandomState)
        or (isinstance(seed, Integral) and 0 <= int(seed) < 2**32)
    ),
).or_none()


class Constrained(BaseEstimator):
    """An estimator whose `constraints` add to those of its base classes.

    Any type of number passes, so a method gives a kernel `int(value)` or `float(value)`.
    """

    constraints: ClassVar[dict[str, Constraint]] = {"random_state": SEED}

    def check_parameters(self) -> None:
        """Raise a ValueError that names the first parameter with a bad value, nested ones too."""
        constraints: dict[str, Constraint] = {}
        for base in reversed(type(self).__mro__):
            constraints |= vars(base).get("constraints", {})
        for name, value in vars(self).items():
            if name in constraints:
                constraints[name].check(name, value)
            if isinstance(value, Constrained):
                value.check_parameters()
