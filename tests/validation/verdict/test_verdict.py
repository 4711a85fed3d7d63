from dataclasses import astuple

import numpy as np
import pytest
from validation.held_out_tables import table

from panelist.validation.intervals import intervals
from panelist.validation.verdict.choice import decide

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


SIZES = np.array([1, 2, 3, 5, 7, 10, 15, 20])


def along_sizes(scores):
    held_out = table(scores, Y)
    return held_out, decide(held_out, np.zeros(len(SIZES), int), SIZES, seed=0)


def test_the_size_is_steady_where_the_peak_of_a_flat_curve_is_not():
    shifts = np.array([0.6, 0.9, 1.2, 1.5, 1.5, 1.5, 1.5, 1.5])[:, None]
    chosen, peaks = [], []
    for seed in range(30):
        wobble = 0.12 * np.random.default_rng(seed).standard_normal((len(SIZES), len(Y)))
        held_out, decision = along_sizes(NOISE[0] + shifts * Y + wobble)
        chosen.append(SIZES[decision.chosen])
        peaks.append(SIZES[held_out.means.argmax()])
    assert set(peaks) == {5, 7, 10, 15, 20}
    assert set(chosen) <= {5, 7, 10}
    assert np.log(chosen).std() < np.log(peaks).std() / 2


@pytest.mark.parametrize("shift", [1.5, 20])
def test_one_marker_is_taken_where_one_suffices(shift):
    _, decision = along_sizes([NOISE[0] + shift * Y] * len(SIZES))
    assert decision.chosen == decision.compact == 0
    assert decision.compact_performance == decision.performance


def test_markers_that_keep_helping_are_all_taken():
    _, decision = along_sizes(NOISE[0] + 0.35 * np.sqrt(SIZES)[:, None] * Y)
    assert SIZES[decision.chosen] == SIZES[decision.compact] == 20


def test_the_compact_panel_is_the_smallest_that_is_nearly_as_good_with_a_figure_of_its_own():
    shifts = np.array([0.8, 1.2, 1.5, 1.5, 1.52, 1.62, 1.62, 1.62])[:, None]
    held_out, decision = along_sizes(NOISE[0] + shifts * Y)
    assert SIZES[decision.compact] == 3 < SIZES[decision.chosen]
    compact = decision.compact_performance
    assert compact.low < compact.estimate <= held_out.means[decision.compact] < compact.high
    assert compact.estimate == pytest.approx(held_out.means[decision.compact], abs=0.02)


def test_the_compact_panel_comes_from_the_winning_pipeline():
    held_out = table(NOISE[0] + np.array([1.5, 0.5, 1.55])[:, None] * Y, Y)
    decision = decide(held_out, np.array([0, 1, 1]), np.array([1, 1, 5]), seed=0)
    assert decision.chosen == decision.compact == 2


def test_a_compact_panel_of_noise_is_corrected_too():
    held_out, decision = along_sizes(
        NOISE[np.argsort(table(NOISE, Y).means)[[0, 1, 2, 3, 28, 4, 5, 29]]]
    )
    assert held_out.means[decision.compact] > 0.55
    assert decision.compact_performance.estimate < 0.52


def test_only_a_chosen_models_lower_limit_stops_just_below_chance():
    few = Y[:40]
    held_out = table(NOISE[:, :40] + 0.2 * few, few)
    decision = decide(held_out, np.arange(30), np.ones(30), seed=0)
    assert decision.performance.estimate > 0.5
    assert decision.performance.low == pytest.approx(0.45)
    fixed = held_out.take([np.abs(held_out.means - decision.performance.estimate).argmin()])
    assert decide(fixed, np.arange(1), np.ones(1), seed=0).performance.low < 0.4
