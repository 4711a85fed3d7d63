import numpy as np

from panelist.kernels.glm.stagewise import softened
from panelist.kernels.glm.terms import Scaled


def asinh(values):
    as_they_are = Scaled(values[None], np.zeros(1), np.ones(1))
    return softened(as_they_are, np.arange(1), np.arange(len(values)), 0, 1.0)[0]


def test_the_series_equals_asinh_for_any_z_score_and_keeps_ties():
    given = np.r_[0, np.geomspace(1e-12, 1e6, 5000), -np.geomspace(1e-12, 1e6, 5000)]
    np.testing.assert_allclose(asinh(given), np.arcsinh(given), rtol=0, atol=1e-13)
    for value in (0.3, -1.7, 1000.0):
        assert len(set(asinh(np.full(37, value)))) == 1
