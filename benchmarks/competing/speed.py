"""The default study with competing events, against the same with them as censoring.

python -m benchmarks.competing.speed
"""

import time

import panelist
from benchmarks.competing.cohorts import ASKED, Design, invented

FOLDED = ASKED | {"competing": None, "negative": "rest"}


def seconds(frame, options):
    start = time.process_time()
    panelist.run(frame, **options, jobs=1, progress=False)
    return time.process_time() - start


if __name__ == "__main__":
    seconds(invented(Design(60, 12), 0).frame, ASKED | {"folds": 2, "repeats": 1})  # loads kernels
    for design in (Design(150, 50), Design(300, 2000)):
        frame = invented(design, 0).frame
        own, plain = seconds(frame, ASKED), seconds(frame, FOLDED)
        print(
            f"{design.samples} × {design.markers}: {own:.1f} s, {plain:.1f} s, {own / plain:.2f}×"
        )
