"""The intrinsics that touch memory, which Numba's bounds checks would not see by themselves."""

import numpy as np
import pytest
from numba import njit

from panelist.kernels.runtime.lanes import LANES, gather, load, network, store

checked = njit(boundscheck=True)
order_two = network([(0, 1)])


@checked
def copy_run(array, source, target):
    store(array, target, load(array, source))


@checked
def pick(array, starts, low, high):
    store(starts, 0, gather(array, load(starts, 0), low, high))
    return starts


@checked
def order_runs(array, lower, upper):
    order_two(array, lower, upper, 1)


def runs():
    """Two whole runs, and all but one element of a third."""
    return np.arange(3 * LANES - 1, dtype=np.int32)


def test_runs_are_copied_ordered_and_gathered_up_to_the_last_element():
    copy_run(array := runs(), 1, 0)
    assert array.tolist() == [*range(8, 16), *range(8, 23)]
    order_runs(array := runs(), 1, 0)
    assert array.tolist() == [*range(8, 16), *range(8), *range(16, 23)]
    table = np.arange(100, 112, dtype=np.uint16).reshape(3, 4)
    assert pick(table, runs()[:8], 0, 4).tolist() == [100, 101, 102, 103, 108, 109, 110, 111]


@pytest.mark.parametrize("function", [copy_run, order_runs])
@pytest.mark.parametrize("places", [(2, 0), (0, 2), (-1, 0), (0, -1)])
def test_a_run_that_is_not_wholly_inside_is_caught(function, places):
    with pytest.raises(IndexError):
        function(runs(), *places)


@pytest.mark.parametrize("offsets", [(0, 5), (9, 0), (-1, 0)])
def test_a_gathered_element_outside_is_caught(offsets):
    with pytest.raises(IndexError):
        pick(np.zeros((3, 4), np.uint16), runs()[:8], *offsets)
