"""A model at another site."""

import json
from functools import cache

import numpy as np
import pandas as pd
import pytest
from cohorts import cohort, study
from scipy.special import expit, log_expit
from sklearn.linear_model import LogisticRegression

import panelist
from benchmarks.questions.recalibration import OUTCOMES, recalibrated, site
from panelist import InputError
from panelist.validation.shrinkage import supported_change

MARKERS = ["m0", "m1", "m2"]


def clinic(samples, seed, shift=1.8, factor=1.0):
    frame = cohort(samples, seed=seed)
    frame[MARKERS] = factor * (frame[MARKERS] + shift)
    return frame


def estimate(found, name):
    return found.validation[name]["estimate"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    study(cohort(200), out=(folder := tmp_path_factory.mktemp("sites") / "study"))
    return folder


@pytest.fixture(scope="module")
def local(folder):
    return panelist.recalibrate(
        folder, clinic(60, 1), outcome="status", out=folder.parent / "local"
    )


def test_it_gives_back_the_classes_that_predict_withheld(folder, local):
    later = clinic(300, 2)
    before = panelist.predict(folder, later, outcome="status")
    assert before.table["predicted"].isna().all() and "panelist recalibrate" in before.notes[0]
    after = panelist.predict(folder.parent / "local", later, outcome="status")
    assert after.table["predicted"].notna().all() and not after.shifts
    assert after.table["score"].equals(before.table["score"])
    assert estimate(before, "specificity") < 0.3 and estimate(after, "specificity") > 0.85
    assert estimate(after, "sensitivity") > 0.85
    assert local.predict(later).table["probability"].equals(after.table["probability"])
    assert (local.model.predict(later) == after.table["predicted"]).all()
    # It is this site's model now.
    assert local.predict(clinic(100, 3, shift=-0.5)).table["predicted"].isna().all()


def test_its_folder_has_the_figures_and_recalls_both_sets_of_samples(folder, local):
    out = folder.parent / "local"
    record = json.loads((out / "recalibration.json").read_text())
    assert record["before"]["brier"]["estimate"] > 0.3 > 0.1 > record["brier"]["estimate"]
    assert "Recalibrated on 30 case and 30 control samples" in (out / "report.html").read_text()
    mixed = pd.concat([clinic(60, 1), cohort(200)[:4], clinic(40, 2)])
    found = panelist.predict(out, mixed, outcome="status").validation
    assert (found["in_training"], found["samples"]) == (64, 40)
    assert len(panelist.predict(out / "model", mixed[:1]).table) == 1
    with pytest.raises(InputError, match="recalibrated model"):
        panelist.load(out)


def test_no_figure_rests_on_a_sample_that_shaped_it(folder, local):
    """With a value moved, the other folds' predictions change, and those of its own do not."""
    for options in ({}, {"rescale": True}):
        frames = clinic(60, 1), clinic(60, 1)
        frames[1].loc[0, MARKERS] += 1.5
        first, second = (
            panelist.recalibrate(folder, each, outcome="status", **options).table["probability"]
            for each in frames
        )
        assert (first == second).sum() == 5


def test_a_rescaled_site_needs_no_option_later(folder):
    other_units = clinic(60, 1, factor=1000)
    with pytest.raises(InputError, match="recalibrate --rescale"):
        panelist.recalibrate(folder, other_units, outcome="status")
    out = folder.parent / "rescaled"
    panelist.recalibrate(folder, other_units, outcome="status", rescale=True, out=out)
    later = clinic(200, 2, factor=1000)
    found = panelist.predict(out, later, outcome="status")
    assert estimate(found, "error") < 0.12
    assert panelist.predict(out, later[:1]).table["score"][0] == found.table["score"][0]


def test_a_model_of_several_cohorts_then_scores_one_sample_of_a_new_site():
    sites = [clinic(60, seed, shift=3 * seed).assign(site=f"s{seed}") for seed in range(3)]
    result, later = study(pd.concat(sites), cohort="site"), clinic(200, 5, shift=-4)
    with pytest.raises(InputError, match="cannot show theirs"):
        result.predict(later[:1])
    found = recalibrated(result, clinic(60, 4, shift=-4), outcome="status")
    whole = found.predict(later, outcome="status")
    assert estimate(whole, "error") < 0.15
    assert found.predict(later[:1]).table["probability"][0] == whole.table["probability"][0]
    two = pd.concat([clinic(30, seed).assign(site=f"t{seed}") for seed in (6, 7)])
    with pytest.raises(InputError, match="for one site"):
        recalibrated(result, two, outcome="status")


def test_the_threshold_keeps_its_aim_or_takes_a_new_one(folder):
    aimed, later = study(cohort(200), specificity=0.97), clinic(1000, 2)
    for found, target in (
        (recalibrated(aimed, clinic(300, 1), outcome="status"), 0.97),
        (panelist.recalibrate(folder, clinic(300, 1), outcome="status", specificity=0.7), 0.7),
    ):
        reached = estimate(found.predict(later, outcome="status"), "specificity")
        assert reached == pytest.approx(target, abs=0.25 * (1 - target) + 0.015)
    with pytest.raises(InputError, match="needs at least 37 independent"):
        recalibrated(aimed, clinic(40, 1), outcome="status")
    fixed = recalibrated(study(cohort(200), threshold=0.2), clinic(60, 1), outcome="status")
    assert fixed.scores.threshold == 0.2


def test_a_prevalence_moves_the_probabilities_and_not_the_calls(folder, local):
    rare = panelist.recalibrate(folder, clinic(60, 1), outcome="status", prevalence=0.05)
    usual, moved = (each.predict(clinic(50, 2)).table for each in (local, rare))
    assert moved["predicted"].equals(usual["predicted"])
    odds = [each["probability"] / (1 - each["probability"]) for each in (usual, moved)]
    assert np.allclose(odds[0] / odds[1], 19, rtol=0.01)


@cache
def study_of(kind):
    quick = {"selector": "stagewise", "size": 2, "folds": 3, "repeats": 1, "progress": False}
    return panelist.run(site(kind, 400, np.random.default_rng(0)), **OUTCOMES[kind], **quick)


@pytest.mark.parametrize("kind", OUTCOMES)
def test_every_kind_gains_where_the_level_shifts_and_loses_little_elsewhere(kind, tmp_path):
    rng, told, result = np.random.default_rng(1), OUTCOMES[kind], study_of(kind)
    error = "rmse" if kind == "continuous" else "brier"
    for level, most in ((0.0, 1.03), (2.0, 0.9)):
        later = site(kind, 600, rng, level)
        found = recalibrated(result, site(kind, 80, rng, level), **told)
        after = found.predict(later, **told)
        assert estimate(after, error) < most * estimate(result.predict(later, **told), error)
    found.save(tmp_path / "local")
    pd.testing.assert_frame_equal(
        panelist.predict(tmp_path / "local", later, **told).table, after.table
    )


def test_follow_up_must_reach_the_horizon():
    frame = site("survival", 200, np.random.default_rng(1))
    horizon = study_of("survival").model.horizon
    with pytest.raises(InputError, match="wait for longer follow-up"):
        recalibrated(study_of("survival"), frame[frame["time"] < horizon], **OUTCOMES["survival"])


def test_the_change_grows_with_the_samples_up_to_the_plain_fit():
    rng = np.random.default_rng(0)
    x = rng.normal(0, 1.5, 20_000)
    y = rng.random(len(x)) < expit(0.6 + 0.7 * x)

    def change(rows):
        signs = 2 * y[rows] - 1
        return supported_change(lambda a, b: log_expit(signs * (a + b * x[rows])).sum())

    plain, many = LogisticRegression(C=1e9).fit(x[:, None], y), change(slice(None))
    expected = plain.intercept_.item(), plain.coef_.item()
    assert (many.level.item(), many.factor) == pytest.approx(expected, abs=0.002)
    # Of a small sample's departure, most is chance and is not followed.
    followed = []
    for size in (20, 500):
        parts = [slice(at * size, (at + 1) * size) for at in range(20)]
        apart = [abs(y[rows].mean() - expit(x[rows]).mean()) for rows in parts]
        found = [change(rows) for rows in parts]
        moved = [
            abs(np.mean(expit(each.level + each.factor * x[rows]) - expit(x[rows])))
            for each, rows in zip(found, parts, strict=True)
        ]
        followed.append(sum(moved) / sum(apart))
    assert followed[0] < 0.7 and 0.95 < followed[1] < 1.01


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (clinic(60, 1), {"outcome": None}, "Name their column with --outcome"),
        (clinic(8, 1), {}, "at least 10 independent samples"),
        (clinic(60, 1)[::2], {}, "do not hold both classes"),
        (cohort(200), {}, "has not seen, and there are 0"),
        (clinic(60, 1), {"specificity": 0.9, "sensitivity": 0.9}, "both"),
        (clinic(60, 1), {"horizon": 5}, "--horizon"),
    ],
)
def test_samples_that_cannot_recalibrate_are_refused(folder, frame, options, message):
    with pytest.raises(InputError, match=message):
        panelist.recalibrate(folder, frame, **{"outcome": "status"} | options)


def test_it_replaces_no_study_and_no_strange_files(folder, local, tmp_path):
    (tmp_path / "notes.txt").touch()
    mine = folder.parent / "local"
    for source, out, overwrite, message in (
        (folder, folder, True, "holds a study"),
        (folder, tmp_path, False, "notes.txt"),
        (mine, mine, True, "is an input"),
    ):
        with pytest.raises(InputError, match=message):
            panelist.recalibrate(
                source, clinic(60, 2), outcome="status", out=out, overwrite=overwrite
            )
