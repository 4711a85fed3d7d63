import doctest

import pytest

import panelist


@pytest.mark.parametrize("name", ["Result", "Prediction", "Model"])
def test_the_example_in_the_docstring_runs(name):
    (example,) = doctest.DocTestFinder(recurse=False).find(getattr(panelist, name), globs={})
    failed, attempted = doctest.DocTestRunner(verbose=False).run(example)
    assert attempted
    assert not failed
