"""Compiled kernels on disk, apart for each version of the kernels and each processor.

Numba's own cache watches a function's file alone, though its code includes the kernels it calls.
"""

import hashlib
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from subprocess import Popen, TimeoutExpired
from typing import Any

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile, NullCache
from numba.core.runtime import rtsys

from panelist.source import checksum_of_files, modules_in

# Read on import: an upgrade during a run must not lend its name to the old code.
SOURCE = checksum_of_files(modules_in("kernels"))
# Enough for a cluster's kinds of processor, or for going back and forth between branches.
FOLDERS_KEPT = 8
# The processes that are compiling a function now, and so will be done sooner than a fresh start.
UNDER_WAY: dict[Callable[..., Any], Popen[bytes]] = {}
PATIENCE_SECONDS = 60


def cache_for(function: Callable[..., Any]) -> Any:
    try:
        return _KernelCache(function)
    except RuntimeError:  # Numba found no folder that it may write to
        return NullCache()


def is_worth_saving(kernel: Any, signature: Any) -> bool:
    """Whether another process could save this one from compiling a kernel."""
    cache, codegen = kernel._cache, kernel.targetctx.codegen()
    with suppress(OSError):
        return isinstance(cache, _KernelCache) and cache.lacks(signature, codegen)
    return False


class _KernelCache(FunctionCache):
    """A disk that is full or forbidden costs a compilation, and no more."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        if other := UNDER_WAY.get(self._py_func):
            with suppress(TimeoutExpired):
                other.wait(PATIENCE_SECONDS)
        with suppress(OSError):
            self._turn_to(sig, target_context.codegen())
            # Numba's own would first import all that compiling needs, though only this runs.
            rtsys.initialize(target_context)
            with self._guard_against_spurious_io_errors():
                return self._load_overload(sig, target_context)
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            self._turn_to(sig, data.codegen)
            super().save_overload(sig, data)

    def lacks(self, signature: Any, codegen: Any) -> bool:
        folder = _folder(self.cache_path, codegen.magic_tuple())
        return not any(folder.glob(f"{self._stem(signature)}.*.nbc"))

    def _stem(self, signature: Any) -> str:
        return f"{self._impl.filename_base}-{_digest(signature)}"

    def _turn_to(self, signature: Any, codegen: Any) -> None:
        # Numba numbers the entries of one index without a lock, so two processes that start
        # together can swap them. With an index for each signature, both write the same.
        folder = _folder(self.cache_path, codegen.magic_tuple())
        self._cache_file = IndexDataCacheFile(str(folder), self._stem(signature), SOURCE)


@cache
def _folder(parent: str, processor: tuple[str, ...]) -> Path:
    """Marks the folder as used, and removes those that have lain unused the longest."""
    checks_bounds = numba.config.BOUNDSCHECK  # type: ignore[attr-defined]
    key = _digest(
        [SOURCE, processor, numba.__version__, sys.implementation.cache_tag, checks_bounds]
    )
    folder = Path(parent, f"compiled-{key}")
    folder.mkdir(exist_ok=True)
    with suppress(OSError):  # another user's, or another process is clearing up too
        folder.touch()
        folders = sorted(Path(parent).glob("compiled-*"), key=lambda each: each.stat().st_mtime)
        for stale in [each for each in folders if each != folder][: 1 - FOLDERS_KEPT]:
            shutil.rmtree(stale)
    return folder


def _digest(value: Any) -> str:
    return hashlib.sha256(str(value).encode()).hexdigest()[:16]
