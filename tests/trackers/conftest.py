import shutil
from pathlib import Path

import pytest

collect_ignore = ["write_samples.py"]


@pytest.fixture
def sample(tmp_path):
    """A copy of what one tool wrote."""
    return lambda tool: Path(shutil.copytree(Path(__file__).with_name("samples") / tool, tmp_path / tool))
