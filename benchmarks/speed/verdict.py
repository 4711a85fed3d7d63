"""Processor time of the statistics that a study computes from its held-out scores."""

from functools import partial

import numpy as np
from scipy.special import expit

from benchmarks.harness import seconds
from panelist.kinds.binary.measures import measures
from panelist.kinds.binary.outcome import Binary
from panelist.validation.intervals import intervals
from panelist.validation.resamples import bootstrap, cross_validation
from panelist.validation.scores import HeldOut
from panelist.validation.verdict.choice import decide


def statistics(y, row, resample, scores):
    """The verdict and intervals of five pipelines at eight sizes, and each pipeline's measures."""
    held_out = HeldOut(Binary(y), np.arange(len(y)), row, resample, scores)
    decision = decide(held_out, *np.divmod(np.arange(40), 8), favourite=0, seed=0)
    intervals(held_out)
    for score in scores[decision.chosen_of_pipeline]:
        measures(score, expit(score), score > 0, y[row], resample)


def main():
    rng = np.random.default_rng(0)
    print("| Samples | Resamples | Time |\n|---|---|---|")
    for samples in 333, 5000:
        y, groups = rng.binomial(1, 0.3, samples), np.arange(samples)
        protocols = {
            "5 × 10 folds": cross_validation(Binary(y), groups, 10, 5, 0),
            "200 out of bag": bootstrap(Binary(y), groups, 200, 0),
        }
        for name, weights in protocols.items():
            resample, row = np.nonzero(np.array(weights) == 0)
            scores = rng.normal(y[row], size=(40, len(row)))
            time = seconds(partial(statistics, y, row, resample, scores), repeats=1)
            print(f"| {samples:,} | {name} | {time:.2f} s |")


if __name__ == "__main__":
    main()
