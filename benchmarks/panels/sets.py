"""The public data sets on which panels are compared, and their folds."""

import gzip
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

# For each kind: the sets on which the method is developed, and those kept for reporting.
HALVES = {
    "binary": (
        "vantveer alon_colon cachexia alzheimer_csf_apoe all_bcrabl ssi_multiomics crc_kostic "
        "t2d_qin sex_urine_lcms lymphoma_shipp asthma_snps xlsx_gastric gct_leukemia",
        "gravier_breast golub_leukemia alzheimer_proteomics singh_prostate pneumo_penicillin "
        "famuss_crp labor_train crohn_ileum_16s cfs_nmr lung_serum_gcms arff_cns geo_GSE14520 "
        "geo_GSE285754",
    ),
    "survival": (
        "dlbcl_rosenwald dlbcl_chop breast_gse3143 breast_gse7390 pbc gbsg",
        "dlbcl_rchop breast_gse1992 lung_beer ovarian_4studies ovarian_tcga_mirna rotterdam",
    ),
    "classes": (
        "breast_sorlie glioma gastric_nmr",
        "breast_tcga_train sarcoma_nakayama khan_srbct",
    ),
    "continuous": ("riboflavin vaginal_ph labor_train", "eye_trim32 prostate_purity"),
}
NO_MARKERS = "^(sample|outcome|time|event|subject|study|site|lineage|clin_.*)$"


@dataclass(frozen=True)
class Cohort:
    kind: str
    X: np.ndarray  # with gaps
    y: np.ndarray  # class codes, values or times
    event: np.ndarray  # 0 for a censored time, else 1
    subjects: np.ndarray | None

    def folds(self, count, repeats):
        """Training and test rows. A subject's samples stay together."""
        strata = self.y if self.kind in ("binary", "classes") else self.event
        splitter = StratifiedKFold if self.subjects is None else StratifiedGroupKFold
        return [
            rows
            for repeat in range(repeats)
            for rows in splitter(count, shuffle=True, random_state=repeat).split(
                self.X, strata, self.subjects
            )
        ]

    def filled(self, train):
        """All rows, with the training rows' means in the gaps."""
        gaps = np.isnan(self.X)
        means = np.nansum(self.X[train], axis=0) / np.maximum((~gaps[train]).sum(axis=0), 1)
        return np.where(gaps, means, self.X)


def load(folder, kind, name):
    table = _table(folder, kind, name)
    markers = table.loc[:, ~table.columns.astype(str).str.match(NO_MARKERS)]
    # In sorted order, the codes of a genotype count an allele.
    codes = [
        column.astype("category").cat.codes.where(column.notna())
        for _, column in markers.select_dtypes(exclude="number").items()
        if column.nunique() <= 3
    ]
    X = np.column_stack([markers.select_dtypes("number").to_numpy(float), *codes])
    y = table["time" if kind == "survival" else "outcome"].to_numpy()
    return Cohort(
        kind,
        _logged(X[:, np.isnan(X).mean(axis=0) < 0.5]),
        pd.factorize(y, sort=True)[0] if kind in ("binary", "classes") else y.astype(float),
        table["event"].to_numpy(int) if kind == "survival" else np.ones(len(y), int),
        table["subject"].to_numpy() if "subject" in table else None,
    )


def _logged(X):
    """Skewed amounts as logarithms, as any analyst would take them. Zero is half the least."""
    is_skewed = (np.nanmin(X, axis=0) >= 0) & (pd.DataFrame(X).skew().to_numpy() > 1)
    amounts = X[:, is_skewed]
    least = np.nanmin(np.where(amounts > 0, amounts, np.inf), axis=0)
    X[:, is_skewed] = np.log(np.maximum(amounts, least / 2))
    return X


def _table(folder, kind, name):
    native = Path(folder, "native", name)
    if name == "xlsx_gastric":
        sheet = pd.read_excel(native / "ST001047.xlsx").query("Class in ['GC', 'HE']")
        return sheet.filter(regex=r"^M\d+$").copy().assign(outcome=sheet["Class"])
    if name == "gct_leukemia":
        genes = pd.read_csv(native / "Leukemia_hgu95av2.gct", sep="\t", skiprows=2)
        labels = (native / "Leukemia.cls").read_text().splitlines()[2].split()
        return genes.iloc[:, 2:].T.assign(outcome=labels)
    if name == "arff_cns":
        values = pd.read_csv(native / "CNS.arff", comment="@", header=None)
        return values.rename(columns={values.columns[-1]: "outcome"})
    if name == "geo_GSE14520":
        table = _series_matrix(native, "Tissue:")
        return table[table["outcome"].str.contains("Tumor Tissue")]
    if name == "geo_GSE285754":
        return _series_matrix(native, "ev treatment:")
    is_tidy = kind == "binary" or name == "khan_srbct"
    return pd.read_csv(
        Path(folder, "tidy" if is_tidy else kind, f"{name}.csv.gz"), low_memory=False
    )


def _series_matrix(folder, characteristic):
    (path,) = folder.glob("*.txt.gz")
    with gzip.open(path, "rt") as lines:
        labels = next(line for line in lines if f'\t"{characteristic}' in line)
    probes = pd.read_csv(path, sep="\t", comment="!", index_col=0)
    return probes.T.assign(outcome=labels.rstrip().split("\t")[1:])
