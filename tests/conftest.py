import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public instances. Tests that need it are skipped in a plain clone."""
    folder = os.environ.get("LEARNOPT_TEST_DATA")
    if not folder:
        pytest.skip("LEARNOPT_TEST_DATA is not set")
    return Path(folder)


@pytest.fixture(autouse=True, scope="session")
def _hear_ctrl_c():
    """A shell starts a background job with Ctrl-C ignored, and some tests press it."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
