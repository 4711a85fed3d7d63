"""A thread's processor time, less what it spent on compiling and loading kernels."""

import threading
import time

from numba.core import event


class _Compiling(event.Listener, threading.local):
    depth, seconds = 0, 0.0

    def on_start(self, _: event.Event) -> None:
        self.seconds -= time.thread_time() * (not self.depth)
        self.depth += 1

    def on_end(self, _: event.Event) -> None:
        self.depth -= 1
        self.seconds += time.thread_time() * (not self.depth)


_COMPILING = _Compiling()
event.register("numba:compiler_lock", _COMPILING)


def working_time() -> float:
    return time.thread_time() - _COMPILING.seconds
