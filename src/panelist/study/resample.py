"""One set of training rows, and what is wanted of the fits to it."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np

from panelist.arrays import Ints
from panelist.outcomes.base import Aim, Outcome

# A random stream for each purpose, so that none depends on what else was computed.
Streams = Callable[..., np.random.Generator]


@dataclass(frozen=True, eq=False)
class Resample:
    name: str  # with the seed, decides every random draw of its tasks
    outcome: Outcome
    weights: Ints  # 0 for a held-out row
    # Which rows' scores to keep: those, or all; or only the metric's value, or the panel.
    keeps: Literal["held-out", "all", "value", "panel"] = "held-out"
    sizes: tuple[int, ...] = ()  # the only ones to fit
    is_final: bool = False  # all rows, with their real outcomes
    is_inner: bool = False  # of a calibration, whose selectors run without the vote
    leave_one_out: bool = False
    aim: Aim = field(default_factory=Aim)  # what the study asks of its predictions
    covariate_rows: Ints | None = None  # whose covariates each sample takes, in a permutation
    samples: Ints | None = None  # its rows, if they are not all of the study's

    @cached_property
    def scored_rows(self) -> Ints:
        return np.flatnonzero((self.weights == 0) | (self.keeps == "all"))

    def streams(self, seed: int, block: str) -> Streams:
        def stream(*purpose: Any) -> np.random.Generator:
            identity = hashlib.sha256(repr((seed, self.name, block, purpose)).encode())
            return np.random.default_rng(int.from_bytes(identity.digest()[:16]))

        return stream
