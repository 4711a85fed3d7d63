"""ReliefF, mRMR and CFS beside fast-select (`pip install fast-select`), one core each.

Both sides are timed through `fit`. fast-select's mRMR takes discrete data only, so both get the
same three states. Its CFS bins by width and searches best-first, so it does different work.
"""

import fast_select
import numba
import numpy as np

from benchmarks.harness import planted, print_ratio, seconds
from panelist.selectors.filters.cfs import CFS
from panelist.selectors.filters.mrmr import MRMR
from panelist.selectors.filters.relieff import ReliefF


def compare(job, ours, peer, X, y):
    our_time, peer_time = seconds(lambda: ours.fit(X, y), 9), seconds(lambda: peer.fit(X, y), 9)
    print_ratio(f"{job}, {len(X)} × {X.shape[1]}", our_time, "fast-select", peer_time)


def main():
    numba.set_num_threads(1)
    X, y = planted(225, 285, 112)
    states = np.digitize(X, [-1, 1])
    one_core = {"backend": "cpu", "n_jobs": 1}
    compare("ReliefF", ReliefF(), fast_select.ReliefF(10, n_neighbors=10, **one_core), X, y)
    compare("mRMR, 50 features", MRMR(50), fast_select.mRMR(50, backend="cpu"), states, y)
    compare("CFS", CFS(None), fast_select.CFS(**one_core), X, y)


if __name__ == "__main__":
    main()
