"""Each paper's own figure beside the held-out one, on pure noise of that paper's shape."""

import argparse

import numpy as np

import panelist
from benchmarks.harness import as_dataset, planted

FIRST_PAPER = {
    "selector": "cart,rf,svm,lasso",
    "size": 10,
    "protocol": "bootstrap",
    "resamples": 10,
}
SECOND_PAPER = {"selector": "rls", "protocol": "loo", "repeats": 1}


def mean_and_error(values):
    return f"{np.mean(values):.3f} ± {np.std(values, ddof=1) / np.sqrt(len(values)):.3f}"


def compare(shape, options, data_sets, optimistic, held_out):
    results = [
        panelist.run(as_dataset(*planted(*shape, signals=0, seed=seed)), progress=False, **options)
        for seed in range(data_sets)
    ]
    for entries in zip(*(result.pipelines for result in results), strict=True):
        papers = mean_and_error([each["optimistic"][optimistic] for each in entries])
        ours = mean_and_error([each["held_out"][held_out]["estimate"] for each in entries])
        print(f"| {entries[0]['name']} | {optimistic} | {papers} | {ours} |", flush=True)
    print(
        f"A signal was claimed in {sum(each.verdict['signal'] for each in results)} of {data_sets}."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-sets", type=int, default=20)
    count = parser.parse_args().data_sets
    compare((222, 448, 49), FIRST_PAPER, count, "validated_auc", "auc")
    compare((225, 285, 112), SECOND_PAPER, count, "loo_error", "error")
