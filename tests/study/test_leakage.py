"""The rule: held-out rows influence nothing."""

from dataclasses import replace

import numpy as np
import pytest
from cohorts import cohort, study

import panelist
from panelist.data.preparation.cohort import Cohort
from panelist.kinds import KINDS
from panelist.kinds.binary.outcome import Binary
from panelist.methods import CLASSIFIERS, SELECTORS, available
from panelist.study.config.options import layered
from panelist.study.config.resolve import resolve
from panelist.study.evaluation.calibration import calibrate
from panelist.study.evaluation.scores import PipelineScores
from panelist.study.execution.checkpoints import Checkpoints
from panelist.study.execution.progress import Progress
from panelist.study.execution.tasks import Task, TaskRunner
from panelist.study.execution.threads import threads
from panelist.study.execution.worklist import Worklist
from panelist.study.plan import Plan
from panelist.study.resample import Resample

SMALL_FORESTS = {
    "selectors": {"rf": {"trees": 30}, "varselrf": {"trees": 100, "refit_trees": 30}},
    "classifiers": {"rf": {"trees": 30}},
}


def fits(dataset, weights, **options):
    small = SMALL_FORESTS if dataset.target.kind == "binary" else {}
    settings = resolve(layered(options | small, None, []), dataset)
    task = Task(Resample("one", dataset.target, weights, keeps="all"), settings.pipelines)
    return [each.sizes for each in TaskRunner(Cohort.of(dataset, {}), settings, 1).run(task)]


def scrambled(columns, rows, rng):
    values = columns.values.copy()
    for index, column in enumerate(values):
        levels = len(columns.levels.get(index, ()))
        column[rows] = (
            rng.integers(0, levels, len(rows)) if levels else rng.normal(50, 99, len(rows))
        )
        column[rows[rng.random(len(rows)) < 0.5]] = np.nan
    return replace(columns, values=values)


@pytest.mark.parametrize("impute", ["mean", "nearest"])
@pytest.mark.parametrize(
    "options",
    [{"selector": name, "bags": 2 * (name != "msvm-rfe")} for name in SELECTORS]
    + [{"selector": "auc", "classifier": list(CLASSIFIERS)}, {"selector": "mrmr", "size": "loo"}],
    ids=lambda options: "-".join(map(str, options.values()))[:20],
)
def test_changing_held_out_rows_changes_nothing_that_was_fitted(options, impute):
    rng = np.random.default_rng(0)
    dataset = panelist.read(cohort(60, mixed=True), outcome="status", covariate="m11")
    weights = np.bincount(rng.integers(60, size=60), minlength=60)
    changed, probe = np.array_split(np.flatnonzero(weights == 0), 2)
    y = dataset.y.copy()
    y[weights == 0] ^= 1
    other = replace(
        dataset,
        target=Binary(y),
        features=scrambled(dataset.features, changed, rng),
        covariates=scrambled(dataset.covariates, changed, rng),
    )
    options = {"size": 4, "impute": impute} | options
    for (first,), (second,) in zip(
        *(fits(each, weights, **options) for each in (dataset, other)), strict=True
    ):
        scores, other_scores = np.array(first.scores), np.array(second.scores)
        first.scores = second.scores = []
        assert first == second
        assert len(probe) > 5
        np.testing.assert_array_equal(np.delete(scores, changed), np.delete(other_scores, changed))


def of_kind(kind, rng):
    frame = cohort(90, mixed=True).drop(columns="status")
    hidden = frame["m0"].fillna(0) + rng.standard_normal(90)
    columns, options = {
        "binary": ({"y": hidden > 0.5}, {}),
        "continuous": ({"y": hidden}, {}),
        "survival": ({"y": rng.random(90) < 0.7, "time": np.exp(-hidden)}, {"time": "time"}),
        "competing": (
            {"y": rng.integers(3, size=90), "time": np.exp(-hidden)},
            {"time": "time", "competing": "2"},
        ),
        "classes": ({"y": np.digitize(hidden, [0, 1.3])}, {"classes": "all"}),
        "matched": ({"y": np.arange(90) % 3 == 0, "set": np.arange(90) // 3}, {"matched": "set"}),
    }[kind]
    return panelist.read(frame.assign(**columns), outcome="y", covariate="m11", **options)


@pytest.mark.parametrize("kind", KINDS[1:])
def test_held_out_outcomes_of_every_kind_change_nothing_that_was_fitted(kind):
    dataset = of_kind(kind, rng := np.random.default_rng(0))
    weights = np.bincount(rng.integers(90, size=90), minlength=90)
    held_out = np.flatnonzero(weights == 0)
    changed, taken = held_out[::2], np.arange(90)
    taken[held_out] = rng.integers(90, size=len(held_out))
    other = replace(
        dataset,
        target=dataset.target.take(taken),
        features=scrambled(dataset.features, changed, rng),
        covariates=scrambled(dataset.covariates, changed, rng),
    )
    for name in available("selector", kind):
        options = {"selector": name, "size": 4, "bags": 0}
        ((first,),), ((second,),) = (fits(each, weights, **options) for each in (dataset, other))
        scores, other_scores = np.array(first.scores), np.array(second.scores)
        first.scores = second.scores = []
        assert first == second
        np.testing.assert_array_equal(*(np.delete(e, changed, 0) for e in (scores, other_scores)))


def calibrations(plan):
    (pipeline,) = plan.pipelines
    with threads(TaskRunner(plan.cohort, plan.settings, 1), 1) as executor:
        worklist = Worklist("", plan.settings, Checkpoints(), executor, Progress())
        worklist.compute(worklist.missing([plan.whole, *plan.resamples], [pipeline]))
        (own,) = PipelineScores.of(plan, worklist, pipeline, len(plan.resamples)).configurations
        calibrate(plan, worklist, Progress(), {own: len(plan.resamples)})
    assert not own.inner_failures
    return [fit.calibration for fit in own.fits]


@pytest.mark.parametrize(
    ("kind", "options"),
    [(kind, {"folds": folds}) for kind in KINDS for folds in (3, 10)]
    + [
        ("binary", {"folds": 13, "classifier": "cpl"}),
        ("binary", {"folds": 7, "selector": "cfs", "size": "own"}),
        ("binary", {"protocol": "bootstrap", "resamples": 3}),
    ],
)
def test_held_out_rows_change_every_calibration_but_their_own(kind, options):
    dataset = of_kind(kind, rng := np.random.default_rng(0))
    options = {"selector": "stagewise", "size": 3, "repeats": 1, "bags": 0} | options
    plan = Plan.of(dataset, resolve(layered(options, None, []), dataset))
    held_out, taken = np.flatnonzero(plan.resamples[1].weights == 0), np.arange(90)
    if kind != "matched":  # whose sets belong to the outcome
        taken[held_out] = rng.integers(90, size=len(held_out))
    outcome = plan.dataset.target.take(taken)
    spoilt = replace(
        dataset,
        features=scrambled(dataset.features, held_out, rng),
        covariates=scrambled(dataset.covariates, held_out, rng),
    )
    other = replace(
        plan,
        cohort=replace(Cohort.of(spoilt, {}), limits_strays=plan.cohort.limits_strays),
        resamples=[replace(each, outcome=outcome) for each in plan.resamples],
    )
    is_same = [a == b for a, b in zip(calibrations(plan), calibrations(other), strict=True)]
    assert np.flatnonzero(is_same).tolist() == [1]


@pytest.mark.parametrize(("rows", "cases"), [(40, 2), (11, 5), (30, 15)])
def test_a_cohort_in_few_folds_lends_no_scale_to_their_calibrations(rows, cases):
    frame = cohort(80 + rows, 6, shift=1.2).assign(site=["A"] * 80 + ["B"] * rows)
    frame.loc[80:, "status"] = ["case"] * cases + ["control"] * (rows - cases)
    markers = frame.filter(regex=r"^m\d").columns
    frame.loc[80:, markers] += 3
    options = {"selector": "stagewise", "size": 3, "repeats": 1, "bags": 0}
    dataset = panelist.read(frame, outcome="status", cohort="site")
    plan = Plan.of(dataset, resolve(layered(options, None, []), dataset))
    fold = next(at for at, each in enumerate(plan.resamples) if not each.weights[80:].all())
    values = dataset.features.values + 9.0 * (plan.resamples[fold].weights == 0)
    other = Plan.of(
        replace(dataset, features=replace(dataset.features, values=values)), plan.settings
    )
    is_same = [a == b for a, b in zip(calibrations(plan), calibrations(other), strict=True)]
    assert np.flatnonzero(is_same).tolist() == [fold]


def test_a_held_out_score_is_what_a_model_of_the_other_rows_predicts():
    frame = cohort(mixed=True)
    scores = study(frame, impute="nearest").predictions.query("resample == 1")
    is_held_out = frame["sample"].isin(scores["sample"])
    alone = study(frame[~is_held_out], impute="nearest").predict(
        frame[is_held_out], pipeline="auc+logistic"
    )
    np.testing.assert_allclose(alone.table["score"], scores["score"])


def test_noise_scores_a_half_while_the_papers_figures_look_excellent():
    forest, rls = [], []
    for seed in range(16):
        noise = cohort(60, 80, shift=0, seed=seed)
        options = {"selector": "rf", "bags": 0, "size": 10, "resamples": 6} | SMALL_FORESTS
        forest += study(noise, protocol="bootstrap", **options).pipelines
        rls += study(noise, protocol="loo", selector="rls", size=None).pipelines
    assert np.mean([each["optimistic"]["validated_auc"] for each in forest]) > 0.8
    assert np.mean([each["audit"]["validated_auc"] for each in forest]) > 0.8
    assert np.mean([each["optimistic"]["loo_error"] for each in rls]) < 0.15
    assert np.mean([each["audit"]["loo_error"] for each in rls]) < 0.15
    for pipelines in (forest, rls):
        held_out = np.mean([each["held_out"]["auc"]["estimate"] for each in pipelines])
        assert held_out == pytest.approx(0.5, abs=0.06)


def test_a_subjects_identity_is_no_signal():
    people = cohort(40, 60, shift=0)
    visits = (
        people.loc[people.index.repeat(4)]
        .rename(columns={"sample": "donor"})
        .reset_index(drop=True)
    )
    markers = visits.columns[2:]
    visits[markers] += 0.1 * np.random.default_rng(0).standard_normal((160, 60))
    options = {"classifier": "knn", "size": 20}
    grouped = study(visits, group="donor", **options)
    assert not grouped.verdict["signal"]
    assert grouped.predictions.groupby("group")["resample"].nunique().max() == 1
    unmarked = visits.drop(columns="donor")
    assert not study(unmarked, **options).verdict["signal"]
    assert study(unmarked, independent=True, **options).verdict["auc"]["estimate"] > 0.9
