"""Invented follow-up whose true risks are known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

ASKED = {"outcome": "status", "time": "time", "positive": "relapse", "competing": "death"}
BASELINE = 0.4  # each event's hazard


@dataclass(frozen=True)
class Design:
    """m0 and m1 move the event's hazard, and m2 and m3 the competing event's."""

    samples: int = 150
    markers: int = 50
    own: float = 0.5  # the log hazard ratio of each of its markers
    other: float = 0.5
    competes: bool = True
    enters: bool = False  # then only those who are still free of events are seen


@dataclass(frozen=True)
class Cohort:
    frame: pd.DataFrame
    hazards: np.ndarray  # (2, samples)

    def risks(self, horizon):
        """(2, samples) The cumulative incidences."""
        total = self.hazards.sum(axis=0)
        return self.hazards / total * -np.expm1(-total * horizon)


def invented(design, seed, samples=None):
    rng, wanted = np.random.default_rng([28, seed]), samples or design.samples
    count = wanted * (1 + 4 * design.enters)
    x = rng.standard_normal((design.markers, count)).round(3)
    logs = [design.own * (x[0] - x[1]), design.other * (x[2] + x[3])]
    hazards = BASELINE * np.exp(logs) * [[1], [1 if design.competes else 1e-12]]
    entry = rng.uniform(-0.5, 1.5, count).clip(0) * design.enters
    times = np.vstack([entry + rng.uniform(0.2, 4, count), rng.exponential(1 / hazards)])
    frame = pd.DataFrame(x.T).add_prefix("m")
    frame["time"] = times.min(axis=0)
    frame["status"] = np.array(["censored", "relapse", "death"])[times.argmin(axis=0)]
    seen = np.flatnonzero(frame["time"] > entry)[:wanted]
    frame = frame.assign(**{"entry": entry} if design.enters else {}).loc[seen]
    frame.insert(0, "sample", [f"s{seed}-{row}" for row in seen])
    return Cohort(frame.reset_index(drop=True), hazards[:, seen])
