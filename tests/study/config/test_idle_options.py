"""An option that would have no effect is refused, and every other one is accepted."""

import tomllib

import pytest
import tomli_w
from cohorts import cohort

import panelist
from panelist.options.declaration import checked
from panelist.options.study import SETTING_OPTIONS, STUDY_OPTIONS
from panelist.selectors import RLS
from panelist.study.config.idle_options import refuse_idle_options
from panelist.study.config.options import layered
from panelist.study.config.resolve import resolve

LISTED = [{"selector": "auc", "classifier": "nb", "size": 2, "impute": "mean"}]
IDLE = [
    ("cost", {"cost": {"m0": 5}, "selector": "lasso,svm"}),
    ("cost", {"cost": {"m0": 5}, "preset": "double-bootstrap"}),
    ("resamples", {"resamples": 20}),
    ("resamples", {"resamples": 20, "preset": "rls-comparison"}),
    ("folds", {"folds": 3, "protocol": "bootstrap"}),
    ("repeats", {"repeats": 1, "preset": "double-bootstrap"}),
    ("top", {"top": 5, "selector": "auc"}),
    ("top", {"top": 5, "bags": 0}),
    ("bags", {"bags": 5, "selector": "none"}),
    ("size", {"size": 5, "selector": "none"}),
    ("each.block", {"each_block": True}),
    ("selector", {"selector": "rf", "pipelines": LISTED}),
    ("classifier", {"classifier": "rf", "pipelines": LISTED}),
    ("size", {"size": 5, "pipelines": LISTED}),
    ("impute", {"impute": "nearest", "pipelines": LISTED}),
    ("top of pipeline 2", {"pipelines": [*LISTED, {"selector": "auc", "top": 4}]}),
]


class OwnRLS(RLS):
    pass


def run(**options):
    return panelist.run(cohort(40, 5), **{"outcome": "status", "progress": False} | options)


def notes(typed, filed=None, mixed=True):
    typed, filed = checked(typed, SETTING_OPTIONS), checked(filed or {}, SETTING_OPTIONS)
    data = panelist.read(cohort(mixed=mixed), outcome="status")
    return refuse_idle_options(typed, filed, resolve(layered(typed, filed, [])), data)


@pytest.mark.parametrize(("name", "options"), IDLE)
def test_an_idle_option_is_refused_typed_or_in_a_file(name, options, tmp_path):
    (tmp_path / "mine.toml").write_text(tomli_w.dumps(options))
    for given in (options, {"config": tmp_path / "mine.toml"}):
        with pytest.raises(panelist.InputError, match=f"{name} has no effect"):
            run(out=tmp_path / "study", **given)
    assert not (tmp_path / "study").exists()


def test_threads_are_not_for_a_scheduler():
    with pytest.raises(panelist.InputError, match="--jobs has no effect"):
        run(jobs=2, scheduler=object())


@pytest.mark.parametrize(
    "options",
    [
        {"cost": "m0=5", "selector": "stagewise"},
        {"cost": "m0=5", "selector": "rls", "classifier": "nb"},
        {"cost": "m0=5", "selector": "auc", "classifier": "cpl"},
        {"cost": "m0=5", "selector": "mine", "selectors": {"mine": {"method": "rls"}}},
        {"cost": "m0=5", "selector": OwnRLS()},
        {"top": 5, "bags": 10, "size": 3, "each_block": True},
        {"selector": "none,rf", "size": 3, "bags": 5},
        {"selector": "none", "bags": 0},
        {"protocol": "loo", "folds": 3, "repeats": 1},
        {"preset": "double-bootstrap", "protocol": "cv", "folds": 3},
        {"preset": "double-bootstrap", "resamples": 20, "bags": 10, "selector": "rf"},
        {"preset": "rls-comparison", "protocol": "bootstrap"},
        {"pipelines": LISTED, "bags": 3, "top": 4},
    ],
)
def test_an_option_with_an_effect_passes(options):
    assert notes(options) == notes({}, options) == []


@pytest.mark.parametrize("preset", STUDY_OPTIONS["preset"].choices)
def test_a_preset_and_its_record_pass_on_data_of_one_block(preset):
    assert notes({"preset": preset}, mixed=False) == []
    record = resolve(layered({"preset": preset}, None, [])).document()
    assert all("each_block" in note for note in notes({}, record, mixed=False))


def test_typed_options_may_set_a_files_aside():
    assert notes({"protocol": "cv"}, {"protocol": "bootstrap", "resamples": 20}) == []
    assert notes({"bags": 0}, {"pipelines": [{"selector": "rf", "top": 4}]}) == []
    assert notes({"selector": "rls"}, {"cost": {"m0": 5}}) == []
    with pytest.raises(panelist.InputError, match="cost has no effect"):
        notes({"selector": "lasso"}, {"cost": {"m0": 5}, "selector": "auc"})


def test_what_only_some_pipelines_use_is_named():
    (note,) = notes({"selector": "rls,auc", "cost": "m0=5"})
    assert "ignore it: 'auc+logistic'" in note
    (note,) = notes({"selector": "auc", "classifier": "rf", "selectors": {"rf": {"trees": 9}}})
    assert "No pipeline has the selector 'rf'" in note


def test_a_study_toml_with_idle_settings_repeats_its_study_and_claims_no_costs(tmp_path):
    first = run(selector="auc", size=2, folds=2, repeats=1, out=tmp_path / "study")
    record = tomllib.loads((tmp_path / "study/study.toml").read_text())
    idle = {"cost": {"m0": 5.0}, "resamples": 20, "each_block": True}
    (tmp_path / "again.toml").write_text(tomli_w.dumps(record | idle))
    again = run(config=tmp_path / "again.toml")
    assert again.predictions.equals(first.predictions)
    assert "cost" not in again.document["settings"]
