"""The rows of a growing tree's nodes. CART and the forest share them.

A node is a stretch of *entries*, whose rows rise or fall. An entry packs a row, its copies and its
positive copies into 32 bits; a row with more than 15 copies takes several entries. The array of
entries has two halves, and a node's children take its place in the other half.
"""

import numpy as np

from panelist.arrays import Array, Ints
from panelist.kernels.runtime.jit import exact_part
from panelist.kernels.runtime.lanes import LANES

LEAF = -1  # in place of a node's term
COUNT_BITS = 4
MOST_COPIES = 2**COUNT_BITS - 1
ROW_SHIFT = 2 * COUNT_BITS
COUNTS = 2**ROW_SHIFT - 1
MOST_ROWS = 2 ** (31 - ROW_SHIFT) - 1

# Entries, each node's stretch of them, and scratch: lanes of keys, and five notes for each entry.
Space = tuple[Array, Ints, Array, Array]
_ALIGNMENT = 64  # bytes, so that no run of lanes straddles two cache lines


def search_space(rows: int, copies: int) -> Space:
    """Room to grow a tree on so many rows with so many copies in all."""
    most = rows + copies // MOST_COPIES + 1
    keys = np.empty((2 * most + 8) * LANES + _ALIGNMENT, np.int32)
    keys = keys[-keys.ctypes.data % _ALIGNMENT // keys.itemsize :]
    spans = np.empty((2 * rows, 2), np.int64)
    return np.empty(2 * most, np.uint32), spans, keys, np.empty((most, 5), np.uint32)


@exact_part
def plant(y: Ints, weights: Ints, space: Space, counts: Array) -> None:
    """Make node 0 of the weighted rows. `counts` (nodes, 2) holds the copies of each class."""
    entries, spans = space[0], space[1]
    count = total = positives = 0
    for row in range(len(y)):
        copies = weights[row]
        total += copies
        positives += copies * y[row]
        one_copy = (1 << COUNT_BITS) + y[row]
        while copies > MOST_COPIES:
            entries[count] = (row << ROW_SHIFT) + MOST_COPIES * one_copy
            count += 1
            copies -= MOST_COPIES
        entries[np.uint64(count)] = (row << ROW_SHIFT) + copies * one_copy
        count += copies > 0
    spans[0, 0], spans[0, 1] = 0, count
    counts[0, 0], counts[0, 1] = total - positives, positives


@exact_part
def divide(ranks: Array, cut: int, space: Space, counts: Array, node: int, child: int) -> None:
    """Make the nodes `child`, of the entries up to a term's `cut`, and `child + 1`, of the rest."""
    entries, spans = space[0], space[1]
    start, stop, half = spans[node, 0], spans[node, 1], len(entries) >> 1
    shift = half if start < half else -half
    front, back = start + shift, stop + shift - 1
    both_counts = positives = 0
    for place in range(start, stop):
        entry = entries[np.uint64(place)]
        goes_left = ranks[np.uint64(entry >> ROW_SHIFT)] <= cut
        entries[np.uint64(front)] = entries[np.uint64(back)] = entry
        front, back = front + goes_left, back + goes_left - 1
        moved = entry & COUNTS if goes_left else 0
        both_counts, positives = both_counts + moved, positives + (moved & MOST_COPIES)
    spans[child, 0], spans[child, 1] = start + shift, front
    spans[child + 1, 0], spans[child + 1, 1] = front, stop + shift
    negatives = (both_counts - positives >> COUNT_BITS) - positives
    counts[child, 0], counts[child + 1, 0] = negatives, counts[node, 0] - negatives
    counts[child, 1], counts[child + 1, 1] = positives, counts[node, 1] - positives


@exact_part
def rows_beside(ranks: Array, cut: int, space: Space, child: int) -> tuple[int, int]:
    """The rows just below and just above the cut that has made `child` and its sibling."""
    entries, spans = space[0], space[1]
    # Ranks count from just above the cut and wrap around, so its neighbours are the two extremes.
    below, above = np.uint64(0), ~np.uint64(0)
    for place in range(spans[child, 0], spans[child + 1, 1]):
        row = np.uint64(entries[np.uint64(place)] >> ROW_SHIFT)
        key = np.uint64(np.int64(ranks[row]) - cut - 1 << 32) | row
        below, above = max(below, key), min(above, key)
    return int(np.uint32(below)), int(np.uint32(above))
