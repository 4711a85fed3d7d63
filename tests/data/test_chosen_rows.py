"""--where, and quality controls, against the rows that pandas picks."""

import numpy as np
import pandas as pd
import pytest

from panelist.data.read import read
from panelist.data.reading.new.samples import read_new
from panelist.data.survey import survey
from panelist.errors import InputError
from tests.data.reading_support import answers, noted, table, turned


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    return table(rows=90).assign(
        age=rng.integers(30, 80, 90) + 0.5,
        ward=rng.choice(["east", "west", "day care, north"], 90),
        dose=rng.choice([0.5, 1.0, 2.0], 90),
        seen=(pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.permutation(90), "D")).astype(str),
        **{"CD4>200": rng.choice(["yes", "no"], 90)},
    )


@pytest.mark.parametrize(
    ("tests", "query"),
    [
        (["age>=50.5"], "age >= 50.5"),
        (["age > 50,5"], "age > 50.5"),
        (["AGE≤60", "ward!=east"], "age <= 60 and ward != 'east'"),
        (["ward=East, west"], "ward in ('east', 'west')"),
        (["ward == 'day care, north'"], "ward == 'day care, north'"),
        (["ward=*st"], "ward in ('east', 'west')"),
        (["dose=0.50,2"], "dose != 1"),
        (["seen<2020-03-01"], "seen < '2020-03-01'"),
        (["CD4>200=yes"], "`CD4>200` == 'yes'"),
        (["sample!=A1,A2"], "sample not in ('A1', 'A2')"),
    ],
)
@pytest.mark.parametrize("marks", [{}, {"sep": ";", "decimal": ","}])
def test_the_rows_that_pass_are_those_of_a_query(frame, tmp_path, tests, query, marks):
    frame.to_csv(path := tmp_path / "data.csv", index=False, **marks)
    dataset = read(path, outcome="outcome", where=tests, exclude="seen")
    assert dataset.samples == frame.query(query)["sample"].tolist()
    assert dataset.reading["steps"][-1]["samples"] == len(dataset.samples)


def test_a_test_reaches_the_sheet_and_the_ids_of_a_matrix(frame, save):
    about = frame[["sample", "outcome", "age"]].rename(columns={"sample": "tube"})
    data, sheet = save(data=turned(table(rows=90)), sheet=about)
    dataset = read(data, samples=sheet, outcome="outcome", where=["age>50", "sample!=A1*"])
    expected = frame.query("age > 50 and not sample.str.startswith('A1')")
    assert dataset.samples == expected["sample"].tolist()
    assert survey(data, samples=sheet, where="age>50")["samples"] == (frame["age"] > 50).sum()


def test_a_gap_or_its_code_passes_no_test_unless_it_is_asked_for(frame):
    frame.loc[:9, ["age", "ward"]] = np.nan
    frame.loc[10:14, "age"] = 999
    older = read(frame, outcome="outcome", where="age>0")
    assert older.samples == frame["sample"][15:].tolist()
    assert noted(older, "A gap does not pass it (15)")
    assert not {*frame["sample"][:10]} & {
        *read(frame, outcome="outcome", where="ward!=east").samples
    }
    assert len(read(frame, outcome="outcome", where="ward!=").samples) == 80
    assert survey(frame, where="ward=NA")["samples"] == 10


@pytest.mark.parametrize(
    ("test", "message"),
    [
        ("wrad=east", "Did you mean 'ward'"),
        ("ward!=eats", "no row has 'eats'. Did you mean 'east'"),
        ("ward>east", "labels, which have no order"),
        ("age>old", "'old' is no number"),
        ("age>50 and ward=east", "its own --where"),
        ("age>500", "none of the 90 rows passes"),
        ("seen>5", "holds dates"),
        ("age", "is no test"),
        ("age>len('abc')", "is no number"),
        ("outcome=case", "one class only.*Widen --where"),
    ],
)
def test_a_wrong_test_says_what_is_wrong(frame, test, message):
    with pytest.raises(InputError, match=message):
        read(frame, outcome="outcome", where=test)


def test_rows_that_a_test_drops_are_no_loss_however_uneven(frame):
    frame["outcome"] = np.resize(["case", "control", "polyp"], 90)
    dataset = read(frame, outcome="outcome", where="outcome!=polyp")
    assert dataset.class_sizes == {"control": 30, "case": 30}
    assert noted(dataset, "tests the outcome")


def test_new_samples_need_not_have_every_label_of_a_test(frame):
    wanted = read(frame, outcome="outcome").features.take([0, 1])
    new = read_new(frame, wanted, where=["ward=east,south", "age<60"])
    expected = frame.query("ward == 'east' and age < 60")
    assert new.samples == expected["sample"].tolist()
    assert new.columns.values[0].tolist() == expected["g0"].tolist()


def test_a_test_may_leave_one_of_the_stacked_cohorts():
    files = [table(1).assign(sex=["female", "male"] * 20), table(2, start="B").assign(sex="F")]
    assert len(read(files, outcome="outcome", where="sex=female").samples) == 60
    assert read(files, outcome="outcome", where="cohort=table 2").cohort is None


@pytest.mark.parametrize(
    ("changes", "options"),
    [
        ({"outcome": "Pooled QC"}, {}),
        ({"outcome": "QC"}, {"positive": "case", "negative": "rest"}),
        ({"outcome": "control", "Sample type": "QC"}, {}),
        (
            {"outcome": None, "Sample type": "blank"},
            {"positive": "case", "negative": "rest"},
        ),
    ],
)
def test_quality_controls_are_no_controls(changes, options):
    frame = table(rows=48).assign(**{"Sample type": "sample"})
    frame.loc[40:, [*changes]] = [*changes.values()]
    dataset = read(frame, outcome="outcome", **options)
    assert dataset.samples == frame["sample"][:40].tolist()
    assert dataset.reading["pools"] == 8


def test_ids_like_those_of_pools_are_a_question():
    frame = table(rows=46)
    frame.loc[40:, "sample"], frame.loc[40:, "outcome"] = [f"QC_{n}" for n in range(6)], "control"
    assert [len(x.samples) for x in answers(frame, "pools", outcome="outcome")] == [40, 46]


def test_what_only_looks_like_a_quality_control_stays():
    frame = table(rows=60).assign(province=["QC", "ON", "BC"] * 20)
    frame["sample"] = frame["province"] + "-" + frame.index.astype(str)
    assert len(read(frame, outcome="outcome").samples) == 60
    frame["outcome"] = np.resize(["blank", "model", "drug", "drug"], 60)
    assert len(read(frame, outcome="outcome", classes="all").class_sizes) == 3
    frame["outcome"] = np.resize(["QC", "case", "control", "case"], 60)
    assert read(frame, outcome="outcome", positive="QC", negative="rest").class_sizes["QC"] == 15
