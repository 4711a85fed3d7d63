"""A second process that compiles a slow kernel into the cache while the first compiles others."""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from panelist.kernels.runtime.cache import UNDER_WAY, is_worth_saving


@contextmanager
def compile_ahead(kernel: Any, arguments: tuple[Any, ...]) -> Iterator[None]:
    """Compile the kernel for arguments of these types, beside a block that will need it later.

    Does nothing if there is no cache to write to, or if the kernel is there already. Should the
    second process fail, the block compiles the kernel itself.
    """
    signature = tuple(map(kernel.typeof_pyval, arguments))
    if not is_worth_saving(kernel, signature):
        yield
        return
    order = pickle.dumps((kernel.__module__, kernel.__name__, signature)).hex()
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, order],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as second:
        UNDER_WAY[kernel.py_func] = second
        try:
            yield
        finally:
            second.terminate()
            UNDER_WAY.pop(kernel.py_func, None)


if __name__ == "__main__":
    module, name, signature = pickle.loads(bytes.fromhex(sys.argv[1]))
    getattr(import_module(module), name).compile(signature)
