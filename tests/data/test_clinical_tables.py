"""No patient is lost in silence, and no label or code is taken for what it is not."""

import numpy as np
import pandas as pd
import pytest
from data.reading_support import noted
from scipy.stats import fisher_exact

from panelist.data.read import read
from panelist.data.reading.targets import losses
from panelist.data.reading.targets.polarity import event_of, positive_of
from panelist.errors import InputError, Stop

ROWS = 120
DIED = np.arange(ROWS) % 3 == 0
DAYS = np.random.default_rng(0).integers(30, 3000, ROWS).astype(float)


def cohort(**columns):
    markers = pd.DataFrame(np.random.default_rng(1).normal(size=(ROWS, 4))).add_prefix("m")
    about = {"id": [f"P{row:03}" for row in range(ROWS)], "died": DIED.astype(int), "days": DAYS}
    return pd.concat([pd.DataFrame(about | columns), markers], axis=1)


def survival(frame, **options):
    return read(frame, **{"outcome": "died", "time": "days"} | options)


def answers(frame, cause="lost rows", **options):
    """What each choice of the stop gives."""
    with pytest.raises(Stop) as stopped:
        survival(frame, **options)
    assert stopped.value.cause == cause
    return [survival(frame, **options | each.options) for each in stopped.value.choices]


def assert_whole(dataset):
    assert dataset.target.time.tolist() == DAYS.tolist()
    assert dataset.target.event.tolist() == DIED.tolist()
    assert dataset.features.names == ["m0", "m1", "m2", "m3"]


@pytest.mark.parametrize("given", ["a", "b"])
def test_a_time_in_two_columns_of_any_name_is_offered(given):
    frame = cohort(a=np.where(DIED, DAYS, np.nan), b=np.where(DIED, np.nan, DAYS))
    whole, *accepted = answers(frame.drop(columns="days"), time=given)
    assert_whole(whole)
    # Without any event, nothing would be left to study.
    assert [len(each.samples) for each in accepted] == ([40] if given == "a" else [])


@pytest.mark.parametrize("split", [None, "median"])
def test_a_time_that_only_the_dead_have_is_no_outcome_by_itself(split):
    frame = cohort(days_to_death=np.where(DIED, DAYS, np.nan))
    frame = frame.rename(columns={"days": "days_to_last_follow_up"})
    with pytest.raises(Stop, match="'died' tells which") as stopped:
        read(frame, outcome="days_to_death", split=split)
    assert_whole(read(frame, **{"split": split} | stopped.value.choices[0].options))


@pytest.mark.parametrize("given", ["death_days_to", "last_contact_days_to"])
def test_the_standard_halves_of_a_time_are_joined_although_no_row_is_lost(given):
    frame = cohort(death_days_to=np.where(DIED, DAYS, "'--"), last_contact_days_to=DAYS - 9 * DIED)
    assert_whole(survival(frame.drop(columns="days"), time=given))


@pytest.mark.parametrize("form", ["{:g}+", "{:g} +", ">{:g}", "{:g}*"])
def test_a_time_marked_as_censored_is_read(form):
    days = [day if died else form.format(day) for day, died in zip(DAYS, DIED, strict=True)]
    assert_whole(survival(cohort(days=days)))


def test_the_marks_tell_the_event_or_contradict_it():
    days = [f"{day:g}" + "+" * (not died) for day, died in zip(DAYS, DIED, strict=True)]
    frame = cohort(days=days).drop(columns="died")
    assert_whole(answers(frame, "event", outcome="days", time=None)[0])
    assert_whole(survival(frame.assign(cens=1 - DIED), outcome="cens"))
    assert_whole(answers(frame.assign(status=1 - DIED), "event", outcome="status")[0])


@pytest.mark.parametrize("instead", [np.nan, "ongoing", -1, 99999])
def test_a_time_that_many_of_one_side_lack_stops_the_run(instead):
    lost = DIED & (np.arange(ROWS) < 45)
    frame = cohort(days=[instead if gone else day for day, gone in zip(DAYS, lost, strict=True)])
    assert len(answers(frame)[-1].samples) == ROWS - 15


def test_rows_lost_at_random_seldom_stop_the_run():
    stops = 0
    for seed in range(300):
        lost = np.random.default_rng(seed).random(ROWS) < 0.2
        stops += losses.uneven(DIED, lost) is not None
    assert stops <= 5
    assert len(survival(cohort(days=np.where(lost, np.nan, DAYS))).samples) == (~lost).sum()
    expected = fisher_exact([[9, 31], [5, 75]], alternative="greater").pvalue
    assert losses._chance_of_at_least(9, 40, 14, 120) == pytest.approx(expected)


def test_a_status_that_only_the_dead_have_may_be_empty_for_the_living():
    frame = cohort(died=np.where(DIED, "Dead", ""))
    assert_whole(answers(frame)[0])
    [two] = answers(frame.drop(columns="days"), "classes", time=None)
    assert (two.positive, two.y.tolist()) == ("Dead", DIED.tolist())


def test_a_status_that_is_missing_after_long_follow_up_stops_the_run():
    assert len(answers(cohort(died=np.where(DAYS > 2400, np.nan, DIED)))[0].samples) < ROWS


@pytest.mark.parametrize("time", [None, "days"])
def test_ids_that_fail_to_match_in_one_class_stop_the_run(time):
    frame = cohort()
    sheet = frame[["id", "died", "days"]].copy()
    sheet.loc[DIED & (np.arange(ROWS) < 60), "id"] = [f"unlike {at}" for at in range(20)]
    [accepted] = answers(frame.drop(columns=["died", "days"]), samples=sheet, time=time)
    assert len(accepted.samples) == 100


def test_a_sheet_may_list_controls_that_were_never_assayed():
    frame = cohort()
    data = frame[DIED | (np.arange(ROWS) < 50)].drop(columns=["died", "days"])
    assert len(survival(data, samples=frame[["id", "died"]], time=None).samples) == len(data)


def test_samples_without_an_outcome_are_compared_by_the_markers():
    frame = cohort().drop(columns="days")
    frame[["m0", "m1"]] += 2.0 * DIED[:, None]
    early, data = np.arange(ROWS) < 60, frame.drop(columns="died")
    assert answers(data, samples=frame.loc[~(DIED & early), ["id", "died"]], time=None)
    assert survival(data, samples=frame.loc[np.arange(ROWS) >= 21, ["id", "died"]], time=None)


def test_words_in_a_measured_outcome_stop_the_run_and_unknowns_do_not():
    def with_text(text):
        return cohort(days=[text if day > 2600 else day for day in DAYS]).drop(columns="died")

    assert answers(with_text("too high"), outcome="days", time=None)
    assert len(read(with_text("not done"), outcome="days").samples) == (DAYS <= 2600).sum()


@pytest.mark.parametrize(
    ("case", "other", "name"),
    [
        ("nonsurvivor", "survivor", "group"),
        ("sepsis non-survivor", "sepsis survivor", "group"),
        ("Non-survivors", "Survivors", "group"),
        ("did not survive", "survived", "group"),
        ("not alive", "alive", "group"),
        ("uncensored", "censored", "group"),
        ("abnormal", "normal", "group"),
        ("not disease free", "disease free", "group"),
        ("dead, no disease", "alive with disease", "group"),
        ("0:DECEASED", "1:LIVING", "group"),
        ("relapse", "no relapse", "group"),
        ("WITH TUMOR", "TUMOR FREE", "group"),
        ("tumor", "nontumor", "group"),
        ("no", "yes", "Survived"),
        ("0", "1", "alive_at_5y"),
        ("False", "True", "isAlive"),
        ("N", "Y", "relapse-free"),
        ("no", "yes", "survival"),
        ("0", "1", "CNSR"),
        ("0", "1", "healthy"),
        ("1", "0", "case_control"),
        ("1", "0", "survival_status"),
        ("yes", "no", "death"),
    ],
)
def test_the_case_and_the_event_are_told_by_the_labels_and_their_column(case, other, name):
    for pair in ((case, other), (other, case)):
        assert positive_of(*pair, name) == event_of(*pair, name) == case


@pytest.mark.parametrize(
    ("first", "second", "name"),
    [
        ("0", "1", "overall_survival"),
        ("0", "1", "alive_or_dead"),
        ("1", "2", "alive"),
        ("remission", "no remission", "status"),
    ],
)
def test_an_event_in_doubt_is_not_guessed(first, second, name):
    assert event_of(first, second, name) is None


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["Dead", "Alive", "Dead", "Alive", "UNK"], {"Dead", "Alive"}),
        (["yes", "no", "Don't know", "-", "Not applicable"], {"yes", "no"}),
        (["1", "0", "1", "0", "-9"], {"1", "0"}),
        (["+", "-", "++"], {"+", "-", "++"}),
        (["none", "mild", "ND"], {"none", "mild", "ND"}),
        (["-1", "0", "1"], {"-1", "0", "1"}),
    ],
)
def test_placeholders_are_no_classes(labels, classes):
    frame = cohort(y=np.resize(labels, ROWS)).drop(columns=["died", "days"])
    assert set(read(frame, outcome="y", classes="all").class_sizes) == classes


def test_a_placeholder_that_is_named_is_a_class():
    frame = cohort(y=np.resize(["Unknown", "lung", "colon"], ROWS)).drop(columns=["died", "days"])
    assert read(frame, outcome="y", positive="Unknown", negative="rest").y.sum() == 40


def test_negative_codes_are_gaps_and_signed_values_are_not():
    random = np.random.default_rng(2)
    coded = {"age": (40, 70, [-1]), "drinks": (0, 9, [-1]), "pain": (0, 5, [-7, -8, -9])}
    columns = {name: random.integers(low, high, ROWS) for name, (low, high, _) in coded.items()}
    for name, (_, _, codes) in coded.items():
        columns[name][:6] = np.resize(codes, 6)
    columns |= {"change": random.integers(-3, 6, ROWS), "dose": random.integers(-1, 2, ROWS)}
    columns |= {"z": random.normal(size=ROWS).round(1), "sign": random.choice([-1, 1], ROWS)}
    found = survival(cohort(**columns)).features
    gaps = dict(zip(found.names, np.isnan(found.values).sum(axis=1), strict=True))
    assert {name: count for name, count in gaps.items() if count} == dict.fromkeys(coded, 6)


def test_a_sign_may_trail_a_number():
    found = survival(cohort(x=["1.25-", "3-", "90+", *np.arange(ROWS - 3) / 7])).features
    assert found.values[0, :3].tolist() == [-1.25, -3, 90]


def test_a_sheet_may_repeat_a_patient_unless_it_contradicts_itself():
    frame = cohort()
    data, sheet = frame.drop(columns=["died", "days"]), frame[["id", "died", "days"]]
    sheet = pd.concat([sheet.assign(slide="a"), sheet[:9].assign(slide="b", days=np.nan)])
    dataset = survival(data, samples=sheet.reset_index(drop=True))
    assert_whole(dataset)
    assert noted(dataset, "joined once (9)", "'slide'")
    with pytest.raises(InputError, match="disagree in 'days'"):
        survival(data, samples=sheet.fillna(1).reset_index(drop=True))
