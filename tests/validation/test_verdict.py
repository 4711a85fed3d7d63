from dataclasses import astuple

import numpy as np
import pytest
from validation.held_out_tables import table

from panelist.validation.intervals import intervals
from panelist.validation.verdict import decide

Y = np.arange(200) % 2
NOISE = np.random.default_rng(0).standard_normal((30, 200))


def among_pipelines(scores, **options):
    held_out = table(scores, Y)
    count = len(scores)
    return held_out, decide(held_out, np.arange(count), np.full(count, 10), seed=0, **options)


def test_a_single_configuration_needs_no_correction():
    held_out, decision = among_pipelines([NOISE[0] + Y])
    assert astuple(decision.performance) == pytest.approx(astuple(intervals(held_out)[0]))
    assert decision.signal is True
    assert decision.added is None


def test_each_pipeline_takes_its_smallest_size_that_is_about_as_good():
    shifts = np.array([1.51, 1.5, 0.8, 0.5, 1.0, 0.2])
    held_out = table(NOISE[0] + shifts[:, None] * Y, Y)
    assert held_out.means[0] > held_out.means[1]
    decision = decide(held_out, np.array([7, 7, 7, 2, 2, 2]), np.array([9, 3, 1, 3, 9, 1]), seed=0)
    assert decision.chosen == 1
    assert decision.chosen_of_pipeline.tolist() == [4, 1]


def test_the_favourite_yields_only_to_a_clearly_better_rival():
    close = [NOISE[0] + 1.2 * Y, NOISE[1] + Y]
    held_out, decision = among_pipelines(close)
    runner_up = int(held_out.means.argmin())
    assert decision.chosen == 1 - runner_up
    assert among_pipelines(close, favourite=runner_up)[1].chosen == runner_up
    assert among_pipelines([*close, NOISE[2] + 3 * Y], favourite=runner_up)[1].chosen == 2


def test_the_best_of_many_useless_scores_is_no_signal():
    held_out, decision = among_pipelines(NOISE)
    assert held_out.means[decision.chosen] > 0.56
    assert decision.performance.estimate == pytest.approx(0.5, abs=0.03)
    assert decision.signal is False


@pytest.mark.parametrize("favourite", [None, 0, 29])
def test_poor_rivals_do_not_drag_a_strong_winner_down(favourite):
    held_out, decision = among_pipelines([*NOISE[:29], NOISE[29] + 1.3 * Y], favourite=favourite)
    assert decision.chosen == 29
    assert decision.performance.estimate == pytest.approx(held_out.means[29], abs=0.005)


@pytest.mark.parametrize("level", [0.5, 1.0])
def test_identical_configurations_give_their_common_auc(level):
    _, decision = among_pipelines([Y * (level - 0.5)] * 3)
    assert (decision.chosen, decision.performance.estimate, decision.signal) == (
        0,
        level,
        level == 1,
    )


def test_with_a_baseline_only_a_gain_is_a_signal():
    covariate = NOISE[0] + 1.2 * Y
    baseline = table([covariate], Y).scores[0]
    _, copies = among_pipelines(covariate + 0.2 * NOISE[1:], baseline=baseline)
    assert copies.performance.low > 0.5
    assert copies.added.low < 0 < copies.added.high
    assert not copies.signal
    held_out, markers = among_pipelines(covariate + NOISE[1:] + 2.5 * Y, baseline=baseline)
    alone = table([covariate], Y).means[0]
    assert markers.added.estimate == pytest.approx(markers.performance.estimate - alone)
    assert markers.performance.estimate < held_out.means[markers.chosen]
    assert markers.signal
