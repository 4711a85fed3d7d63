"""The default study on raw exports, beside the same study after the field's usual preparation."""

import sys
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd

import panelist

SEEDS = range(3)


def log_cpm(counts, _seed):
    return np.log2(1 + 1e6 * counts / counts.sum(axis=1, keepdims=True))


def log_shares(counts, _seed):
    shares = counts / counts.sum(axis=1, keepdims=True)
    return np.log10(shares + shares[shares > 0].min() / 2)


def as_in_perseus(intensities, seed):
    """Logged, half complete and centred on each sample's median; gaps are drawn 1.8 SD lower."""
    logs = np.log2(np.where(intensities > 0, intensities, np.nan))
    logs = logs[:, np.isnan(logs).mean(axis=0) <= 0.5]
    logs -= np.nanmedian(logs, axis=1, keepdims=True)
    low = np.random.default_rng(seed).normal(-1.8, 0.3, logs.shape)
    low *= np.nanstd(logs, axis=1)[:, None]
    return np.where(np.isnan(logs), np.nanmean(logs, axis=1)[:, None] + low, logs)


# The folder under exports/: its preparation, file, sample sheet and options.
EXPORTS = {
    "counts_geuvadis": (log_cpm, "geuvadis.tsv.gz", "geuvadis_sheet.csv", {"outcome": "sex"}),
    "counts_cervical": (log_cpm, "cervical.txt", None, {"outcome": "id prefix"}),
    "mothur_baxter": (
        log_shares,
        "glne007.final.an.unique_list.0.03.subsample.0.03.filter.shared",
        "metadata.tsv",
        {"outcome": "dx", "positive": "cancer", "negative": "normal"}
        | {"exclude": ["Site", "Location"]},
    ),
    "maxquant_liver": (
        as_in_perseus,
        "proteinGroups.txt.gz",
        "metadata.xlsx",
        {"outcome": "disease", "positive": "liver cirrhosis", "negative": "rest"},
    ),
    "diann_plaque": (
        as_in_perseus,
        "report.pg_matrix.tsv",
        "sample_info.xlsx",
        {"outcome": "Group"},
    ),
}


def by_hand(raw, prepare, seed):
    table = pd.DataFrame(prepare(np.nan_to_num(raw.features.values.T), seed)).add_prefix("m")
    table = pd.concat([table, pd.DataFrame({"y": raw.y, "subject": raw.groups})], axis=1)
    return panelist.read(table, outcome="y", group="subject", independent=True, assay="plain")


def compare(folder, prepare, file, sheet, options):
    with chdir(folder):
        raw = panelist.read(file, samples=sheet, **options)
    verdicts = [
        panelist.run(dataset, seed=seed, progress=False).verdict
        for seed in SEEDS
        for dataset in (raw, by_hand(raw, prepare, seed))
    ]
    return np.reshape([each["auc"]["estimate"] for each in verdicts], (-1, 2)).mean(axis=0)


if __name__ == "__main__":
    print("| Export | Raw | Prepared by hand |\n|---|---|---|")
    figures = []
    for name, recipe in EXPORTS.items():
        figures.append(compare(Path(sys.argv[1], "exports", name), *recipe))
        print("| `{}` | {:.3f} | {:.3f} |".format(name, *figures[-1]), flush=True)
    print("| Mean | {:.3f} | {:.3f} |".format(*np.mean(figures, axis=0)))
