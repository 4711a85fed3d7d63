"""Lets threads share the prepared rows of a resample, and bounds how many are in memory."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Condition, Lock

from panelist.data.preparation.prepare import PreparedBlock


@dataclass
class _Slot:
    users: int = 0
    prepared: PreparedBlock | None = None
    preparing: Lock = field(default_factory=Lock)


class PreparedCache:
    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._slots: dict[Hashable, _Slot] = {}
        self._changed = Condition()

    @contextmanager
    def borrow(
        self, key: Hashable, prepare: Callable[[], PreparedBlock]
    ) -> Iterator[PreparedBlock]:
        """The pool of that key. Waits while every slot is in use for another."""
        with self._changed:
            self._changed.wait_for(lambda: key in self._slots or self._make_room())
            slot = self._slots.setdefault(key, _Slot())
            slot.users += 1
            self._changed.notify_all()
        try:
            with slot.preparing:
                slot.prepared = slot.prepared or prepare()
            yield slot.prepared
        finally:
            with self._changed:
                slot.users -= 1
                self._changed.notify_all()

    def _make_room(self) -> bool:
        if len(self._slots) < self._capacity:
            return True
        for key, slot in self._slots.items():
            if not slot.users:
                del self._slots[key]
                return True
        return False

    def __reduce__(self) -> tuple[type, tuple[int]]:
        """A worker starts with none."""
        return PreparedCache, (self._capacity,)
