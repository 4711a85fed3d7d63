"""A small part of benchmarks.verdict.other_kinds. Bounds are its targets ± two errors."""

import pandas as pd
import pytest

from benchmarks.verdict import other_scenarios as scenarios
from benchmarks.verdict import other_scoring as scoring

RUNS = 40


def two_errors(share):
    return 2 * (share * (1 - share) / RUNS) ** 0.5


@pytest.mark.parametrize(
    "name",
    [
        "values: noise, 50",
        "values: strong, 150, skewed",
        "times: noise, 120, heavy censoring",
        "times: 150, heavy censoring",
        "classes: noise, 100, a rare class",
        "classes: 120, four, a rare one",
    ],
)
def test_the_verdict_covers_and_tells_signal_from_noise(name):
    (scenario,) = (each for each in scenarios.tuning_scenarios() if each.name == name)
    runs = (scoring.judge(scenario, scoring.simulate(scenario, at), at) for at in range(RUNS))
    found = pd.DataFrame([record for run in runs for record in run]).mean()
    assert found.covered >= 0.92 - two_errors(0.92)
    if scenario.is_noise:
        assert found.signal <= 0.04 + two_errors(0.04)
    else:
        assert found.signal > 0.5
        assert found.estimate == pytest.approx(found.truth, abs=0.04)
