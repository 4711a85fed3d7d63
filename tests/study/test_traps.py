"""A quick part of benchmarks.guards.traps, and ordinary tables that must pass the guards."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from cohorts import command, study

import panelist
from benchmarks.guards import trap_tables as tables
from benchmarks.guards import traps
from panelist.errors import Stop

FOREST = {"selector": "rf", "bags": 0, "size": 5, "folds": 5, "repeats": 1}


def design(seed=0, **shape):
    return tables.Design(np.random.default_rng(seed), **shape)


def read(frame, **options):
    return panelist.read(frame, **tables.OUTCOME | options)


def markers_only(dataset):
    return all(name[0] == "m" and name[1:].isdecimal() for name in dataset.features.names)


def test_noise_gives_no_panel_in_any_trap_and_a_signal_is_found():
    quick = {"selector": "auc", "classifier": "knn", "size": 10, "folds": 5, "repeats": 1}
    false = [name for name, make in tables.TRAPS.items() if traps.trial(make, 0, False, quick)[1]]
    assert len(false) <= 0.05 * len(tables.TRAPS), false
    for name in ("unrelated ids", "matched pairs", "Clinic", "run date", "log_CRP"):
        assert traps.trial(tables.TRAPS[name], 1, True, quick | {"classifier": "logistic"})[1]


@pytest.mark.parametrize("name", tables.RELATIVES)
def test_the_rows_of_a_person_form_a_group_that_no_feature_names(name):
    make = tables.RELATIVES[name]
    dataset = read(make(design())[0])
    each = getattr(make, "keywords", {}).get("each", 2)
    assert set(np.bincount(dataset.groups)) == {each}
    assert (pd.Series(dataset.y).groupby(dataset.groups).nunique() == 1).all()
    assert markers_only(dataset)
    assert any("60 samples in" in note and "--independent" in note for note in dataset.notes)


@pytest.mark.parametrize("name", tables.PAIRS)
def test_matched_pairs_stay_together(name):
    assert read(tables.PAIRS[name](design())[0]).groups.tolist() == [row // 2 for row in range(60)]


def test_grouping_is_blind_to_the_outcome_and_the_order_of_columns():
    frame, _ = tables.visits(design())
    other = frame.assign(outcome=frame["outcome"].to_numpy()[::-1]).iloc[
        :, [0, 1, *range(201, 1, -1)]
    ]
    np.testing.assert_array_equal(read(frame).groups, read(other).groups)


def test_a_few_repeats_are_found_among_thousands():
    made = design(samples=3_000, markers=60)
    values = made.noise()
    values[-20:] = values[:20] + 0.2 * made.noise(20)
    groups = read(made.table(made.classes(), values)).groups
    assert (groups[-20:] == groups[:20]).all()
    assert groups.max() + 1 == 2_980


def test_no_id_reaches_the_model(tmp_path):
    frame, _ = tables.RELATIVES["column MRN"](design(signal=True))
    study(frame, outcome="outcome", out=tmp_path)
    saved = b"".join(file.read_bytes() for file in (tmp_path / "model").iterdir())
    for each in (*frame["MRN"], *frame["sample"]):
        assert f'"{each}"'.encode() not in saved and f"'{each}'".encode() not in saved


@pytest.mark.parametrize(
    "ids",
    [
        [f"{('Ctrl', 'Case')[row // 30]}_{row % 30 + 1}" for row in range(60)],
        [f"{('Ctrl', 'Case')[row // 30]}_rep{row % 30 + 1}" for row in range(60)],
        [f"{'ABCDEFGH'[row // 12]}{row % 12 + 1:02}" for row in range(60)],
        [f"plate1_{'ABCDEFGH'[row // 12]}{row % 12 + 1}" for row in range(60)],
        list(range(1, 61)),
    ],
)
def test_a_file_sorted_by_class_runs_ungrouped_however_much_the_classes_differ(ids):
    made, y = design(), np.arange(60) // 30
    shared = np.outer(made.rng.standard_normal(60), made.rng.standard_normal(200))
    values = made.noise() + made.shift(y) + shared
    dataset = read(made.table(y, values, ids, row=np.arange(60) + 1))
    assert (dataset.group, dataset.warnings, markers_only(dataset)) == (None, [], True)


def test_what_a_person_keeps_between_visits_is_still_a_feature():
    made = design()
    person, values = tables.people(made, 2, 0.8)
    platelets = made.rng.choice(np.arange(150, 400), 30, replace=False)[person]
    frame = made.table(person % 2, values, age=(40 + person), platelets=platelets)
    assert read(frame).features.names[:2] == ["age", "platelets"]


@pytest.mark.parametrize("in_sheet", [False, True])
@pytest.mark.parametrize("name", [each for each in tables.BATCHES if each != "Clinic"])
def test_a_batch_stops_the_run_and_each_choice_answers_it(name, in_sheet):
    frame, _ = tables.BATCHES[name](design())
    column, labels, options = frame.columns[2], frame.iloc[:, 2], {}
    if in_sheet:
        frame, options = frame.drop(columns=["outcome", column]), {"samples": frame.iloc[:, :3]}
    with pytest.raises(Stop) as stopped:
        read(frame, **options)
    stop = stopped.value
    assert (stop.cause, stop.columns, "--" in stop.question) == ("batch", [column], False)
    answers = {
        option: read(frame, **options, **choice.options)
        for choice in stop.choices
        for option in choice.options
    }
    # Two sites are too few to hold one out.
    assert ("group" in answers) == (len(set(labels)) > 2)
    assert list(answers)[-2:] == ["exclude", "keep"]
    assert "group" not in answers or answers["group"].group == column
    assert (answers["covariate"].covariates.names, answers["covariate"].warnings) == ([column], [])
    assert column in answers["keep"].features.names
    for option in ("exclude", "keep"):
        assert repr(column) in answers[option].warnings[0]


def test_clinics_with_both_classes_are_cohorts_without_a_question():
    result = study(tables.batch(design(samples=120), "Clinic")[0], outcome="outcome")
    assert (result.data["cohort"], result.verdict["signal"]) == ("Clinic", False)


def test_an_excluded_batch_is_a_caution_of_the_result():
    result = study(tables.batch(design(), "Clinic")[0], outcome="outcome", exclude="Clinic")
    assert "'Clinic' clearly predicts the outcome" in result.document["cautions"][0]


def test_drift_along_the_sample_ids_stops_the_run():
    frame, _ = tables.drift(design(), "sample", lambda at, _: f"inj{at:03}")
    with pytest.raises(Stop) as stopped:
        read(frame)
    assert read(frame, **stopped.value.choices[0].options).warnings


def test_a_stop_is_data_on_the_command_line_and_between_processes(tmp_path):
    frame, _ = tables.batch(design(), "Plate")
    frame.to_csv(tmp_path / "data.csv", index=False)
    done = command("inspect", tmp_path / "data.csv", "--outcome", "outcome", "--json")
    assert (done.returncode, "--covariate Plate" in done.stderr) == (2, True)
    with pytest.raises(Stop) as stopped:
        read(tmp_path / "data.csv")
    assert json.loads(done.stdout)["stop"] == pickle.loads(pickle.dumps(stopped.value)).document()


def test_risk_factors_that_predict_are_features():
    made = design(samples=120)
    y = made.classes()
    sex, exposed = (np.where(made.rng.random(120) < 0.8, y, 1 - y) for _ in range(2))
    columns = {
        "sex": np.array(["F", "M"])[sex],
        "exposed": exposed,
        "hospital_days": made.rng.poisson(3 + 2 * y),
        "surgical_site_infection": np.array(["no", "yes"])[exposed],
        "lab_glucose": made.rng.integers(80, 120, 120) + 20 * y,
        "prothrombin_time": made.rng.normal(12 + y),
        "pack_years": made.rng.poisson(10 + 5 * y),
        "mutation": y * (made.rng.random(120) < 0.6),
        "troponin": made.rng.normal(8 * y),
        "OS9": made.rng.normal(y),
    }
    dataset = read(made.table(y, made.noise() + made.shift(sex), **columns))
    assert dataset.features.names[: len(columns)] == list(columns)


def test_a_batch_that_does_not_predict_runs():
    made = design()
    plate = np.arange(60) // 2 % 3
    frame = made.table(np.arange(60) % 2, made.noise() + made.shift(plate), colour=plate)
    assert (read(frame).group, read(frame).warnings) == (None, [])


@pytest.mark.parametrize("name", tables.RESTATEMENTS)
def test_a_restatement_is_no_feature_unless_kept(name):
    frame, options = tables.RESTATEMENTS[name](design())
    assert markers_only(traps.answered(frame, options)[0])
    column = frame.columns[frame.columns.get_loc("m0") - 1]
    assert column in panelist.read(frame, keep=column, **options).features.names


def test_a_marker_that_follows_a_split_outcome_closely_runs():
    made = design()
    frame, options = tables.split_and_transformed(
        made, "SAA", lambda crp: np.log(crp) + made.rng.normal(0, 0.35, 60)
    )
    assert panelist.read(frame, **options).features.names[0] == "SAA"


def test_a_censored_time_is_not_split_unless_none_was_censored_early():
    frame, _ = tables.follow_up(design(), "OS_status", "OS_months")
    with pytest.raises(Stop, match="censored") as stopped:
        panelist.read(frame, outcome="OS_months", split=36)
    assert stopped.value.choices[0].options["outcome"] == "OS_status"
    assert markers_only(panelist.read(frame, outcome="OS_months", split=20))


@pytest.mark.parametrize("name", tables.GAPS)
def test_a_forest_cannot_tell_which_cells_were_gaps(name):
    frames = [tables.GAPS[name](design(seed, samples=160))[0] for seed in range(4)]
    verdicts = [study(frame, outcome="outcome", **FOREST).verdict for frame in frames]
    assert np.mean([verdict["auc"]["estimate"] for verdict in verdicts]) < 0.58
