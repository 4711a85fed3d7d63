import numpy as np

from panelist.kernels.glm.stagewise import take_asinh


def test_the_series_equals_asinh_for_any_z_score_and_keeps_ties():
    given = np.r_[0, np.geomspace(1e-12, 100, 1000), -np.geomspace(1e-12, 100, 1000)]
    take_asinh(values := given.copy())
    np.testing.assert_allclose(values, np.arcsinh(given), rtol=0, atol=1e-13)
    take_asinh(extreme := np.full(37, 1000.0))
    assert len(set(extreme)) == 1
    assert abs(extreme[0] - np.arcsinh(1000)) < 1e-8
