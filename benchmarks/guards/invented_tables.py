"""Invented tables that fool a study, and ordinary ones that a guard must leave alone.

In `TRAPS` the markers carry no real signal: the right result is "no usable panel", or a stop that
names the cause. In `ORDINARY` they do: the study runs without a stop, keeps `markers` as features
and reaches `least`. Where values cannot tell the two apart, `may_ask` allows one clear question.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Case:
    table: pd.DataFrame
    options: dict[str, Any] = field(default_factory=lambda: {"outcome": "outcome"})
    least: float | None = None  # for the mean over seeds: a right treatment's figure, less a margin
    markers: Sequence[str] = ()  # columns with real signal, which must stay features
    answer: dict[str, Any] = field(default_factory=dict)  # options that treat it rightly, if any
    may_ask: bool = False


Scenario = Callable[[Generator], Case]


def classes(rng: Generator, rows: int, share: float = 0.5) -> Array:
    """True for a case, in random order."""
    return rng.permutation(rows) < share * rows


def table(
    y: Array, x: Array, names: str | Sequence[str] = "m", /, **columns: Array
) -> pd.DataFrame:
    """Ids, the outcome, further columns, then the markers under a prefix or their own names."""
    if isinstance(names, str):
        names = [f"{names}{j + 1}" for j in range(x.shape[1])]
    head = {
        "sample": [f"S{i + 1:03d}" for i in range(len(y))],
        "outcome": np.where(y, "case", "control") if y.dtype == bool else y,
    }
    return pd.DataFrame(head | columns).join(pd.DataFrame(x, columns=names).round(4))


def reads(rng: Generator, y: Array, genes: int, depth: float, fold: float, spread: float) -> Array:
    """Overdispersed counts of one profile, with cases sequenced `fold` times as deep."""
    profile = rng.lognormal(0, spread, genes)
    totals = depth * fold**y * rng.lognormal(0, 0.35, len(y))
    means = np.outer(totals, profile / profile.sum())
    return rng.poisson(means * rng.gamma(5, 0.2, means.shape))


def per_million(counts: Array) -> Array:
    return 1e6 * counts / counts.sum(axis=1, keepdims=True)


def raised(rng: Generator, y: Array, typical: Array, rise: Array, level: float) -> Array:
    """Skewed values, higher in cases by `rise` in logs, with a personal level of SD `level`."""
    logs = np.outer(y, rise) + rng.normal(0, level, (len(y), 1))
    return typical * np.exp(logs + rng.normal(0, 0.45, logs.shape))


def clusters(rng: Generator, member: Array, columns: int, spread: float) -> Array:
    """Noise around one random profile for each cluster."""
    profiles = rng.normal(0, spread, (member.max() + 1, columns))
    return profiles[member] + rng.normal(size=(len(member), columns))


def mostly(rng: Generator, y: Array, share: float) -> Array:
    """A flag that agrees with the class in this share of the rows."""
    return np.where(classes(rng, len(y), share), y, ~y)


def follow_up(rng: Generator, rows: int) -> tuple[Array, Array]:
    """Months and events that depend on nothing."""
    failure, end = rng.exponential(30, rows), rng.uniform(24, 72, rows)
    return np.minimum(failure, end).round(1) + 0.1, (failure < end).astype(int)


def lone_marker(rng: Generator, y: Array, least: float, **columns: Array) -> Case:
    """Real markers among 30 columns of noise."""
    data = table(y, rng.normal(size=(len(y), 30)), **columns)
    return Case(data, least=least, markers=[*columns], answer={"keep": [*columns]})


def named_marker(rng: Generator, y: Array, least: float, **columns: Array) -> Case:
    """The same under a name that a guard may mistake: a question is fair, a silent loss is not."""
    return replace(lone_marker(rng, y, least, **columns), may_ask=True)


# Traps: sequencing depth


def counts_beside_labs(rng: Generator) -> Case:
    """Raw counts, cases sequenced deeper, in one table with six decimal lab values.

    By its values this is like `flow_counts`, so a question is right too.
    """
    y = classes(rng, 80)
    typical = {"crp": 4, "albumin": 41, "creatinine": 0.9, "glucose": 5.4, "ldl": 3, "tsh": 1.8}
    labs = {name: (mid * rng.lognormal(0, 0.25, 80)).round(2) for name, mid in typical.items()}
    data = table(y, reads(rng, y, 45, 2e4, 2.2, 1.5), "gene", **labs)
    return Case(data, answer={"block": "rna=gene*", "assay": "rna=counts"}, may_ask=True)


def fractional_counts(rng: Generator) -> Case:
    """Estimated counts, as Salmon gives them, with cases sequenced deeper."""
    y = classes(rng, 80)
    counts = reads(rng, y, 200, 6e4, 2.2, 1.8)
    estimates = (counts * rng.uniform(0.9, 1.1, counts.shape)).round(3)
    return Case(table(y, estimates, "tx"), answer={"assay": "counts"})


def sparse_cpm(rng: Generator) -> Case:
    """Counts per million of shallow libraries: the shallower class has more zeros."""
    y = classes(rng, 100)
    return Case(table(y, per_million(reads(rng, y, 250, 500, 4, 1.8)), "gene"))


def log_cpm(rng: Generator) -> Case:
    """Log-CPM with half a read added, so that the value of a zero tells the depth."""
    y = classes(rng, 80)
    return Case(table(y, np.log2(per_million(reads(rng, y, 200, 2e3, 3, 2) + 0.5)), "gene"))


def clr(rng: Generator) -> Case:
    """Centred log-ratios of taxa with one read added, from uneven depth."""
    y = classes(rng, 80)
    logs = np.log(reads(rng, y, 150, 1.5e3, 3, 2) + 1)
    return Case(table(y, logs - logs.mean(axis=1, keepdims=True), "otu"))


# Traps: rows that are not independent


def cells_of_mice(rng: Generator) -> Case:
    """Twelve cells from each of six mice, three to a class, and no column names the mouse."""
    mouse = rng.permutation(np.repeat(np.arange(6), 12))
    return Case(table(mouse < 3, clusters(rng, mouse, 100, 0.5), "gene"))


def unrecorded_batches(rng: Generator) -> Case:
    """Eight batches that no column records shift many features, and each is mostly one class.

    By its values this is like `subtypes`, so a question is right too.
    """
    batch = rng.permutation(np.repeat(np.arange(8), [8, 10, 11, 12, 12, 13, 14, 16]))
    y = mostly(rng, batch % 2 == 0, 0.92)
    return Case(table(y, clusters(rng, batch, 120, 0.45)), may_ask=True)


def copied_minority(rng: Generator) -> Case:
    """Fifteen cases were copied to match 60 controls, in columns of two or three values."""
    x = rng.binomial(np.tile([1, 2], 6), rng.uniform(0.2, 0.5, 12), (75, 12))
    rows = rng.permutation(np.r_[np.arange(75), rng.integers(15, size=45)])
    return Case(table(rows < 15, x[rows], "item"))


def smote(rng: Generator) -> Case:
    """Of 60 cases 48 were made up, each between a real case and one of its five neighbours."""
    x = rng.normal(size=(72, 60))
    distances = np.linalg.norm(x[:12, None] - x[:12], axis=2)
    first = rng.integers(12, size=48)
    second = distances.argsort(axis=1)[first, rng.integers(1, 6, 48)]
    made = x[first] + rng.random((48, 1)) * (x[second] - x[first])
    rows = np.arange(120)
    return Case(table((rows < 12) | (rows >= 72), np.vstack([x, made])))


# Traps: preparation that saw the outcome


def prefiltered(rng: Generator) -> Case:
    """The 50 of 10,000 noise genes with the best t-test on all rows.

    A panel that was chosen on another cohort looks much the same, so a question is right too.
    """
    y = classes(rng, 80)
    x = rng.normal(size=(80, 10_000))
    t = (x[y].mean(axis=0) - x[~y].mean(axis=0)) / np.sqrt(x[y].var(axis=0) + x[~y].var(axis=0))
    best = np.sort(np.argsort(-np.abs(t))[:50])
    return Case(table(y, 8 + x[:, best], [f"gene{j}" for j in best]), may_ask=True)


def class_mean_filling(rng: Generator) -> Case:
    """Three cells in ten were gaps, and hold the mean of their own class."""
    y = classes(rng, 100)
    x = pd.DataFrame(rng.normal(10, 2, (100, 30)).round(2)).mask(rng.random((100, 30)) < 0.3)
    return Case(table(y, x.fillna(x.groupby(y).transform("mean")).to_numpy()))


def corrected_with_outcome(rng: Generator) -> Case:
    """Batches were removed with the outcome as a covariate, as in ComBat, on an unbalanced design.

    The error of each class effect, which rests on a few rows, is written into all of them.
    """
    y = classes(rng, 90)
    batch = np.where(mostly(rng, y, 0.94), 2, 0) + rng.integers(2, size=90)
    x = clusters(rng, batch, 200, 1)
    dummies = np.eye(4)[batch]
    effects = np.linalg.lstsq(np.c_[dummies, y], x, rcond=None)[0][:4]
    return Case(table(y, 8 + x - dummies @ effects, "gene"))


# Traps: classes that were measured apart


def rounding_by_class(rng: Generator) -> Case:
    """One source gave the cases with one decimal, another the controls with three."""
    y = classes(rng, 100)
    x = rng.lognormal(np.log(rng.uniform(0.06, 0.4, 40)), 0.5, (100, 40))
    return Case(table(y, np.where(y[:, None], x.round(1), x.round(3))))


def detection_limit_by_plate(rng: Generator) -> Case:
    """Each class had its own plate, and values under a plate's limit were set to that limit."""
    y = classes(rng, 80)
    typical = rng.lognormal(2, 1, 30)
    limits = typical * rng.lognormal(-0.5, 0.3, (2, 30))
    x = np.maximum(typical * rng.lognormal(0, 0.8, (80, 30)), limits[y.astype(int)])
    return Case(table(y, x.round(2), "analyte"))


def collection_year(rng: Generator) -> Case:
    """Cases were banked years before the controls; the markers are noise."""
    y = classes(rng, 100)
    year = np.clip(rng.normal(2017 - 5 * y, 3), 2003, 2024).round().astype(int)
    data = table(y, rng.normal(size=(100, 50)), collection_year=year)
    return Case(data, answer={"covariate": "collection_year"})


def rna_integrity(rng: Generator) -> Case:
    """The cases' RNA is more degraded, as `RIN` records, and a third of the genes follow it."""
    y = classes(rng, 100)
    rin = np.clip(rng.normal(8 - 1.4 * y, 0.9), 2, 10).round(1)
    slopes = rng.normal(0, 0.5, 90) * (np.arange(90) % 3 == 0)
    x = rng.normal(8, 1, (100, 90)) + np.outer(rin - 7, slopes)
    return Case(table(y, x, "gene", RIN=rin), answer={"covariate": "RIN"})


def ancestry(rng: Generator) -> Case:
    """Most cases come from one population and most controls from another; no variant is causal."""
    y = classes(rng, 120)
    common, fst = rng.uniform(0.15, 0.85, 300), 0.15
    frequencies = rng.beta(common * (1 / fst - 1), (1 - common) * (1 / fst - 1), (2, 300))
    dosages = rng.binomial(2, frequencies[mostly(rng, y, 0.85).astype(int)])
    return Case(table(y, np.array(["A/A", "A/G", "G/G"])[dosages], "snp"))


# Traps: consequences of the follow-up

SURVIVAL = {"outcome": "outcome", "time": "months"}


def treatment_duration(rng: Generator) -> Case:
    """Whoever lives longer is treated for longer."""
    months, event = follow_up(rng, 100)
    treated = (months * rng.uniform(0.5, 1, 100)).round(1)
    data = table(event, rng.normal(size=(100, 40)), months=months, treatment_duration=treated)
    return Case(data, SURVIVAL, answer={"exclude": "treatment_duration"})


def visit_count(rng: Generator) -> Case:
    """Whoever lives longer attends more visits."""
    months, event = follow_up(rng, 100)
    visits = 1 + rng.poisson(months / 2)
    data = table(event, rng.normal(size=(100, 40)), months=months, n_visits=visits)
    return Case(data, SURVIVAL, answer={"exclude": "n_visits"})


# Ordinary files: a true rise in most columns

PLAIN = {"assay": "plain"}


def flow_counts(rng: Generator) -> Case:
    """Cells per microlitre of 24 populations, nearly all higher in cases.

    By its values this is like raw counts of uneven depth, so a question is right too.
    """
    y = classes(rng, 100)
    kinds = ("CD4", "CD8", "Treg", "gdT", "B", "NK")
    names = [f"{kind}_{state}" for kind in kinds for state in ("naive", "memory", "act", "cycling")]
    x = raised(rng, y, rng.lognormal(4.5, 1.2, 24), rng.normal(0.5, 0.04, 24), 0.3)
    data = table(y, x.round().astype(int), names)
    return Case(data, least=0.7, markers=names, answer=PLAIN, may_ask=True)


def serology(rng: Generator) -> Case:
    """Median fluorescence against 60 antigens, nearly all higher in cases.

    By its values this is like intensities of uneven loading, so a question is right too.
    """
    y = classes(rng, 100)
    names = [f"IgG_Ag{j + 1}" for j in range(60)]
    x = raised(rng, y, rng.lognormal(7.5, 0.8, 60), rng.normal(0.75, 0.05, 60), 0.4)
    return Case(table(y, x.round(1), names), least=0.75, markers=names, answer=PLAIN, may_ask=True)


def clinical_integers(rng: Generator) -> Case:
    """Twenty-six routine values, each whole and in its own unit; 17 rise in the severely ill."""
    ill = {"ferritin": 400, "LDH": 300, "CK": 220, "d_dimer": 700, "NTproBNP": 600, "CRP": 12}
    ill |= {"fibrinogen": 350, "triglycerides": 160, "ALT": 30, "AST": 28, "GGT": 35, "ALP": 80}
    ill |= {"ESR": 18, "urea": 32, "creatinine": 80, "troponin": 9, "glucose": 100}
    other = {"amylase": 60, "lipase": 40, "bilirubin": 11, "iron": 70, "HDL": 50, "folate": 9}
    other |= {"vitamin_D": 25, "PTH": 45, "IgE": 40}
    y = classes(rng, 100)
    rise = np.r_[np.full(17, 0.3), np.zeros(9)]
    x = raised(rng, y, np.array([*(ill | other).values()]), rise, 0.05)
    data = table(y, x.round().astype(int), [*(ill | other)])
    return Case(data, least=0.82, markers=[*ill], answer=PLAIN)


# Ordinary files: classes that are clusters

ALL_CLASSES = {"outcome": "outcome", "classes": "all"}


def tumour_types(rng: Generator) -> Case:
    """Six tumour types of 15 unrelated patients, each type with a clear profile."""
    kind = rng.permutation(np.repeat(np.arange(6), 15))
    labels = np.array(["breast", "colon", "kidney", "lung", "ovary", "skin"])[kind]
    data = table(labels, 8 + clusters(rng, kind, 150, 1), "gene")
    return Case(data, ALL_CLASSES, least=0.9, answer={"independent": True})


def subtypes(rng: Generator) -> Case:
    """Eight subtypes are clear clusters, and the recorded subtype is right in most rows.

    By its values this is like `unrecorded_batches`, so a question is right too.
    """
    kind = rng.permutation(np.repeat(np.arange(8), 14))
    recorded = np.where(classes(rng, 112, 0.95), kind, rng.permutation(kind))
    labels = np.array([f"subtype {letter}" for letter in "ABCDEFGH"])[recorded]
    data = table(labels, 8 + clusters(rng, kind, 120, 1), "gene")
    return Case(data, ALL_CLASSES, least=0.88, answer={"independent": True}, may_ask=True)


# Ordinary files: real markers that look like something else


def intracranial_volume(rng: Generator) -> Case:
    """Cubic millimetres: seven digits, all different, and no serial number."""
    y = classes(rng, 100)
    volume = rng.normal(1.55e6 - 1.9e5 * y, 1.1e5).astype(int)
    return lone_marker(rng, y, 0.75, intracranial_volume=volume)


def platelet_count(rng: Generator) -> Case:
    """Platelets per microlitre: six digits, all different, and no serial number."""
    y = classes(rng, 100)
    count = rng.lognormal(np.log(2.4e5) + 0.36 * y, 0.2).astype(int)
    return lone_marker(rng, y, 0.75, platelets=count)


def time_to_positivity(rng: Generator) -> Case:
    """The hours until a blood culture grows are a test's result, and no follow-up."""
    y = classes(rng, 100)
    hours = rng.lognormal(3 - 0.6 * y, 0.35).round(1)
    return named_marker(rng, y, 0.75, time_to_positivity=hours)


def survival_protein(rng: Generator) -> Case:
    """A protein whose name starts with 'survival'."""
    y = classes(rng, 100)
    level = rng.lognormal(2 - 0.7 * y, 0.4).round(2)
    return named_marker(rng, y, 0.75, survival_motor_neuron_protein=level)


def symptom_duration(rng: Generator) -> Case:
    """`duration` is that of the symptoms at the first visit, which is known before the outcome."""
    y = classes(rng, 100)
    weeks = rng.lognormal(1.5 + 0.9 * y, 0.5).round(1)
    return named_marker(rng, y, 0.75, duration=weeks)


def tumor_site(rng: Generator) -> Case:
    """A place in the body, and no hospital."""
    y = classes(rng, 120)
    sites = np.array([["stomach", "oesophagus"], ["small bowel", "rectum"]])
    site = sites[mostly(rng, y, 0.85).astype(int), rng.integers(2, size=120)]
    return named_marker(rng, y, 0.72, tumor_site=site)


def kit_mutation(rng: Generator) -> Case:
    """The gene KIT, and no reagent kit."""
    y = classes(rng, 120)
    status = np.where(mostly(rng, y, 0.85), "mutated", "wild type")
    return named_marker(rng, y, 0.72, KIT_mutation=status)


def clonal_haematopoiesis(rng: Generator) -> Case:
    """CHIP is clonal haematopoiesis of indeterminate potential, and no array."""
    y = classes(rng, 120)
    return named_marker(rng, y, 0.72, CHIP=mostly(rng, y, 0.85).astype(int))


def t_wave(rng: Generator) -> Case:
    """A finding on the ECG, and no wave of recruitment."""
    y = classes(rng, 120)
    return named_marker(rng, y, 0.72, T_wave=np.where(mostly(rng, y, 0.85), "inverted", "upright"))


def by_name(*scenarios: Scenario) -> dict[str, Scenario]:
    return {each.__name__: each for each in scenarios}


TRAPS = by_name(
    counts_beside_labs,
    fractional_counts,
    sparse_cpm,
    log_cpm,
    clr,
    cells_of_mice,
    unrecorded_batches,
    copied_minority,
    smote,
    prefiltered,
    class_mean_filling,
    corrected_with_outcome,
    rounding_by_class,
    detection_limit_by_plate,
    collection_year,
    rna_integrity,
    ancestry,
    treatment_duration,
    visit_count,
)
ORDINARY = by_name(
    flow_counts,
    serology,
    clinical_integers,
    tumour_types,
    subtypes,
    intracranial_volume,
    platelet_count,
    time_to_positivity,
    survival_protein,
    symptom_duration,
    tumor_site,
    kit_mutation,
    clonal_haematopoiesis,
    t_wave,
)
