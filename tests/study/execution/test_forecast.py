import pytest

import panelist
from panelist.report.progress import Introduced
from panelist.study.execution import forecast
from panelist.study.execution.tasks import TaskRunner


class Listener(Introduced):
    def __init__(self):
        self.done, self.done_at_estimate = 0, []

    def advance(self, *_):
        self.done += 1

    def note(self, text):
        if text.startswith("Estimated time"):
            self.done_at_estimate.append(self.done)


@pytest.mark.parametrize("is_large", [False, True])
def test_only_a_large_cohort_gets_its_estimate_before_any_whole_task(monkeypatch, is_large):
    data = panelist.read(panelist.example()[:90], outcome="outcome")
    options = {"selector": "stagewise,cart", "bags": 0, "folds": 3, "repeats": 1, "jobs": 1}
    plain = panelist.run(data, progress=False, **options)
    monkeypatch.setattr(forecast, "LONG_SECONDS", 0)
    monkeypatch.setattr(forecast, "PILOT_ROWS", 50 if is_large else 100)
    result = panelist.run(data, progress=(listener := Listener()), **options)
    (done,) = listener.done_at_estimate
    assert (done == 0) == is_large
    assert result.document == plain.document


@pytest.mark.parametrize(
    "options", [{}, {"selector": "auc,cfs", "protocol": "loo", "bags": 0, "repeats": 1}]
)
def test_the_estimate_counts_all_the_work_that_follows(monkeypatch, options):
    """By a clock on which a selection takes time in proportion to its rows."""
    run, spent, estimates = TaskRunner.run, [], []

    def clocked(self, task):
        records = run(self, task)
        for each in records:
            each.preparing_seconds = each.seconds = 0.0
            each.selector_seconds = float(task.resample.weights.mean())
        spent.append(records[0].selector_seconds)
        return records

    monkeypatch.setattr(TaskRunner, "run", clocked)
    monkeypatch.setattr(forecast, "duration", estimates.append)
    panelist.run(panelist.example()[:120], outcome="outcome", jobs=1, progress=False, **options)
    assert estimates == [pytest.approx(sum(spent), rel=0.3)]
