"""Survival models from elsewhere, which predict either a risk or a time."""

import numpy as np
import pytest
from sklearn.base import BaseEstimator
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from panelist.data.preparation.training import Training
from panelist.kinds.survival.outcome import Survival
from panelist.models.outside import as_classifier


class FailureTime(BaseEstimator):
    """Follows scikit-survival: y holds the event and the time, and `predict` may give either."""

    def __init__(self, predicts="time"):
        self.predicts = predicts

    def fit(self, X, y):
        event, time = (y[name] for name in y.dtype.names)
        self.model_ = LinearRegression().fit(X[event], np.log(time[event]))
        return self

    def predict(self, X):
        log_time = self.model_.predict(X)
        return {"time": np.exp(log_time), "log time": log_time, "risk": -log_time}[self.predicts]

    def score(self, X, y):
        return 0.5


@pytest.mark.parametrize("predicts", ["time", "log time", "risk"])
@pytest.mark.parametrize(
    "wrapped",
    [
        lambda model: model,
        lambda model: make_pipeline(StandardScaler(), model),
        lambda model: GridSearchCV(model, {}, cv=2),
    ],
)
def test_a_higher_score_means_a_sooner_event_whatever_the_model_predicts(predicts, wrapped):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((200, 3))
    time, is_training = rng.exponential(np.exp(-2 * X[:, 0])), np.arange(200) < 100
    outcome = Survival(np.minimum(time, 5), time < 5)
    model = as_classifier(wrapped(FailureTime(predicts)))
    rule = model.train(Training.of(X, outcome, is_training), rng)
    scores, rows = rule.score(X[100:].T.copy()), np.arange(100, 200)
    assert outcome.metric(np.arange(200)).value(scores, rows) > 0.75
    own = FailureTime("risk").fit(X[:100], np.rec.fromarrays([time < 5, time])[:100])
    np.testing.assert_array_equal(np.argsort(scores), np.argsort(own.predict(X[100:])))
