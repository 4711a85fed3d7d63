"""Sums over Cox's risk sets, with strata and late entry, by additions alone.

To subtract those who have yet to enter would lose every digit where their hazards are the greatest.
"""

from typing import NamedTuple

import numpy as np

from panelist.arrays import Floats, Ints
from panelist.kernels.runtime.jit import vector_part


class RiskSets(NamedTuple):
    """Chains of nodes, each of which stands for one of the times at which events happen.

    A row that is linked to a node is at risk there, and at all later nodes of the same chain.
    """

    times: int  # never more than the rows
    time_of_row: Ints  # (rows,) that of its event; any where it has none
    row: Ints  # (links,)
    node: Ints  # (links,)
    time_of_node: Ints  # (nodes,)
    bounds: Ints  # (chains + 1,) among the nodes


@vector_part
def sum_at_risk(sets: RiskSets, by_row: Floats, by_node: Floats, out: Floats) -> None:
    """For each time, the sum over the rows at risk. `by_node` is scratch."""
    for node in range(len(by_node)):
        by_node[node] = 0.0
    for time in range(sets.times):
        out[time] = 0.0
    for link in range(len(sets.row)):
        by_node[np.uint64(sets.node[link])] += by_row[np.uint64(sets.row[link])]
    for chain in range(len(sets.bounds) - 1):
        running = 0.0
        for node in range(sets.bounds[chain], sets.bounds[chain + 1]):
            running += by_node[np.uint64(node)]
            out[np.uint64(sets.time_of_node[np.uint64(node)])] += running


@vector_part
def sum_while_at_risk(sets: RiskSets, by_time: Floats, by_node: Floats, out: Floats) -> None:
    """For each row, the sum over the times at which it is at risk. `by_node` is scratch."""
    for chain in range(len(sets.bounds) - 1):
        running = 0.0
        for node in range(sets.bounds[chain + 1] - 1, sets.bounds[chain] - 1, -1):
            running += by_time[np.uint64(sets.time_of_node[np.uint64(node)])]
            by_node[np.uint64(node)] = running
    for row in range(len(out)):
        out[row] = 0.0
    for link in range(len(sets.row)):
        out[np.uint64(sets.row[link])] += by_node[np.uint64(sets.node[link])]
