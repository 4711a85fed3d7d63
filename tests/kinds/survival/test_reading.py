"""Statuses with more than two labels, and late entry."""

import numpy as np
import pandas as pd
import pytest

from panelist.data.read import read
from panelist.errors import InputError, Stop
from tests.data.reading_support import answers, noted

ASKED = {"outcome": "status", "time": "time"}


def table(labels=("censored", "relapse", "death"), count=150):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(count, 3)), columns=["a", "b", "c"]).round(3)
    time = (1 + rng.exponential(30, count)).round(1)
    return frame.assign(time=time, status=np.resize(labels, count))


def ages(name="age"):
    frame = table(("alive", "dead"))
    entry = np.random.default_rng(1).integers(50, 80, len(frame))
    return frame.assign(**{name: entry, "time": entry + frame["time"] / 2})


@pytest.mark.parametrize("labels", [("censored", "relapse", "death"), (0, 1, 2)])
def test_a_third_label_is_a_question_and_each_answer_means_what_it_says(labels):
    frame = table(labels)
    competing, folded = answers(frame, "competing events", **ASKED, positive=labels[1])
    assert (competing.target.kind, folded.target.kind) == ("competing", "survival")
    assert competing.target.event[:3].tolist() == [0, 1, 2]
    assert folded.target.event[:3].tolist() == [0, 1, 0]
    assert noted(competing, f"competing with it: '{labels[2]}' (50)")
    assert len(answers(frame, "event", **ASKED)) == 4
    both = answers(frame, "competing events", **ASKED, positive=labels[1], negative=labels[0])
    assert [len(each.samples) for each in both] == [150, 150]


def test_where_no_label_says_censored_each_may():
    found = answers(table(("A", "B", "C")), "competing events", **ASKED, positive="B")
    assert [each.target.event[:3].tolist() for each in found] == [[0, 1, 2], [2, 1, 0], [0, 1, 0]]


@pytest.mark.parametrize(
    ("labels", "options", "codes"),
    [
        (("Alive", "Dead", "Lost to follow-up"), {"positive": "dead"}, [0, 1, 0]),
        (("none", "relapse", "death"), {"positive": "relapse,death"}, [0, 1, 1]),
        (("none", "relapse", "death"), {"negative": "none"}, [0, 1, 1]),
        (("censored", "relapse", " Death"), {"competing": "DEATH"}, [0, 1, 2]),
        (("relapse", "death"), {"positive": "relapse", "competing": "death"}, [1, 2]),
        ((0, 1, 2, 3), {"positive": 2, "competing": "1,3"}, [0, 2, 1, 2]),
    ],
)
def test_labels_that_leave_no_doubt_are_no_question(labels, options, codes):
    assert read(table(labels), **ASKED, **options).target.event[: len(codes)].tolist() == codes


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"positive": "death", "competing": "death"}, "as --positive or --negative does"),
        ({"competing": "deth"}, "Did you mean 'death'"),
        ({"competing": "rest"}, "Name in --competing"),
        ({"competing": "death", "time": None}, "--competing has no effect without --time"),
        ({"entry": "a", "time": None}, "--entry has no effect without --time"),
    ],
)
def test_options_that_cannot_hold_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        read(table(), **ASKED | options)


@pytest.mark.parametrize("name", ["age", "x7", "start"])
def test_a_column_that_never_passes_the_time_is_asked_about(name):
    with pytest.raises(Stop) as stop:
        read(ages(name), **ASKED)
    entry, excluded, kept = (read(ages(name), **each.applied(ASKED)) for each in stop.value.choices)
    assert entry.target.entry is not None and excluded.target.entry is kept.target.entry is None
    assert [name in each.features.names for each in (entry, excluded, kept)] == [False, False, True]


def test_a_marker_that_is_merely_small_is_not():
    frame = table(("alive", "dead"))
    frame = frame.assign(
        ratio=np.random.default_rng(2).random(150), start_dose=frame["a"].abs() * 20
    )
    assert {"ratio", "start_dose"} <= {*read(frame, **ASKED).features.names}


def test_rows_that_are_never_observed_or_observed_alone_are_left_out_by_name():
    frame = ages()
    frame.loc[0, "time"], frame.loc[2, "age"] = frame.loc[0, "age"], np.nan
    frame.loc[1, ["age", "time"]] = 20, 30  # whose death would make every risk 1
    dataset = read(frame, **ASKED, entry="age")
    assert noted(dataset, "Never under observation") and noted(dataset, "too few were observed")
    assert len(dataset.samples) <= 147 and dataset.target.start >= 30
    assert (dataset.target.entry < dataset.target.time).all()


def test_a_time_that_counts_from_the_entry_is_refused():
    with pytest.raises(InputError, match="Both count from the same start"):
        read(ages().assign(time=table()["time"]), **ASKED, entry="age")


def test_entries_of_zero_are_no_late_entry():
    assert read(table((0, 1)).assign(t0=0), **ASKED, entry="t0").target.entry is None
