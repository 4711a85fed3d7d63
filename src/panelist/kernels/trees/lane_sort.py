"""Eight independent sorts at once, one in each lane, with no branch that depends on the keys."""

from collections.abc import Sequence

from panelist.arrays import Array
from panelist.kernels.runtime.jit import exact_part
from panelist.kernels.runtime.lanes import network, spread, store

_LAST = 2**31 - 1


def _merging(wires: Sequence[int]) -> list[tuple[int, int]]:
    """Batcher's odd-even network for two sorted halves."""
    if len(wires) == 2:
        return [(wires[0], wires[1])]
    neighbours = zip(wires[1:-1:2], wires[2::2], strict=True)
    return [*_merging(wires[::2]), *_merging(wires[1::2]), *neighbours]


def _sorting(wires: Sequence[int]) -> list[tuple[int, int]]:
    half = len(wires) // 2
    return _sorting(wires[:half]) + _sorting(wires[half:]) + _merging(wires) if half else []


_sort_8 = network(_sorting(range(8)))
_sort_16 = network(_sorting(range(16)))
_merge_8 = network(_merging(range(8)))
_sort_bitonic_8 = network([(i, i + gap) for gap in (4, 2, 1) for i in range(8) if not i & gap])


@exact_part
def padded_length(count: int) -> int:
    padded = 8
    while padded < count:
        padded *= 2
    return padded


@exact_part
def sort_lanes(keys: Array, count: int) -> None:
    """Sort the first `count` runs of int32 `keys`, which needs room for 2·count + 8 runs.

    This is a bitonic merge sort that takes three of its levels in each pass over memory.
    """
    padded = padded_length(count)
    for run in range(count, padded):
        store(keys, run, spread(_LAST, keys))
    if padded == 8:
        _sort_8(keys, 0, 4, 1)
        return
    for start in range(0, count, 16):
        _sort_16(keys, start, start + 8, 1)
    half = 16
    while half < count:
        stride = half >> 2
        start = 0
        while start + half < count:
            for step in range(stride):
                _merge_8(keys, start + step, start + half + stride - 1 - step, stride)
            start += 2 * half
        sort_bitonic_lanes(keys, min(start, count), stride)
        half *= 2


@exact_part
def sort_bitonic_lanes(keys: Array, count: int, length: int) -> None:
    """Sort each stretch of `length` runs, a power of two, whose keys fall and then rise.

    Beyond `count`, the last stretch must hold the padding that `sort_lanes` leaves.
    """
    stride = length
    while True:
        stride = max(stride >> 3, 1)
        start = 0
        while start < count:
            for first in range(start, start + stride):
                _sort_bitonic_8(keys, first, first + 4 * stride, stride)
            start += 8 * stride
        if stride == 1:
            return
