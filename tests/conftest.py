import os
from pathlib import Path

import pytest

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def data():
    """The folder of real data, which is other people's work and lies beside the checkout."""
    if not SHARED_DATA.is_dir():
        if os.environ.get("CI"):
            pytest.fail(f"{SHARED_DATA} is missing, and CI may not skip the tests on real data")
        pytest.skip("the real data is not beside the checkout, in ../shared/data")
    return SHARED_DATA
