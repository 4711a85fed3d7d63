import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from validation.held_out_tables import table

from panelist.kinds.binary.outcome import Binary
from panelist.validation.resamples import cross_validation
from panelist.validation.verdict.choice import decide
from panelist.validation.verdict.race import PartlyHeldOut, may_catch_up

Y = np.arange(200) % 2
NOISE = np.random.default_rng(0).standard_normal((30, 200))
FOLDS = cross_validation(Binary(Y), np.arange(200), 5, 2, 0)


def raced(scores, dropped):
    """The `dropped` configurations have only the first of two repeats, and then rubbish."""
    whole = table(scores, Y, weights=FOLDS)
    reach = np.where(dropped, len(Y), 2 * len(Y))
    scores = np.where(np.arange(2 * len(Y)) < reach[:, None], whole.scores, -Y[whole.row])
    return PartlyHeldOut(whole.outcome, whole.groups, whole.row, whole.resample, scores, reach)


def test_a_dropped_rival_counts_by_the_folds_that_it_was_scored_in():
    scores = NOISE[:2] + Y
    held_out = raced(scores, [False, True])
    aucs = [[roc_auc_score(Y[fold == 0], each[fold == 0]) for fold in FOLDS] for each in scores]
    assert held_out.means == pytest.approx([np.mean(aucs[0]), np.mean(aucs[1][:5])])
    first_repeat = table(scores[1:], Y, weights=FOLDS[:5])
    assert held_out.covariance[1, 1] == pytest.approx(first_repeat.covariance[0, 0])


def test_dropped_rivals_still_weigh_on_the_verdict():
    scores = NOISE[np.argsort(-table(NOISE, Y).means)]
    alone = decide(table(scores[:1], Y), np.arange(1), np.ones(1), seed=0)
    verdict = decide(raced(scores, np.arange(30) > 0), np.arange(30), np.ones(30), seed=0)
    assert verdict.performance.estimate < alone.performance.estimate - 0.04


def test_a_baseline_after_the_configurations_counts_in_every_fold():
    held_out, baseline = raced(NOISE[:2] + [[2], [1]] * Y, [False, True]), table([NOISE[2]], Y)
    verdict = decide(held_out, np.arange(2), np.ones(2), baseline=baseline.scores[0], seed=0)
    assert verdict.added.estimate == pytest.approx(verdict.performance.estimate - baseline.means[0])


@pytest.mark.parametrize(
    ("repeats", "stays"), [(1, [False, True, True]), (4, [False, False, True])]
)
def test_a_rival_needs_a_growing_lead_over_the_favourites_best_size(repeats, stays):
    favourite = [NOISE[0] + 0.3 * Y, NOISE[0] + Y]
    rivals = [NOISE[0] + shift * Y for shift in (0.9, 1.03, 2)]
    held_out = table(favourite + rivals, Y)
    assert may_catch_up(held_out, np.arange(5) < 2, repeats)[2:].tolist() == stays
