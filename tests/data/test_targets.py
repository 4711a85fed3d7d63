"""Reading survival, several classes and continuous outcomes, and their guards."""

import numpy as np
import pandas as pd
import pytest

import panelist
from panelist.data.survey import survey
from panelist.errors import InputError, Stop

ROWS = 90


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    markers = pd.DataFrame(rng.standard_normal((ROWS, 40))).add_prefix("m")
    about = {
        "sample": [f"s{row}" for row in range(ROWS)],
        "event": rng.permutation(np.arange(ROWS) % 3 > 0).astype(int),
        "months": np.round(rng.exponential(20, ROWS)),
    }
    return pd.concat([pd.DataFrame(about), markers], axis=1)


def survival(frame, **options):
    return panelist.read(frame, outcome="event", time="months", **options)


@pytest.mark.parametrize(
    "labels",
    [(0, 1), (1, 2), (False, True), ("Alive", "Dead"), ("0:LIVING", "1:DECEASED"), ("no", "yes")],
)
def test_every_spelling_of_events_reads_alike_and_is_printed(frame, labels):
    dataset = survival(frame.assign(event=[labels[each] for each in frame["event"]]))
    assert dataset.target.event.tolist() == frame["event"].tolist()
    assert dataset.target.time.tolist() == frame["months"].tolist()
    assert any(f"The event: '{labels[1]}' (60)" in note for note in dataset.notes)
    assert len(dataset.features) == 40


@pytest.mark.parametrize(
    ("name", "labels"), [("event", (0, 1, 2)), ("censored", (0, 1)), ("event", ("a", "b"))]
)
def test_a_third_code_or_an_unclear_one_is_asked_about(frame, name, labels):
    frame = frame.drop(columns="event").assign(**{name: np.resize(labels, ROWS)})
    with pytest.raises(Stop) as stopped:
        panelist.read(frame, outcome=name, time="months")
    answer = stopped.value.choices[1].options
    target = panelist.read(frame, outcome=name, time="months", **answer).target
    assert target.event.tolist() == (frame[name] == labels[1]).tolist()


def test_rows_without_a_time_are_left_out_and_all_may_have_the_event(frame):
    frame.loc[3, "months"] = np.nan
    assert survival(frame.assign(event=1)).summary()["events"] == ROWS - 1


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"months": lambda f: f["months"] - 15}, {}, "number from 0"),
        ({"months": "2020-01-02"}, {}, "dates"),
        ({"event": np.arange(ROWS) < 4}, {}, "too few events"),
        ({"event": 0}, {}, "too few events"),
        ({}, {"horizon": 1_000}, "beyond follow-up"),
        ({}, {"split": "median"}, "different kinds"),
        ({}, {"selector": "rls"}, "'rls' does not take survival. Those that do are .*lasso"),
        ({}, {"protocol": "loo"}, "needs two classes"),
        ({}, {"time": None, "horizon": 5}, "no effect"),
        ({}, {"time": None, "outcome": "months"}, "--outcome event --time months"),
        ({"x": 2.5}, {"time": None, "outcome": "x"}, "one class only"),
    ],
)
def test_what_cannot_be_studied_is_refused_with_the_remedy(frame, change, options, message):
    options = {"outcome": "event", "time": "months", "progress": False} | options
    with pytest.raises(InputError, match=message):
        panelist.run(frame.assign(**change), **options)


def test_many_values_are_continuous_and_a_few_are_asked_about(frame):
    assert panelist.read(frame, outcome="m0").target.values.tolist() == frame["m0"].tolist()
    frame["grade"] = np.arange(ROWS) % 4
    with pytest.raises(Stop) as stopped:
        panelist.read(frame, outcome="grade")
    answers = [panelist.read(frame, outcome="grade", **c.options) for c in stopped.value.choices]
    assert [each.target.kind for each in answers[:3]] == ["binary", "continuous", "classes"]


def test_only_the_named_classes_are_studied(frame):
    frame["dx"] = np.resize(["AD", "MCI, early", "healthy", "QC", "AD"], ROWS)
    dataset = panelist.read(frame, outcome="dx", classes="healthy,MCI, early, ad")
    assert dataset.class_sizes == {"healthy": 18, "MCI, early": 18, "AD": 36}
    assert len(panelist.read(frame, outcome="dx", classes="all").class_sizes) == 3
    assert panelist.read(frame, outcome="dx", classes=["healthy", "AD"]).positive == "AD"


@pytest.mark.parametrize("kind", ["continuous", "survival", "classes"])
@pytest.mark.parametrize("name", ["Plate", "colour"])
def test_a_batch_stops_every_kind_and_a_real_signal_does_not(frame, kind, name):
    rng = np.random.default_rng(1)
    site = np.arange(ROWS) % 2
    hidden = 2.0 * site + rng.standard_normal(ROWS)
    columns, options = {
        "continuous": ({"y": hidden}, {}),
        "survival": ({"y": frame["event"], "months": np.exp(-hidden)}, {"time": "months"}),
        "classes": ({"y": np.digitize(hidden, [0.3, 1.7])}, {"classes": "all"}),
    }[kind]
    frame = frame.drop(columns=["event", "months"]).assign(**columns)
    markers = [f"m{number}" for number in range(20)]
    real = frame.assign(**{each: frame[each] + hidden for each in markers[:3]})
    assert not panelist.read(real, outcome="y", **options).warnings
    frame[markers] += 2.0 * site[:, None]
    with pytest.raises(Stop, match=name):
        panelist.read(frame.assign(**{name: np.array(["a", "b"])[site]}), outcome="y", **options)


def test_other_forms_of_the_outcome_are_no_features(frame):
    with pytest.raises(Stop, match="'x'"):
        panelist.read(frame.assign(x=np.exp(frame["m0"])), outcome="m0")
    with pytest.raises(Stop, match="'x'"):
        survival(frame.assign(x=frame["months"] / 12))
    others = frame.assign(PFS_months=frame["months"] / 2, relapse=frame["event"][::-1].to_numpy())
    assert len(survival(others).features) == 40


def test_a_survey_offers_numbers_and_times(frame):
    found = survey(frame)
    assert (list(found["candidates"]), found["times"]) == (["event"], ["months"])
    assert "m0" in found["continuous"]
