import gc
import os
import re
import subprocess
import sys
from unittest.mock import MagicMock

import numpy as np
import pytest
from numba.core.caching import NullCache
from svm_cases import shifted

from panelist.data.preparation.training import Training
from panelist.kernels.glm.lasso import lasso_path
from panelist.kernels.glm.logistic import row_loss
from panelist.kernels.runtime import ahead
from panelist.kernels.runtime.cache import UNDER_WAY
from panelist.kernels.runtime.jit import vector_kernel
from panelist.kernels.stats.gaps import gather
from panelist.kinds.binary.outcome import Binary
from panelist.kinds.classes.outcome import Classes
from panelist.kinds.continuous.outcome import Continuous
from panelist.kinds.survival.outcome import Survival
from panelist.models.linear.lasso_path import LassoProblem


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


@pytest.mark.parametrize("kind", ["binary", "continuous", "survival", "classes"])
def test_what_is_compiled_ahead_is_what_a_fit_needs(monkeypatch, kind):
    codes = np.arange(40) % 3
    outcome = {
        "binary": Binary(codes % 2),
        "continuous": Continuous(codes * 1.0),
        "survival": Survival(codes + 1.0, codes < 2),
        "classes": Classes(codes, ("a", "b", "c")),
    }[kind]
    LassoProblem.of(Training.of(shifted(40, 3)[0], outcome)).path()
    monkeypatch.setattr(ahead, "is_worth_saving", asked := MagicMock(return_value=False))
    with LassoProblem.of(Training.of(np.zeros((40, 1)), outcome)).compiled_ahead():
        assert asked.call_args.args[1] in lasso_path.signatures


def test_a_kernel_that_is_compiled_ahead_is_loaded_and_not_compiled_again(tmp_path):
    script = """
import numpy as np
from panelist.kernels.runtime.ahead import compile_ahead
from panelist.kernels.runtime.cache import UNDER_WAY
from panelist.kernels.stats.gaps import gather
arguments = np.eye(2), np.arange(2), np.arange(1)
for _ in range(2):
    with compile_ahead(gather, arguments):
        print(len(UNDER_WAY), gather(*arguments).tolist(), len(gather.stats.cache_misses))
"""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed.splitlines() == ["1 [[1.0], [0.0]] 0", "0 [[1.0], [0.0]] 0"]


@pytest.mark.parametrize("has_cache", [True, False])
def test_a_second_process_needs_a_cache_and_ends_with_the_study(monkeypatch, tmp_path, has_cache):
    monkeypatch.setattr(subprocess, "Popen", popen := MagicMock())
    monkeypatch.setattr(gather._cache, "_cache_path", str(tmp_path))
    if not has_cache:
        monkeypatch.setattr(gather, "_cache", NullCache())
    with pytest.raises(KeyboardInterrupt), ahead.compile_ahead(gather, (np.eye(2),)):
        raise KeyboardInterrupt
    assert popen.called == popen.return_value.__enter__.return_value.terminate.called == has_cache
    assert not UNDER_WAY
