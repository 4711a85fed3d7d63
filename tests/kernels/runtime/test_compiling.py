import gc
import re
import subprocess
from unittest.mock import MagicMock

import numpy as np
import pytest
from numba.core.caching import NullCache
from svm_cases import shifted

from panelist.classifiers import SVM, LogisticLasso
from panelist.kernels.glm.lasso import lasso_path
from panelist.kernels.glm.logistic import row_loss
from panelist.kernels.runtime import ahead
from panelist.kernels.runtime.cache import is_worth_saving
from panelist.kernels.runtime.jit import vector_kernel
from panelist.kernels.svm.dual import solve


def test_a_kernel_shares_no_function_with_another():
    """Which copy of a shared function runs would depend on what was compiled before."""

    @vector_kernel
    def losses(logits):
        found = np.empty(len(logits))
        for row in range(len(logits)):
            found[row] = row_loss(logits[row], 1.0)
        return found

    losses._cache, logits = NullCache(), np.linspace(-9, 9, 50)
    np.testing.assert_allclose(losses(logits), np.logaddexp(0, -logits), rtol=1e-8)
    assert not re.findall(r"define linkonce_odr .*@_ZN", *losses.inspect_llvm().values())
    assert gc.isenabled()


def test_what_is_compiled_ahead_is_what_a_fit_needs():
    for classifier in (LogisticLasso(), SVM()):
        classifier.fit(*shifted(40, 3)[:2])
    needed = [list(kernel.signatures) for kernel in (lasso_path, solve)]
    ahead.run_slowest_kernels()
    assert [kernel.signatures for kernel in (lasso_path, solve)] == needed


@pytest.mark.parametrize(
    ("cores", "cache", "starts"),
    [(2, "empty", True), (1, "empty", False), (2, "filled", False), (2, "none", False)],
)
def test_a_second_process_starts_only_where_it_helps(monkeypatch, tmp_path, cores, cache, starts):
    monkeypatch.setattr(subprocess, "Popen", popen := MagicMock())
    ahead.run_slowest_kernels()
    monkeypatch.setattr(lasso_path._cache, "_cache_path", str(tmp_path))
    assert is_worth_saving(lasso_path)
    if cache == "filled":
        (folder,) = tmp_path.iterdir()
        (folder / f"{lasso_path._cache._impl.filename_base}-0.1.nbc").touch()
    if cache == "none":
        monkeypatch.setattr(lasso_path, "_cache", NullCache())
    with pytest.raises(KeyboardInterrupt), ahead.compile_ahead(cores):
        raise KeyboardInterrupt
    assert popen.called == popen.return_value.__enter__.return_value.terminate.called == starts
