"""What every built-in selector and model must do."""

import doctest
import inspect
import sys

import numpy as np
import pytest
from numba.extending import is_jitted
from sklearn.base import clone
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.estimator_checks import check_estimator
from sklearn.utils.metaestimators import available_if

from panelist import classifiers, selectors
from panelist.kinds import KINDS, SAME_METHODS
from panelist.methods import available, every_location, load
from panelist.selectors import MRMR, AUCSelector, Bagged

QUICK = {"size": 3, "trees": 30, "refit_trees": 30, "bags": 3, "random_state": 0}


def quick(method):
    return method.set_params(**{name: QUICK[name] for name in QUICK.keys() & method.get_params()})


def survival(y):
    """Any numbers or labels as times to an event, in their order."""
    y = column_or_1d(y, warn=True)
    time = np.unique(y, return_inverse=True)[1]
    return np.rec.fromarrays([np.arange(len(y)) % 5 < 4, time])


def matched(y):
    """The later half of any numbers or labels as the cases, in two sets."""
    order = np.argsort(np.argsort(column_or_1d(y, warn=True), kind="stable"))
    return np.rec.fromarrays([2 * order >= len(order), order % 2])


STRUCTURED = {"survival": survival, "matched": matched}


class OnPlainTargets:
    """Lets scikit-learn's checks reach an estimator whose y has several fields."""

    def fit(self, X, y):
        if y is None:
            raise ValueError("This requires y to be passed, but the target y is None.")
        return super().fit(X, STRUCTURED[self.takes](check_array(y, ensure_2d=False, dtype=None)))

    @available_if(lambda self: hasattr(self, "predict"))
    def score(self, X, y):
        return super().score(X, STRUCTURED[self.takes](y))


LOCATIONS = every_location("selector") + every_location("classifier")
METHODS = [quick(load(location)()) for location in LOCATIONS]
METHODS.append(quick(Bagged(AUCSelector())))
every_method = pytest.mark.parametrize("method", METHODS, ids=lambda each: type(each).__name__)
Y = np.arange(40) % 2
X = np.random.default_rng(0).standard_normal((40, 6)) + Y[:, None]


@every_method
@pytest.mark.filterwarnings("ignore:No features were selected")
def test_passes_scikit_learns_checks(method, monkeypatch):
    if method.takes in STRUCTURED:
        adapted = type("Adapted", (OnPlainTargets, type(method)), {"__module__": "sys"})
        monkeypatch.setattr(sys, "Adapted", adapted, raising=False)  # where pickle finds it
        method = adapted(**method.get_params())
    check_estimator(method, on_skip=None)


@every_method
@pytest.mark.parametrize("bad", ["wrong", -0.5, np.nan, [-1]])
def test_every_parameter_refuses_a_bad_value(method, bad):
    method.check_parameters()
    for name in method.get_params(deep=False):
        spoilt = clone(method).set_params(**{name: bad})
        with pytest.raises(ValueError, match=f"^{name} must be"):
            spoilt.check_parameters()
        with pytest.raises(ValueError, match=f"^{name} must be"):
            spoilt.fit(X, Y)


@pytest.mark.parametrize("kind", KINDS)
def test_each_method_is_listed_under_its_kind_and_exported(kind):
    for role, package in {"selector": selectors, "classifier": classifiers}.items():
        for method in map(load, available(role, kind).values()):
            assert method.takes in (SAME_METHODS.get(kind, kind), "any")
            assert getattr(package, method.__name__) is method
            assert method.traits.default_classifier(kind) in available("classifier", kind)


@pytest.mark.parametrize(
    "y, message",
    [
        (Y, "structured array"),
        (np.rec.fromarrays([Y + 1.0, Y == 1]), "the event as true or false, and then the time"),
        (np.rec.fromarrays([Y == 1, Y - 0.5]), "at least 0"),
        (np.rec.fromarrays([Y == 2, Y]), "at least one event"),
    ],
)
def test_a_bad_survival_outcome_is_refused(y, message):
    with pytest.raises(ValueError, match=message):
        classifiers.CoxRidge().fit(X, y)


def test_the_vote_reads_y_as_its_selector_does():
    vote = Bagged(selectors.ConcordanceSelector(), size=1, bags=5, random_state=0)
    assert vote.fit(X, survival(X[:, 4])).get_support(indices=True) == [4]


def test_a_nested_selector_is_checked():
    with pytest.raises(ValueError, match="form must be 'difference' or 'quotient', not 'sum'"):
        Bagged(MRMR(form="sum")).check_parameters()


@every_method
def test_the_type_of_a_number_changes_nothing_and_compiles_nothing(method):
    def fitted(whole, real):
        values = {name: whole(2) for name in ("mtry", "top") if hasattr(method, name)}
        for name, value in method.get_params(deep=False).items():
            if type(value) is int:
                values[name] = whole(value)
            elif type(value) is float or name in ("cost", "gamma", "penalty"):
                values[name] = real(1)
        model = clone(method).set_params(**values)
        model.fit(X, STRUCTURED.get(method.takes, np.asarray)(Y))
        return model.scores_ if hasattr(model, "scores_") else model.rule_.score(X.T.copy())

    expected, before = fitted(int, float), compilations()
    assert before
    for real in (int, np.float32):
        np.testing.assert_array_equal(fitted(np.int32, real), expected)
    assert compilations() == before


def compilations():
    return sum(
        len(kernel.signatures)
        for name, module in list(sys.modules.items())
        if name.startswith("panelist.kernels.")
        for kernel in vars(module).values()
        if is_jitted(kernel)
    )


@every_method
def test_the_example_in_the_docstring_runs(method):
    kind = type(method)
    names = {name: getattr(each, name) for each in (classifiers, selectors) for name in dir(each)}
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(kind), names, "example", None, 0)
    failed, attempted = doctest.DocTestRunner(verbose=False).run(example)
    assert attempted and not failed
