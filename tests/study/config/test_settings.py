import pytest
from cohorts import cohort, results_in, study

import panelist
from panelist.options.study import STUDY_OPTIONS
from panelist.study.config.options import layered
from panelist.study.config.resolve import resolve
from panelist.study.execution import resources


def settings(config=None, **options):
    return resolve(layered(options, config, []))


def names(**options):
    return [pipeline.name for pipeline in settings(**options).pipelines]


def test_naming_classifiers_runs_every_selector_with_each():
    assert names(selector="rf, auc", classifier="knn,nb") == [
        "rf+knn",
        "rf+nb",
        "auc+knn",
        "auc+nb",
    ]


def test_only_the_first_papers_techniques_vote_by_default():
    assert [each.bags for each in settings(selector="cart,rf,svm,lasso,rls").pipelines] == [
        50
    ] * 4 + [0]


def test_under_leave_one_out_a_stop_rule_sets_the_size():
    assert [each.size for each in settings(selector="rls,auc", protocol="loo").pipelines] == [
        "own",
        "auto",
    ]


def test_the_presets_hold_the_papers_pipelines():
    first = settings(preset="double-bootstrap")
    assert (first.protocol, first.resamples) == ("bootstrap", 200)
    assert {each.name: (each.size, each.bags) for each in first.pipelines} == {
        **dict.fromkeys(["cart+cart", "rf+rf", "svm+svm", "auc+svm", "lasso+lasso"], (10, 50)),
        "varselrf+rf": ("own", 0),
        "svm-rfe+linear-svm": (10, 0),
    }
    second = settings(preset="rls-comparison")
    assert (len(second.pipelines), second.protocol, second.each_block) == (30, "loo", True)


@pytest.mark.parametrize("preset", STUDY_OPTIONS["preset"].choices)
def test_a_preset_pins_every_parameter(preset):
    pinned, resolved = layered({"preset": preset}, None, []), settings(preset=preset).document()
    for role in ("selectors", "classifiers"):
        assert {name: table for name, table in resolved[role].items() if table} == pinned[role]


def test_options_override_a_preset():
    changed = settings(preset="double-bootstrap", resamples=7, bags=3, selector="rf,varselrf")
    assert changed.resamples == 7
    assert [(each.name, each.bags) for each in changed.pipelines] == [
        ("rf+rf", 3),
        ("varselrf+rf", 0),
    ]


def test_study_toml_repeats_the_study(tmp_path):
    frame = cohort(mixed=True)
    parameters = {"quotient": {"method": "mrmr", "form": "quotient"}}
    options = {"selector": "quotient,svm", "bags": 2, "seed": 4, "exclude": "m5", "block": "g=rs*"}
    study(frame, out=tmp_path / "first", selectors=parameters, **options)
    panelist.run(
        frame, config=tmp_path / "first/study.toml", out=tmp_path / "again", progress=False
    )
    assert results_in(tmp_path / "first") == results_in(tmp_path / "again")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"selector": "laso"}, "Did you mean 'lasso'"),
        ({"selectr": "rf"}, "Did you mean 'selector'"),
        ({"size": 0}, "--size must be a whole number from 1"),
        ({"size": "own"}, "no stop rule"),
        ({"folds": 1}, "--folds must be"),
        ({"jobs": 0}, "--jobs must be"),
        ({"protocol": "boostrap"}, "Did you mean 'bootstrap'"),
        ({"prevalence": 5}, "between 0 and 1"),
        ({"cost": "m0=free"}, "NAME=NUMBER"),
        ({"cost": "m99=2", "selector": "rls"}, "matches no feature"),
        ({"selectors": {"rf": {"tree": 5}}}, "Did you mean 'trees'"),
        ({"classifier": "rf", "classifiers": {"rf": {"trees": -1}}}, "trees must be"),
        ({"config": "absent.toml"}, "absent.toml"),
    ],
)
def test_a_wrong_option_is_named_and_leaves_no_folder(options, message, tmp_path):
    with pytest.raises(panelist.InputError, match=message):
        study(out=tmp_path / "study", **options)
    assert not (tmp_path / "study").exists()


def test_data_that_cannot_be_studied_is_refused():
    with pytest.raises(panelist.InputError, match="'case' is too small to resample"):
        study(cohort().query("status == 'control' or index < 4"))
    mostly_gaps = cohort(features=3)
    mostly_gaps.iloc[10:, 2:] = None
    with pytest.raises(panelist.InputError, match="No usable feature"):
        study(mostly_gaps)


def test_a_study_that_cannot_fit_is_refused_with_what_would(monkeypatch):
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "500")
    with pytest.raises(panelist.InputError, match=r"--jobs \d would fit"):
        study(jobs=64)
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "100")
    with pytest.raises(panelist.InputError, match="It would fit in"):
        study()


def test_slurm_limits_the_cores(monkeypatch):
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "1")
    assert resources.allowed_cores() == 1
