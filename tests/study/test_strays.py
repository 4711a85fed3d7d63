"""No verdict rests on a few rows, and no prediction runs away with a stray value."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from cohorts import cohort, study
from kind_cohorts import cohort_of, study_of

import panelist
from panelist.data.preparation.strays import limit
from panelist.errors import Stop
from panelist.kinds.continuous.outcome import Continuous
from panelist.outcomes.base import Tolerance


def noise(rows=100, seed=0):
    values = np.random.default_rng(seed).standard_normal((rows, 21))
    return pd.DataFrame(values, columns=[*(f"g{at}" for at in range(20)), "level"])


def concentrations(kind):
    frame = cohort(shift=1.0) if kind == "binary" else cohort_of(kind, effect=0.7)
    frame[frame.filter(regex=r"^m\d").columns] += 6
    return frame


def run(kind, frame, **options):
    if kind == "binary":
        return study(frame, **{"selector": "stagewise", "jobs": 1} | options)
    return study_of(kind, frame, **options)


@cache
def clean(kind):
    return run(kind, concentrations(kind))


@pytest.mark.parametrize("selector", ["stagewise", "rf", "lasso"])
@pytest.mark.parametrize(("rows", "height", "marker"), [(2, 40, 12), (4, -15, 3.5), (3, 9, 12)])
def test_a_few_extreme_outcomes_make_no_panel(selector, rows, height, marker):
    frame = noise()
    frame.loc[: rows - 1, ["level", "g7"]] = np.outer(1 + np.arange(rows) / 99, [height, marker])
    result = study_of("continuous", frame, selector=selector)
    assert result.verdict["finding"] == "inconclusive"
    assert result.verdict["performance"]["low"] < 0
    assert any(f"others: {height} in " in each for each in result.document["cautions"])


def test_one_extreme_subject_makes_no_panel():
    frame = noise(30)
    frame.loc[:1, ["level", "g7"]] = [[40, 12], [39, 11]]
    visits = frame.loc[frame.index.repeat(4)].reset_index(names="patient")
    visits.iloc[:, 1:] += 0.3 * noise(120, seed=1).to_numpy()
    result = study_of("continuous", visits, group="patient", selector="rf")
    assert result.verdict["finding"] == "inconclusive"


def test_a_mistyped_outcome_rules_nothing_out():
    frame = cohort_of("continuous", 400)
    frame.loc[5, "level"] *= 100
    result = study_of("continuous", frame)
    assert result.verdict["finding"] == "inconclusive"
    assert result.document["learning"] is None
    assert "extreme outcomes" in result._repr_html_() and "s0-0005" in result._repr_html_()


@pytest.mark.parametrize("kind", ["binary", "classes", "continuous", "survival"])
@pytest.mark.parametrize("factor", [10, 1e9, -1e9])
def test_a_stray_cell_is_named_and_changes_little(kind, factor):
    frame = concentrations(kind)
    frame.loc[3, "m0"] *= factor
    result, expected = run(kind, frame), clean(kind).verdict
    assert result.verdict["performance"] == pytest.approx(expected["performance"], abs=0.08)
    assert "m0" in result.panel
    assert result.table("associations").set_index("feature").p["m0"] < 0.01
    named = f"'m0' is {frame.m0[3]:.6g} in {frame['sample'][3]!r}"
    assert any(named in each for each in result.document["cautions"])
    assert not any("Stray" in each for each in clean(kind).document["cautions"])


def test_a_stray_outside_the_panel_is_a_note():
    frame = concentrations("continuous")
    frame.loc[3, "m6"] = 9999
    result = run("continuous", frame, size=2)
    assert any("'m6' is 9999" in each for each in result.data["notes"])


@pytest.mark.parametrize("classifier", ["stagewise", "ridge"])
def test_a_prediction_stops_at_the_limit_that_the_equation_gives(classifier):
    frame = concentrations("continuous")
    result = run("continuous", frame, classifier=classifier, size=2)
    most = result.table("equation").set_index("term").loc["m0", "most"]
    assert frame.m0.max() < most < frame.m0.max() + 0.2 * np.ptp(frame.m0)
    model = result.finished.saved_models.pick(None)
    values = np.array([[most - 1, most, 60, 1e9] if n == "m0" else [6.0] * 4 for n in result.panel])
    below, *beyond = model.scorer.score(values)
    assert below < min(beyond) == max(beyond) < frame.level.max() + 20


def test_the_papers_procedures_keep_their_values():
    frame = concentrations("binary")
    frame.loc[3, "m0"] = 1e9
    result = study(frame, protocol="bootstrap", resamples=3)
    assert result.finished.saved_models.by_name["auc+logistic"].scorer.preparation.limits is None


def test_limits_spare_rare_carriers_and_ordinary_tails():
    rng = np.random.default_rng(0)
    rare = np.r_[np.zeros(97), 1, 2, 50]
    columns = np.vstack([rare, np.full(100, np.nan), rng.lognormal(size=(200, 100))])
    assert limits_of(columns, Tolerance()) is None
    columns[2:, :3] = 1e4
    assert (limits_of(columns, Tolerance())[2:, 1] < 100).all()
    assert columns[2:].max() < 100


def limits_of(columns, tolerance):
    return limit(columns, np.ones(columns.shape[1]), np.zeros(len(columns), np.int64), tolerance)


def limits_by_sorting(column, tolerance):
    rising, ends = np.sort(column[np.isfinite(column)]), []
    if not len(rising):
        return -np.inf, np.inf
    few = min(max(len(column) // 8, 1), 5, (len(rising) - 1) // 2) * (len(rising) >= 8)
    for inward in (rising, rising[::-1]):
        rest = np.abs(inward - inward[-1 - few])
        apart = [n for n in range(1, few + 1) if rest[n - 1] - rest[n] > tolerance.gap * rest[n]]
        ends.append(inward[max(apart, default=0) if rest[few] else 0])
    low, high = ends
    if low == high or (tolerance.extrapolates and (low, high) == (rising[0], rising[-1])):
        return -np.inf, np.inf
    return low - 0.15 * (high - low), high + 0.15 * (high - low)


@pytest.mark.parametrize("tolerance", [Tolerance(), Continuous.tolerance])
@pytest.mark.parametrize("rows", [3, 9, 17, 50, 333])
def test_limits_are_those_that_sorting_gives_with_strays_at_either_end_or_both(rows, tolerance):
    rng = np.random.default_rng(rows)
    columns = rng.standard_normal((600, rows))
    columns[::3] = columns[::3].round()
    for column in columns:
        strays = rng.choice([-1e3, -30, 12, 30, 1e3, np.nan, np.inf, -np.inf], rng.integers(8))
        column[rng.integers(rows, size=len(strays))] = strays
    expected = np.array([limits_by_sorting(each, tolerance) for each in columns])
    kept = np.where(np.isinf(columns), columns, columns.clip(expected[:, :1], expected[:, 1:]))
    found = limits_of(columns, tolerance)
    np.testing.assert_allclose([[-np.inf, np.inf]] * 600 if found is None else found, expected)
    np.testing.assert_allclose(columns, kept)


def viral_loads(seed=0):
    frame = cohort_of("continuous", 120, seed=seed)
    frame["level"] = (10 ** (frame["level"] / 12)).round()
    frame.loc[frame["level"].idxmin(), "level"] = 0
    return frame


def test_a_skewed_outcome_is_a_question_whose_answers_run():
    with pytest.raises(Stop) as stop:
        study_of("continuous", viral_loads())
    log, plain = (study_of("continuous", viral_loads(), **c.options) for c in stop.value.choices)
    assert log.verdict["finding"] == "usable" and log.verdict["performance"]["estimate"] > 0.65
    assert plain.verdict["finding"] == "inconclusive"
    assert log.data["range"] == plain.data["range"]
    assert "logarithm" in log._repr_html_()


def test_a_logged_outcome_is_predicted_in_its_units_and_judged_in_logarithms(tmp_path):
    frame, new = viral_loads(), viral_loads(seed=1)
    study_of("continuous", frame, outcome_scale="log", out=tmp_path)
    result = panelist.load(tmp_path)
    prediction = result.predict(new, outcome="level")
    table, floor = prediction.table, frame.level[frame.level > 0].min() / 2
    truth = np.log10(new.level.where(new.level > 0, floor))
    r_squared = 1 - np.mean((truth - np.log10(table.predicted)) ** 2) / truth.var(ddof=0)
    assert prediction.validation["performance"]["estimate"] == pytest.approx(r_squared)
    assert r_squared > 0.65 and new.level.between(table.low, table.high).mean() > 0.85
    assert result.model.predict(new) == pytest.approx(table.predicted.to_numpy())
    assert table.outcome.tolist() == new.level.tolist()
    example = result.table("example").set_index("term")["value"].dropna()
    by_hand = float(result.table("risk")["example"][1])
    assert result.predict(example.to_frame().T).table.predicted[0] == pytest.approx(by_hand, 1e-4)


def test_ordinary_outcomes_raise_no_question():
    rng = np.random.default_rng(0)
    draws = (rng.normal(50, 10, 80), rng.lognormal(3, 0.3, 80), rng.poisson(4, 80), rng.random(80))
    assert not any(Continuous(each).needs_logarithm for each in draws)
    assert not Continuous(np.r_[draws[0], 5000]).needs_logarithm


@pytest.mark.parametrize("kind", ["continuous", "survival"])
def test_a_logarithm_that_cannot_be_taken_is_refused(kind):
    with pytest.raises(panelist.InputError, match="--outcome-scale"):
        study_of(kind, noise() if kind == "continuous" else None, outcome_scale="log")
