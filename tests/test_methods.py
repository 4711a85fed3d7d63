"""What every built-in selector and classifier must do."""

import doctest
import inspect
import sys

import numpy as np
import pytest
from numba.extending import is_jitted
from sklearn.base import clone
from sklearn.utils.estimator_checks import check_estimator

from panelist.methods import CLASSIFIERS, SELECTORS, load
from panelist.selectors import MRMR, AUCSelector, Bagged

QUICK = {"size": 3, "trees": 30, "refit_trees": 30, "bags": 3, "random_state": 0}


def quick(method):
    return method.set_params(**{name: QUICK[name] for name in QUICK.keys() & method.get_params()})


METHODS = [quick(load(location)()) for location in (*SELECTORS.values(), *CLASSIFIERS.values())]
METHODS.append(quick(Bagged(AUCSelector())))
every_method = pytest.mark.parametrize("method", METHODS, ids=lambda each: type(each).__name__)
Y = np.arange(40) % 2
X = np.random.default_rng(0).standard_normal((40, 6)) + Y[:, None]


@every_method
@pytest.mark.filterwarnings("ignore:No features were selected")
def test_passes_scikit_learns_checks(method):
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
        model = clone(method).set_params(**values).fit(X, Y)
        return model.scores_ if hasattr(model, "scores_") else model.decision_function(X)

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
    names = {kind.__name__: kind}
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(kind), names, "example", None, 0)
    failed, attempted = doctest.DocTestRunner(verbose=False).run(example)
    assert attempted and not failed
