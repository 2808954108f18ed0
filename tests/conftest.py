import os
from pathlib import Path

# Tests run in several processes at once, so each keeps to one thread.
os.environ.setdefault("OMP_NUM_THREADS", "1")

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets; a test that asks for it skips where it is absent."""
    folder = Path(os.environ.get("INFOLENS_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip(f"no public data sets in {folder}: set INFOLENS_DATA")
    return folder
