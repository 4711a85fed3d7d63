"""The data of the verdict's simulation, and how each kind is resampled and searched."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.verdict.default import default_study
from benchmarks.verdict.pipelines import five_pipelines, one_pipeline, unrelated_pipelines
from panelist.kinds.binary.outcome import Binary
from panelist.validation.resamples import bootstrap, cross_validation, shuffled

POPULATION = 6000


@dataclass(frozen=True)
class Cohort:
    columns: np.ndarray  # (features, rows)
    covariates: np.ndarray  # (0 or 1, rows)
    y: np.ndarray
    groups: np.ndarray

    def rows(self, rows):
        columns, covariates = self.columns[:, rows], self.covariates[:, rows]
        return Cohort(columns, covariates, self.y[rows], np.arange(len(rows)))


@dataclass(frozen=True)
class Gaussian:
    """Normal features, of which the first `signals` differ between the classes."""

    samples: int
    positive_share: float = 0.5
    signals: int = 0
    shift: float = 0.0  # in SDs
    features: int = 200
    fading: float = 1.0  # each signal's shift over the previous one's
    spread: float = 1.0  # the signals' SD among positives
    interaction: float = 0.0  # the first two signals' correlation: plus in positives, else minus
    correlation: float = 0.0  # within runs of five features
    design: str = "independent"  # or repeated, uneven, pairs, sites
    likeness: float = (
        0.0  # the share of variance that a subject, pair or site's class has in common
    )
    covariate: float = 0.0  # the shift of a covariate, which the last 20 features copy with noise

    def __call__(self, rng):
        """A study's cohort, and new samples to find true AUCs on (None where they are all 0.5)."""
        cohort = self._measure(*self._recruit(rng), rng)
        return cohort, _population(self) if self.signals or self.covariate else None

    def _recruit(self, rng):
        """Outcomes, groups, and the clusters of samples that are alike."""
        rows = np.arange(self.samples)
        if self.design == "pairs":
            return rows % 2, rows // 2, rows // 2
        groups = rows // 3 if self.design == "repeated" else rows
        if self.design == "uneven":
            groups = np.repeat(rows, rng.geometric(1 / 3, len(rows)))[: len(rows)]
        count = groups.max() + 1
        y = rng.permutation(np.arange(count) < round(self.positive_share * count))[groups].astype(
            int
        )
        if self.design == "sites":
            return y, rows % 6, 2 * (rows % 6) + y
        return y, groups, groups

    def _measure(self, y, groups, clusters, rng):
        def normal(rows):
            own = rng.standard_normal((self.features, rows), np.float32)
            common = rng.standard_normal((self.features // 5, rows), np.float32).repeat(5, axis=0)
            return (1 - self.correlation) ** 0.5 * own + self.correlation**0.5 * common

        columns = normal(len(y))
        if self.likeness:
            common = normal(clusters.max() + 1)[:, clusters]
            columns = (1 - self.likeness) ** 0.5 * columns + self.likeness**0.5 * common
        if self.interaction:
            columns[1] *= (1 - self.interaction**2) ** 0.5
            columns[1] += self.interaction * (2 * y - 1) * columns[0]
        columns[: self.signals] *= np.where(y, self.spread, 1)
        columns[: self.signals] += np.outer(self.shift * self.fading ** np.arange(self.signals), y)
        covariates = np.empty((0, len(y)), np.float32)
        if self.covariate:
            covariates = (rng.standard_normal((1, len(y))) + self.covariate * y).astype(np.float32)
            columns[-20:] = covariates + 0.5 * columns[-20:]
        return Cohort(columns, covariates, y, groups)


@cache
def _population(source):
    rows = np.arange(POPULATION)
    return source._measure(rows % 2, rows, rows, np.random.default_rng(0))


@dataclass(frozen=True)
class Real:
    """A real set with shuffled outcomes, or else `samples` of its rows, judged on the rest."""

    folder: Path
    name: str
    samples: int | None = None

    def __call__(self, rng):
        whole = _read(self.folder / "tidy" / f"{self.name}.csv.gz")
        if self.samples is None:
            return replace(whole, y=whole.y[shuffled(Binary(whole.y), whole.groups, rng)]), None
        rows = rng.permutation(len(whole.y))
        return whole.rows(rows[: self.samples]), whole.rows(rows[self.samples :])


@cache
def _read(path):
    """Up to 2,000 numeric columns as z-scores, which use no outcome."""
    table = pd.read_csv(path, low_memory=False)
    groups = pd.factorize(table.get("subject", table["sample"]))[0]
    y = (table["outcome"] == table["outcome"].value_counts().idxmin()).to_numpy(int)
    numbers = table.drop(columns=["sample", "outcome", "subject"], errors="ignore")
    numbers = numbers.select_dtypes("number").iloc[:, :2000]
    columns = ((numbers - numbers.mean()) / numbers.std()).fillna(0).to_numpy(np.float32).T
    return Cohort(np.ascontiguousarray(columns), columns[:0], y, groups)


TEN_FOLDS_FIVE_TIMES = partial(cross_validation, folds=10, repeats=5)
TEN_FOLDS_ONCE = partial(cross_validation, folds=10, repeats=1)
FIVE_FOLDS_ONCE = partial(cross_validation, folds=5, repeats=1)
OUT_OF_BAG = partial(bootstrap, count=50)


@dataclass(frozen=True)
class Scenario:
    name: str
    source: Callable
    resamples: Callable = TEN_FOLDS_FIVE_TIMES
    search: Callable = five_pipelines
    runs: int = 400


def tuning_scenarios(folder):
    """Those on which the verdict's constants were chosen."""
    G = Gaussian
    return [
        Scenario("noise, 40", G(40)),
        Scenario("noise, 100, 1:4", G(100, 0.2)),
        Scenario("noise, 200, correlated", G(200, correlation=0.7, features=50)),
        Scenario("noise, 60, unrelated pipelines", G(60, features=150), search=unrelated_pipelines),
        Scenario("noise, 60, out of bag", G(60), OUT_OF_BAG),
        Scenario("noise, 80, 5 folds once", G(80), FIVE_FOLDS_ONCE),
        Scenario("noise, 100, one pipeline", G(100), search=one_pipeline),
        Scenario("identity, 30 × 3", G(90, design="repeated", likeness=0.9)),
        Scenario("weak, 60", G(60, 0.5, 10, 0.5)),
        Scenario("weak, 200, 1:4", G(200, 0.2, 10, 0.45)),
        Scenario("one marker, 60", G(60, 0.5, 1, 1.1)),
        Scenario("weak, 100, out of bag", G(100, 0.5, 10, 0.5), OUT_OF_BAG),
        Scenario("weak, 100, one pipeline", G(100, 0.5, 5, 0.6), search=one_pipeline),
        Scenario("weak, 40 × 3", G(120, 0.5, 10, 0.55, design="repeated", likeness=0.6)),
        Scenario("weak, 180, six sites", G(180, 0.5, 10, 0.5, design="sites", likeness=0.05)),
        Scenario("0.85, 100", G(100, 0.5, 10, 0.67)),
        Scenario("0.85, 100, 1:4", G(100, 0.2, 5, 0.93)),
        Scenario("strong, 40, 1:4", G(40, 0.2, 5, 1.5)),
        Scenario("strong, 300, correlated", G(300, 0.5, 20, 1.2, fading=0.93, correlation=0.6)),
        Scenario("strong, 80, 10 folds once", G(80, 0.5, 6, 1.2), TEN_FOLDS_ONCE),
        Scenario("spread, 120", G(120, 0.5, 5, 0.3, spread=2.0)),
        Scenario("spread, 50", G(50, 0.5, 4, 0.0, 100, spread=3.0)),
        Scenario(
            "one marker, 50, unrelated pipelines",
            G(50, 0.5, 1, 1.7, 90),
            search=unrelated_pipelines,
        ),
        Scenario("copies of a covariate, 100", G(100, covariate=1.2)),
        Scenario("beyond a covariate, 150", G(150, 0.5, 3, 0.9, covariate=0.8)),
        Scenario("noise, 40, 1:4", G(40, 0.2, features=500)),
        Scenario("noise, 100, correlated", G(100, correlation=0.8)),
        Scenario("noise, 300, 1:4", G(300, 0.2, features=100)),
        Scenario(
            "noise, 120, 1:4, unrelated pipelines",
            G(120, 0.2, features=300),
            search=unrelated_pipelines,
        ),
        Scenario("noise, 100, 1:4, out of bag", G(100, 0.2), OUT_OF_BAG),
        Scenario("noise, 50, 10 folds once", G(50), TEN_FOLDS_ONCE),
        Scenario("identity, 120, uneven repeats", G(120, design="uneven", likeness=1.0)),
        Scenario("identity, 40 pairs", G(80, design="pairs", likeness=0.7)),
        Scenario("weak, 40", G(40, 0.5, 8, 0.7, features=100)),
        Scenario("weak, 100, 1:4, correlated", G(100, 0.2, 15, 0.65, correlation=0.5)),
        Scenario("weak, 300, diffuse", G(300, 0.5, 40, 0.22)),
        Scenario("two markers, 120, 1:4", G(120, 0.2, 2, 0.9)),
        Scenario("weak, 150, 5 folds once", G(150, 0.5, 6, 0.5), FIVE_FOLDS_ONCE),
        Scenario("weak, 150, 1:4, one pipeline", G(150, 0.2, 12, 0.5), search=one_pipeline),
        Scenario(
            "weak, 100, unrelated pipelines", G(100, 0.5, 4, 0.7, 150), search=unrelated_pipelines
        ),
        Scenario("weak, 50 pairs", G(100, 0.5, 8, 0.5, design="pairs", likeness=0.5)),
        Scenario("weak, 240, 1:4, six sites", G(240, 0.2, 6, 0.6, design="sites", likeness=0.1)),
        Scenario("0.85, 100, correlated", G(100, 0.5, 15, 0.84, correlation=0.5)),
        Scenario("0.85, 100, 1:4, fading", G(100, 0.2, 10, 1.28, fading=0.8)),
        Scenario("strong, 40", G(40, 0.5, 10, 1.3, features=500)),
        Scenario("strong, 300, 1:4", G(300, 0.2, 4, 1.1)),
        Scenario("strong, 150, uneven repeats", G(150, 0.3, 5, 1.2, design="uneven", likeness=0.7)),
        Scenario("strong, 70, out of bag", G(70, 0.5, 8, 1.0), OUT_OF_BAG),
        Scenario("spread, 200, 1:4", G(200, 0.2, 3, 0.0, spread=2.5)),
        Scenario("copies of a covariate, 200, 1:4", G(200, 0.2, covariate=0.8)),
        Scenario("beyond a covariate, 100", G(100, 0.5, 5, 1.0, covariate=1.0)),
        _default("noise, 60", G(60, features=100)),
        _default("noise, 100, 1:4, correlated", G(100, 0.2, features=100, correlation=0.6)),
        _default("weak, 60", G(60, 0.5, 8, 0.6, 100)),
        _default("0.85, 100", G(100, 0.5, 6, 0.73, 100)),
        _default("0.85, 100, 1:4", G(100, 0.2, 4, 0.89, 100)),
        _default("spread, 80", G(80, 0.5, 4, 0.4, 100, spread=2.5)),
        _default("faint spread, 90", G(90, 0.5, 4, 0.45, 60, spread=2.0), runs=200),
        *_real(folder, ["alon_colon", "cachexia", "ssi_multiomics", "alzheimer_csf_apoe"], 100),
    ]


def checking_scenarios(folder):
    """Those that the constants are judged on. docs/evidence/verdict.md says what say they had."""
    G, unrelated = Gaussian, unrelated_pipelines
    grouped_noise = G(72, features=60, design="repeated", likeness=0.9)
    spread = G(100, 0.5, 3, 0.5, 80, spread=2.2)
    interacting = G(100, 0.5, 2, features=20, interaction=0.85)
    return [
        Scenario("noise, 44", G(44, features=300)),
        Scenario("noise, 80, 1:4", G(80, 0.2, features=150)),
        Scenario("noise, 300, correlated", G(300, features=100, correlation=0.5)),
        Scenario("noise, 90, unrelated pipelines", G(90, features=240), search=unrelated),
        Scenario("noise, 70, out of bag", G(70, features=100), OUT_OF_BAG),
        Scenario("identity, 36 × 3", G(108, design="repeated", likeness=1.0)),
        Scenario("weak, 50", G(50, 0.5, 6, 0.7)),
        Scenario("weak, 120, 1:4, correlated", G(120, 0.2, 10, 0.7, correlation=0.6)),
        Scenario("weak, 250, diffuse", G(250, 0.5, 30, 0.27)),
        Scenario("weak, 50 × 3", G(150, 0.5, 6, 0.7, design="repeated", likeness=0.5)),
        Scenario("weak, 60 pairs", G(120, 0.5, 5, 0.55, design="pairs", likeness=0.4)),
        Scenario("0.85, 100, four markers", G(100, 0.5, 4, 0.87)),
        Scenario("0.85, 100, 1:4, three markers", G(100, 0.2, 3, 1.08)),
        Scenario("strong, 40, three markers", G(40, 0.5, 3, 1.7)),
        Scenario("strong, 200, 1:4", G(200, 0.2, 8, 0.9)),
        Scenario("spread, 90", G(90, 0.5, 3, 0.2, spread=2.4)),
        Scenario("copies of a covariate, 140", G(140, covariate=1.0)),
        Scenario("beyond a covariate, 200, 1:4", G(200, 0.2, 4, 1.0, covariate=0.9)),
        _default("noise, 40, 5 × 10 folds", G(40, features=60)),
        _default("noise, 80, 1:4", G(80, 0.2, features=80), runs=200),
        _default("weak, 70, correlated", G(70, 0.5, 10, 0.7, 80, correlation=0.4)),
        _default("0.85, 100, five markers", G(100, 0.5, 5, 0.78, 80), runs=50),
        _default("0.85, 100, 1:4, three markers", G(100, 0.2, 3, 1.04, 80), runs=50),
        _default("spread, 100", spread, runs=300),
        _default("identity, 24 × 3, 5 × 10 folds", grouped_noise),
        _default("weak, 60, 5 × 10 folds", G(60, 0.5, 5, 0.75, 60)),
        _default("spread, 100, 5 × 10 folds", spread),
        _default("interaction, 100, 5 × 10 folds", interacting, runs=50),
        *_real(folder, ["golub_leukemia", "labor_train", "alzheimer_proteomics"], 80),
    ]


def _default(name, source, runs=100):
    """A run costs some forty times that of the cheap pipelines."""
    resamples = TEN_FOLDS_FIVE_TIMES if name.endswith("5 × 10 folds") else TEN_FOLDS_ONCE
    return Scenario(f"default, {name}", source, resamples, default_study, runs)


def _real(folder, names, samples):
    """Each set with shuffled outcomes, and so many real samples of the last."""
    if folder is None:
        return []
    return [
        *(Scenario(f"{name}, shuffled", Real(folder, name)) for name in names),
        Scenario(f"{names[-1]}, {samples} samples", Real(folder, names[-1], samples)),
    ]
