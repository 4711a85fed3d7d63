import numpy as np
import pytest
from cohorts import cohort
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from panelist.data.read import read
from panelist.study.results.overview import MOST_SAMPLES, _shown, overview


def looked_at(frame, **options):
    dataset = read(frame, outcome="status", **options)
    return overview(dataset, dataset, dataset.y), _shown(dataset.y)


@pytest.mark.parametrize("features", [12, 200])
def test_components_are_those_of_scikit_learn(features):
    frame = cohort(features=features)
    found, rows = looked_at(frame)
    reference = PCA(2, svd_solver="full")
    places = reference.fit_transform(scale(frame.iloc[rows, 2:]))
    own = found.components
    assert np.abs([own.first, own.second]) == pytest.approx(np.abs(places.T), rel=1e-3)
    assert own.shares == pytest.approx(reference.explained_variance_ratio_, rel=1e-3)
    assert found.totals is found.gaps is own.batch is None


def test_the_batch_that_moves_the_samples_is_shown():
    frame, plate = cohort(features=40, shift=0), np.arange(80) // 2 % 2
    frame.iloc[:, 2:] += 2.0 * plate[:, None]
    frame["site"] = np.repeat(["north", "south"], 40)
    frame["plate"] = np.array(["P1", "P2"])[plate]
    found, rows = looked_at(frame)
    own = found.components
    assert (own.batch.name, own.batch.codes) == ("plate", plate[rows].tolist())
    assert own.by_batch > 0.8 and own.by_band < 0.05


def test_many_batches_are_pooled_or_cut_into_quarters():
    frame = cohort(samples=120)
    frame["site"] = [f"clinic {'abcdefghijkl'[row // 10]}" for row in range(120)]
    frame["batch"] = np.arange(120) // 10 + 1
    site, batch = read(frame, outcome="status").batches
    assert np.bincount(site.values[0].astype(int)).tolist() == [10] * 6 + [60]
    assert np.bincount(batch.values[0].astype(int)).tolist() == [30] * 4


def test_totals_and_zeros_of_counts():
    frame, rng = cohort(features=60), np.random.default_rng(0)
    counts = rng.poisson(rng.uniform(1, 5, (80, 1)), (80, 60))
    frame[frame.columns[2:]] = counts
    found, rows = looked_at(frame, assay="counts")
    assert found.totals == counts.sum(axis=1)[rows].tolist()
    assert found.gaps == pytest.approx((counts == 0).mean(axis=1)[rows], abs=1e-4)


def test_a_large_cohort_is_thinned_and_keeps_its_rare_class():
    bands = (np.arange(20_000) % 400 == 0).astype(np.int64)
    rows = _shown(bands)
    assert len(set(rows)) == MOST_SAMPLES and bands[rows].sum() == 50


def test_a_few_features_have_no_components():
    assert looked_at(cohort(features=3))[0].components is None
