"""A second process that compiles the slowest kernels into the cache while the first does others."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from panelist.kernels.glm.lasso import Plan, lasso_path
from panelist.kernels.glm.losses import LOGISTIC, Target
from panelist.kernels.glm.terms import scaled
from panelist.kernels.runtime.cache import is_worth_saving
from panelist.kernels.svm.dual import solve


@contextmanager
def compile_ahead(cores: int) -> Iterator[None]:
    """Compile the lasso and then the SVM beside the block, which should come to need them last.

    Does nothing with one core, with no cache to write to, or if the lasso is there already. The
    block never waits: what it does not find in the cache, it compiles itself.
    """
    if cores < 2 or not is_worth_saving(lasso_path):
        yield
        return
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as second:
        try:
            yield
        finally:
            second.terminate()


def run_slowest_kernels() -> None:
    """With arguments of the types that a study gives them."""
    y, halves = np.array([0.0, 1.0]), np.full(2, 0.5)
    rows, plan = np.arange(2), Plan(0.0, 0.5, 0.0, 0.1, 1, 0.1, 3, True)
    target = Target(LOGISTIC, y[None])
    lasso_path(scaled(np.eye(2), halves), rows, target, halves, np.eye(1), 0, rows, plan)
    solve(np.eye(2), 2 * y - 1, 2 * y - 1, np.zeros(2))


if __name__ == "__main__":
    run_slowest_kernels()
