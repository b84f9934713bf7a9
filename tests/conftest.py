import os
from pathlib import Path

import pytest
from hypothesis import settings

for pool in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
    os.environ.setdefault(pool, "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of unpacked public data sets."""
    if "KINACT_DATA" not in os.environ:
        pytest.skip("KINACT_DATA is not set")
    return Path(os.environ["KINACT_DATA"])
