"""How every kernel is compiled: cached on disk, and free of the GIL so that threads scale."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit
from numba.extending import register_jitable

from panelist.kernels.runtime.cache import cache_for
from panelist.kernels.runtime.linking import KernelCompiler, PartCompiler

Function = TypeVar("Function", bound=Callable[..., Any])


def _compiler(**options: Any) -> Callable[[Function], Function]:
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}

    def compile_lazily(function: Function) -> Function:
        dispatcher = njit(pipeline_class=KernelCompiler, **options)(function)
        dispatcher._cache = cache_for(function)
        return cast(Function, dispatcher)

    return compile_lazily


def _part(**options: Any) -> Callable[[Function], Function]:
    """For functions that only kernels call, which compile much faster than kernels do.

    Unless they allocate, they count no references to their arrays, which can take longer than
    their loops.
    """
    options = {"_nrt": False, "error_model": "numpy", "pipeline_class": PartCompiler} | options

    def register(function: Function) -> Function:
        return cast(Function, register_jitable(**options)(function))

    return register


# Sums may be reordered, so loops vectorise; NaN and infinity keep their meaning.
_REORDER = {"reassoc", "contract", "nsz", "arcp"}

kernel = _compiler()
vector_kernel = _compiler(fastmath=_REORDER)
inline_kernel = _compiler(inline="always")
# Never reordered, so equally good splits stay exactly equal.
exact_part = _part()
vector_part = _part(fastmath=_REORDER)
inline_part = _part(forceinline=True)
allocating_part = _part(fastmath=_REORDER, _nrt=True)
