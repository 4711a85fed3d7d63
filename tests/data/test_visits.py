"""Tables of visits, against the table of patients from which they were made."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from panelist.data.read import read
from panelist.data.reading.new.samples import read_new
from panelist.data.reading.targets.target import Design
from panelist.errors import InputError
from tests.data.reading_support import answers, noted, values

SURVIVAL = {"outcome": "event", "time": "time"}


@pytest.fixture(scope="module")
def visits():
    """A row for each visit, with the patient's whole follow-up."""
    rng, rows = np.random.default_rng(0), []
    for patient in range(80):
        time, event, age = int(rng.integers(20, 1500)), int(rng.random() < 0.6), rng.uniform(40, 80)
        days = np.cumsum([0, *rng.integers(150, 220, 5)])
        rows += [
            (f"P{patient}", time, event, day, round(age, 1), *rng.normal(size=2).round(3))
            for day in days[days < time]
        ]
    return pd.DataFrame(rows, columns=["patient", "time", "event", "day", "age", "crp", "il6"])


def written_as(form, visits):
    ends = visits.groupby("patient")["day"].shift(-1)
    return {
        "repeated": visits,
        "unnamed": visits.rename(columns={"day": "x1", "patient": "case_no"}),
        "dates": visits.assign(
            day=(
                pd.Timestamp("2015-01-01")
                + pd.to_timedelta(visits["day"] + visits["time"] % 97, "D")
            ).astype(str)
        ).rename(columns={"day": "visit_date"}),
        "last row only": visits.assign(**visits[["time", "event"]].where(ends.isna())),
        "remaining": visits.assign(time=visits["time"] - visits["day"]),
        "start and stop": visits.assign(
            time=ends.fillna(visits["time"]), event=visits["event"] * ends.isna()
        ).rename(columns={"day": "t0"}),
    }[form].sample(frac=1, random_state=0)


def assert_is(dataset, rows, origin=0):
    rows = rows.sort_values(["crp", "age"])
    order = np.lexsort((values(dataset)["age"], values(dataset)["crp"]))
    assert dataset.features.names == ["age", "crp", "il6"]
    np.testing.assert_array_equal(values(dataset).iloc[order], rows[["age", "crp", "il6"]])
    np.testing.assert_array_equal(dataset.target.time[order], (rows["time"] - origin)[rows.index])
    np.testing.assert_array_equal(dataset.target.event[order], rows["event"])


def at(visits, landmark):
    known = visits[(visits["day"] <= landmark) & (visits["time"] > landmark)]
    return known.groupby("patient").last()


@pytest.mark.parametrize(
    "form", ["repeated", "unnamed", "dates", "last row only", "remaining", "start and stop"]
)
def test_each_answer_gives_one_row_a_patient_with_nothing_from_later(visits, form):
    first, later = answers(written_as(form, visits), "visits", **SURVIVAL)
    assert_is(first, visits[visits["day"] == 0])
    landmark = later.reading["landmark"]
    assert 150 < landmark < 400
    assert_is(later, at(visits, landmark), landmark)


def test_a_gap_at_the_last_visit_gets_the_value_before_it(visits):
    frame = visits.assign(il6=visits["il6"].mask(visits["day"].between(100, 400)))
    assert_is(read(frame, landmark=400, **SURVIVAL), at(frame, 400), 400)


def test_follow_up_counts_from_the_visit_that_a_test_chose(visits):
    assert_is(read(written_as("start and stop", visits), where="t0=0", **SURVIVAL), at(visits, 0))
    second = visits[visits["day"].between(100, 220)]
    assert_is(read(visits, where=["day>100", "day<=220"], **SURVIVAL), second, second["day"])


def test_of_recurrent_events_the_first_counts(visits):
    frame = written_as("start and stop", visits)
    is_early = (frame["t0"] == 0) & frame["patient"].str.endswith("1")
    frame.loc[is_early, "event"] = 1
    expected = visits[visits["day"] == 0].copy()
    expected.loc[frame.index[is_early], ["time", "event"]] = frame[is_early][["time", "event"]]
    assert_is(read(frame, landmark="first", **SURVIVAL), expected)


@pytest.mark.parametrize("where", ["column", "ids", "months"])
def test_visits_without_a_time_have_a_first_row_but_no_landmark(visits, where):
    number = visits.groupby("patient").cumcount()
    frame = visits.drop(columns="day")
    if where == "ids":
        frame = frame.assign(patient=frame["patient"] + "_V" + (number + 1).astype(str))
    elif where == "months":
        frame["month"] = 6 * number
    else:
        frame["visit"] = np.array(["screening", "6 months", "1 year", *"abc"])[number]
    frame = frame.sample(frac=1, random_state=0)
    first, everything = answers(frame, "visits", **SURVIVAL)
    assert_is(first, visits[visits["day"] == 0])
    assert len(everything.samples) == len(visits)
    with pytest.raises(InputError, match="--visit-time"):
        read(frame, landmark=200, **SURVIVAL)


@pytest.mark.parametrize("kind", ["biopsies", "eyes"])
def test_several_samples_of_one_moment_need_no_question(visits, kind):
    rng = np.random.default_rng(1)
    frame = visits[visits["day"] == 0].drop(columns="day").iloc[np.arange(160) // 2]
    frame = frame.assign(replicate=[1, 2] * 80, crp=rng.normal(size=160), il6=rng.poisson(1, 160))
    if kind == "eyes":
        frame = frame.assign(time=rng.integers(20, 1500, 160), event=rng.integers(0, 2, 160))
    dataset = read(frame, **SURVIVAL)
    assert (len(dataset.samples), len(dataset.group_names)) == (160, 80)
    assert noted(dataset, "repeat the follow-up of 80 patients") == (kind == "biopsies")


def test_a_landmark_needs_no_visits_but_some_follow_up_after_it(visits):
    patients = visits[visits["day"] == 0]
    dataset = read(patients.drop(columns="day"), landmark=365, **SURVIVAL)
    assert_is(dataset, patients[patients["time"] > 365], 365)
    with pytest.raises(InputError, match="another time in that unit"):
        read(visits, landmark=5000, **SURVIVAL)


def test_a_validation_counts_each_patient_once_too(visits):
    wanted = read(visits, landmark=365, **SURVIVAL).features
    new = read_new(visits, wanted, design=Design("survival"), landmark=365, **SURVIVAL)
    expected = at(visits, 365).loc[new.samples]
    np.testing.assert_array_equal(new.columns.values.T, expected[wanted.names])
    np.testing.assert_array_equal(new.target.time, expected["time"] - 365)
    assert len(read_new(visits, wanted).samples) == len(visits)


@pytest.mark.skipif("PANELIST_DATA" not in os.environ, reason="needs the real data sets")
@pytest.mark.parametrize(
    ("name", "options", "patients", "events"),
    [
        (
            "pbcseq",
            {"outcome": "status", "time": "futime", "positive": 2, "negative": "0,1"},
            312,
            140,
        ),
        ("heart", {"outcome": "event", "time": "stop", "keep": "year"}, 103, 75),
    ],
)
def test_real_visits_give_the_published_counts(name, options, patients, events):
    path = Path(os.environ["PANELIST_DATA"], "competing", f"{name}.csv.gz")
    first = answers(path, "visits", **options)[0]
    assert (len(first.samples), first.target.event.sum()) == (patients, events)
    assert not {"day", "start"} & {*first.features.names}
