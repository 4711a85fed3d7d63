import numpy as np
import pytest
from msgspec import json

from benchmarks.questions import cohorts
from benchmarks.questions import simulations as questions
from panelist.study.execution.progress import Progress
from panelist.study.questions.learning import Learning, _subsamples, learning
from panelist.validation.intervals import Interval
from panelist.validation.questions.sample_size import CurvePoint, project


def learnt(data):
    with cohorts.studied(data, **questions.STUDY) as (plan, worklist, comparison):
        return plan, comparison, learning(plan, worklist, Progress(), comparison)


def test_the_curve_rises_to_the_verdict_on_whole_groups():
    data = cohorts.two_classes(np.random.default_rng(0), 80, 0.8, repeats=2)
    plan, comparison, found = learnt(data)
    assert [point.groups for point in found.curve] == [20, 40, 64]
    assert found.curve[0].performance.estimate < found.curve[-1].performance.estimate
    assert found.curve[-1].performance == comparison.verdict.performance
    assert [point.samples for point in found.projection] == [240, 320, 480]
    assert json.decode(json.encode(found), type=Learning) == found
    for step in _subsamples(plan, 3, 0.9):
        assert all((each.weights[::2] == each.weights[1::2]).all() for each in step)


def test_noise_gets_only_what_could_have_been_detected():
    small, large = (
        learnt(cohorts.two_classes(np.random.default_rng(0), n, 0))[2] for n in (50, 200)
    )
    assert (small.curve, small.projection, small.validation) == ([], [], [])
    assert 0.6 < large.detectable < small.detectable < 0.9


def test_a_flat_curve_promises_less_than_a_steep_one():
    data = cohorts.two_classes(np.random.default_rng(0), 400, 0)

    def projected(*values):
        points = [
            CurvePoint(size, size, Interval(value, value - 0.05, value + 0.05))
            for size, value in zip((100, 200, 360), values, strict=True)
        ]
        return project(data.target.metric(data.groups), points, 400, 400)[-1].performance

    flat, steep = projected(0.8, 0.8, 0.8), projected(0.66, 0.74, 0.8)
    assert flat.estimate == pytest.approx(0.8, abs=0.015)
    assert steep.estimate > flat.estimate + 0.02
    assert flat.low == steep.low == 0.75
