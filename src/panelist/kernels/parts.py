"""How the parts of the tree kernels are compiled."""

from typing import cast

from numba.extending import register_jitable

from panelist.kernels.jit import Function


def exact_part(function: Function) -> Function:
    """A function that only kernels call: it cannot allocate, and so counts no references.

    Its arithmetic is never reordered, so equally good splits stay exactly equal.
    """
    return cast(Function, register_jitable(_nrt=False, error_model="numpy")(function))


def inline_part(function: Function) -> Function:
    """The same, always merged into its caller, so that lanes stay in registers."""
    register = register_jitable(_nrt=False, error_model="numpy", forceinline=True)
    return cast(Function, register(function))
