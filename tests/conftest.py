import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of public data sets that may not be redistributed."""
    beside_checkout = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("PANELIST_DATA", beside_checkout))
    if not folder.is_dir():
        pytest.skip("set PANELIST_DATA to the folder of public data sets")
    return folder
