"""How the parts of a kernel are compiled, where they are short and called very often."""

from collections.abc import Callable
from typing import cast

from numba.extending import register_jitable

from panelist.kernels.jit import Function


def inner_kernel(function: Function) -> Function:
    """A vector kernel that only kernels call, and that allocates nothing.

    It needs no entry point for Python, which takes long to compile, and counts no references to
    its arrays, which can take longer than its loops.
    """
    fastmath = {"reassoc", "contract", "nsz", "arcp"}
    register: Callable[[Function], object] = register_jitable(
        _nrt=False, error_model="numpy", fastmath=fastmath
    )
    return cast(Function, register(function))
