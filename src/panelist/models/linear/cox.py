"""Cox's partial likelihood, as the linear models' kernels take it."""

import numpy as np

from panelist.arrays import Array, Floats, Ints
from panelist.kernels.glm.losses import COX, Target
from panelist.kernels.glm.risk_sets import RiskSets
from panelist.models.linear.loss import Loss


def cox_loss(
    time: Floats, event: Array, entry: Floats | None = None, strata: Ints | None = None
) -> Loss:
    """A row is at risk in its own stratum, after its `entry` and up to its `time`."""

    def keyed(moments: Floats | float) -> Array:
        # Complex numbers sort by their real part first.
        return np.asarray(moments) if strata is None else strata + 1j * moments

    times = np.unique(keyed(time)[event > 0])
    last = np.searchsorted(times, keyed(time), "right") - 1
    count, rows, own = len(times), np.arange(len(time)), np.maximum(last, 0)
    opening = np.zeros_like(last) if strata is None else np.searchsorted(times.real, strata)
    first = opening if entry is None else np.searchsorted(times, keyed(entry), "right")
    # Those who are there from the start need one chain for each stratum, in falling order of time.
    early, falling = rows[(first == opening) & (first <= last)], np.arange(count - 1, -1, -1)
    ends = [count] if strata is None else count - np.unique(opening)[::-1]
    parts: tuple[Ints, ...] = early, count - 1 - last[early], falling, np.append(0, ends)
    if len(late := rows[(first > opening) & (first <= last)]):
        row, node, time_of_node, ends = _chains_to_pivots(first[late], last[late], count)
        more = late[row], count + node, time_of_node, count + ends
        parts = tuple(map(np.concatenate, zip(parts, more, strict=True)))
    sets = RiskSets(count, own, *parts)
    return Loss(Target(COX, event[None].astype(np.float64), None, sets))


def _chains_to_pivots(first: Ints, last: Ints, times: int) -> tuple[Ints, Ints, Ints, Ints]:
    """The links' spans and nodes, the nodes' times and the chains' ends, for spans of times.

    A span is cut where the highest bit changes in which its ends differ. Each half then lies in one
    block of 2^bit times and touches that pivot, so a chain through the block towards it serves.
    """
    bits = np.maximum(np.frexp(first ^ last)[1] - 1, 0).astype(np.int64)
    span = np.append(np.arange(len(first)), np.flatnonzero(first < last))
    start, bits = np.append(first, last[first < last]), bits[span]
    used, level = np.unique(bits, return_inverse=True)
    bit, time = np.repeat(used, times), np.tile(np.arange(times), len(used))
    block = time >> bit
    order = np.lexsort((np.where(block % 2, -time, time), block, bit))
    is_end = np.append((np.diff(block[order]) != 0) | (np.diff(bit[order]) != 0), True)
    return span, np.argsort(order)[level * times + start], time[order], np.flatnonzero(is_end) + 1
