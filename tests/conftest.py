import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """Real logs from public projects, kept beside the checkout because they belong to other people."""
    if not SHARED.is_dir():
        pytest.skip("the folder of real logs is not beside this checkout")
    return SHARED


@pytest.fixture(scope="session", autouse=True)
def private_user_folders(tmp_path_factory):
    """Keeps tests, and the processes that they start, out of the user's cache and data."""
    folder = tmp_path_factory.mktemp("user")
    os.environ["REWARDBOARD_CACHE_DIR"] = str(folder / "cache")
    os.environ["XDG_DATA_HOME"] = str(folder / "data")
