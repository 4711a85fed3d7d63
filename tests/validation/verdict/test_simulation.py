"""A small part of benchmarks.verdict.two_classes. Bounds are its targets ± two errors."""

import pytest

from benchmarks.verdict import scoring
from benchmarks.verdict.scenarios import tuning_scenarios


@pytest.fixture
def simulated():
    scenarios = {each.name: each for each in tuning_scenarios(None)}

    def summary(name, count):
        runs = (scoring.simulate(scenarios[name], index) for index in range(count))
        found = scoring.summarise([row for run in runs for row in scoring.judge(run, seed=0)])
        assert (found["covered"] >= 0.9 - two_errors(0.9, count)).all()
        return found

    return summary


def two_errors(share, count):
    return 2 * (share * (1 - share) / count) ** 0.5


@pytest.mark.parametrize(
    ("name", "count"), [("noise, 50, 10 folds once", 200), ("identity, 120, uneven repeats", 50)]
)
def test_the_winners_curse_is_undone(simulated, name, count):
    found = simulated(name, count)
    assert (found["uncorrected"] > 0.6).all()
    assert (abs(found["estimate"] - 0.5) <= 0.02 + 2 * found["estimate_error"]).all()
    assert (found["signal"] <= 0.05 + two_errors(0.05, count)).all()


def test_a_useful_panel_is_found_with_a_narrow_interval(simulated):
    found = simulated("0.85, 100, 1:4, fading", 60)
    assert found["truth"].to_numpy() == pytest.approx(0.85, abs=0.02)
    assert (found["signal"] >= 0.85 - two_errors(0.85, 60)).all()
    assert (found["width_ratio"] <= 1.5).all()


def test_copies_of_a_covariate_add_nothing(simulated):
    found = simulated("copies of a covariate, 200, 1:4", 30)
    assert (found["gain"] < 0.01).all()
    assert (found["signal"] <= 0.05).all()
