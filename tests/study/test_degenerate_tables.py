"""However degenerate a table is, it gives a result or an error that names the cause."""

import numpy as np
import pytest
from cohorts import cohort, study
from hypothesis import given, settings
from hypothesis import strategies as st
from kind_cohorts import OUTCOMES, cohort_of, study_of

import panelist

KINDS = {"binary": {"outcome": "status"}} | OUTCOMES
EXAMPLES = 8
NUMBERS = [0.0, -1.0, 1e9, 1e45, 1e110, 1e300, -1e300, 1e-45, 1e-100, 1e-300, np.inf, np.nan]
ROWS = {
    "one": slice(1),
    "two": slice(2),
    "half": slice(None, None, 2),
    "most": slice(2, None),
    "all": slice(None),
}
HARMS = st.one_of(
    st.tuples(st.sampled_from(["set", "multiply", "add"]), st.sampled_from(NUMBERS)),
    st.tuples(st.sampled_from(["repeat", "sort", "round", "events last"]), st.none()),
)
DAMAGE = st.lists(
    st.tuples(
        st.sampled_from(["outcome", "time", "m0", "markers"]), st.sampled_from(list(ROWS)), HARMS
    ),
    min_size=1,
    max_size=3,
)


def table(kind, samples, seed=0):
    if kind == "binary":
        return cohort(samples, features=8, seed=seed)
    return cohort_of(kind, samples, seed=seed)


def damaged(kind, frame, damage):
    named = KINDS[kind] | {"m0": "m0"}
    for part, rows, (harm, number) in damage:
        markers = [f"m{at}" for at in range(8)]
        for name in markers if part == "markers" else [named.get(part, named["outcome"])]:
            values, own = frame[name].to_numpy().copy(), ROWS[rows]
            if harm == "repeat":
                values[own] = values[0]
            elif harm == "events last" and "time" in named:
                frame["died"] = 1 * (frame["months"].rank(method="first") > len(frame) - 9)
                values = frame[name].to_numpy()
            elif harm == "sort":
                values[own] = np.sort(values[own])
            elif values.dtype.kind == "f" and harm != "events last":
                with np.errstate(all="ignore"):
                    change = {"multiply": np.multiply, "add": np.add}.get(
                        harm, lambda old, new: new
                    )
                    values[own] = (
                        values[own].round() if harm == "round" else change(values[own], number)
                    )
            frame[name] = values
    return frame


def studied(kind, frame):
    return study(frame, selector="stagewise", jobs=1) if kind == "binary" else study_of(kind, frame)


def predicts(kind, result, new):
    """Whatever gets a prediction gets a finite one."""
    for options in ({}, KINDS[kind]):
        try:
            found = result.predict(new, pipeline=result.verdict["pipeline"], **options)
        except panelist.InputError:
            continue
        answers = found.table[found.scores.judged].filter(
            regex="probability|predicted|risk$|low|high"
        )
        assert np.isfinite(answers.select_dtypes("number")).all(axis=None)
    return found if "found" in locals() else None


@pytest.fixture(scope="module", params=KINDS)
def kind(request):
    return request.param


@pytest.fixture(scope="module")
def healthy(kind):
    return studied(kind, table(kind, 60))


@settings(max_examples=EXAMPLES)
@given(samples=st.sampled_from([12, 17, 40]), damage=DAMAGE)
def test_a_study_of_any_table(kind, tmp_path_factory, samples, damage):
    try:
        result = studied(kind, damaged(kind, table(kind, samples), damage))
    except panelist.InputError:
        return
    result.save(folder := tmp_path_factory.mktemp("study") / "study")
    figure = panelist.load(folder).verdict["performance"]
    assert figure["low"] <= figure["estimate"] <= figure["high"] <= 1
    predicts(kind, result, damaged(kind, table(kind, samples, seed=1), damage))


@settings(max_examples=EXAMPLES)
@given(samples=st.sampled_from([1, 3, 6, 40]), damage=DAMAGE)
def test_predictions_for_any_table(kind, healthy, tmp_path_factory, samples, damage):
    if found := predicts(kind, healthy, damaged(kind, table(kind, samples, seed=1), damage)):
        found.save(tmp_path_factory.mktemp("scores") / "scores.csv")


@pytest.mark.parametrize(
    ("kind", "damage", "cause"),
    [
        ("binary", ("m0", "one", ("set", 1e300)), "'m0' is too large.*1e.300.*'s0-000'"),
        ("classes", ("m0", "all", ("multiply", 1e-300)), "'m0' is too small"),
        ("continuous", ("outcome", "one", ("set", 1e300)), "'level' is too large"),
        ("continuous", ("outcome", "all", ("multiply", 1e-100)), "'level' is too small"),
        ("survival", ("time", "two", ("set", 1e300)), "'months' is too large"),
        ("survival", ("time", "all", ("repeat", None)), "'months' is .* in every sample"),
    ],
)
def test_the_cause_is_named(kind, damage, cause):
    with pytest.raises(panelist.InputError, match=cause):
        studied(kind, damaged(kind, table(kind, 40), [damage]))


@pytest.mark.parametrize("times", [500, 500 + np.arange(8)])
def test_events_that_come_last_are_named(times):
    frame = table("survival", 60).assign(died=1 * (np.arange(60) < 8))
    frame.loc[frame["died"] == 1, "months"] = times
    with pytest.raises(panelist.InputError, match="The events come last"):
        study_of("survival", frame, folds=10)


def test_a_parquet_file_past_the_row_limit_is_not_called_damaged(tmp_path, monkeypatch):
    table("binary", 40).to_parquet(tmp_path / "long.parquet")
    monkeypatch.setattr("panelist.data.reading.formats.size_limits.ROWS", 30)
    with pytest.raises(panelist.InputError, match=r"^long.parquet has more than 30 rows"):
        panelist.read(tmp_path / "long.parquet", outcome="status")
