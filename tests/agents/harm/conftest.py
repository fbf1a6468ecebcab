import pytest

from tests.support.harm import Agent


@pytest.fixture
def agent(tmp_path):
    return Agent(tmp_path / "agent")
