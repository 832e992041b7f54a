from collections.abc import Iterator
from pathlib import Path

import pytest
from driver import NAMES, Agent


@pytest.fixture(params=NAMES)
def name(request: pytest.FixtureRequest) -> str:
    """Each agent in turn, unless a test is parametrized with its own `name`."""
    return str(request.param)


@pytest.fixture
def agent(name: str, tmp_path: Path) -> Iterator[Agent]:
    agent = Agent(name, tmp_path)
    yield agent
    agent.model.shutdown()
    agent.model.server_close()
