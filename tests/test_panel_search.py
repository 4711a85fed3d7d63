"""The whole study as a scikit-learn estimator."""

import numpy as np
import pandas as pd
import pytest
from cohorts import QUICK, cohort, study
from kind_cohorts import cohort_of
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.utils.estimator_checks import check_estimator

from panelist import PanelSearch, Stop

FRAME = cohort(mixed=True)
X, Y = FRAME.drop(columns=["sample", "status"]), FRAME["status"]
SMALL = {"selector": "stagewise", "size": 2, "folds": 2, "repeats": 1, "jobs": 1}


# One check gives a regressor its outcome as a feature, at which a study stops unless it is kept.
@pytest.mark.parametrize("options", [{}, {"continuous": True, "keep": "*"}], ids=str)
@pytest.mark.filterwarnings("ignore::UserWarning", "ignore:invalid value encountered in cast")
def test_passes_scikit_learns_checks(options):
    check_estimator(PanelSearch(**SMALL, **options), on_skip=None)


def test_it_is_the_study_that_run_makes():
    search, result = (
        PanelSearch(**QUICK, positive="case").fit(X, Y),
        study(FRAME.drop(columns="sample")),
    )
    assert search.result_.verdict == result.verdict
    assert set(X.columns[search.get_support()]) == set(result.panel)
    assert search.transform(X).shape == (80, 3)
    new = cohort(30, seed=1, mixed=True)[X.columns]
    table = result.predict(new).table
    assert search.classes_.tolist() == ["case", "control"]
    assert np.allclose(search.predict_proba(new)[:, 0], table["probability"])
    assert (search.predict(new) == table["predicted"]).all()
    with pytest.warns(UserWarning, match="deserve doubt"):
        search.predict(new.assign(**{name: 1000 * new[name] for name in ("m0", "m1", "m2")}))


@pytest.mark.filterwarnings("ignore:These predictions deserve doubt")
def test_it_takes_groups_and_is_tuned_like_any_other():
    pairs = np.arange(80) // 2
    assert PanelSearch(**SMALL).fit(X, Y, groups=pairs).result_.data["groups"] == 40
    tuned = GridSearchCV(PanelSearch(**SMALL), {"size": [1, 3]}, cv=2, scoring="roc_auc").fit(X, Y)
    assert tuned.best_params_ == {"size": 3}
    assert clone(tuned.best_estimator_).get_params()["size"] == 3
    with pytest.raises(TypeError, match="Did you mean 'selector'"):
        PanelSearch(selctor="auc")


def test_survival_takes_a_column_of_times_or_a_structured_array():
    frame = cohort_of("survival", 200)
    markers = frame.filter(regex=r"m\d")
    timed = PanelSearch(**SMALL, time="months")
    assert cross_val_score(timed, frame[[*markers, "months"]], frame["died"], cv=2).mean() > 0.7
    y = np.rec.fromarrays([frame["died"] == 1, frame["months"]])
    search = PanelSearch(**SMALL).fit(markers, y)
    assert search.get_feature_names_out().tolist() == ["m0", "m1"]
    assert not hasattr(search, "predict_proba")
    assert np.corrcoef(search.predict(markers), frame["m0"] - frame["m1"])[0, 1] > 0.9
    assert search.score(markers, y) > 0.7


def test_noise_gives_a_warning_and_no_support_and_a_leak_stops():
    noise = cohort(shift=0).filter(like="m").drop(columns="sample")
    with pytest.warns(UserWarning, match="no usable panel"):
        assert not PanelSearch(**SMALL).fit(noise, Y).get_support().any()
    with pytest.raises(Stop, match="treated"):
        PanelSearch(**SMALL).fit(pd.concat([noise, (Y == "case").rename("treated")], axis=1), Y)
