import pytest

from tests.real_clients.client import CLIENT, namespace
from tests.real_clients.scenario import Project
from upheld.hosts.registry import CLAUDE_CODE
from upheld.hosts.setup.installing import Audience, install


@pytest.fixture
def unhooked(tmp_path):
    if not CLIENT.exists():
        pytest.skip("Claude Code is not in .ci/tools; .ci/run installs it")
    if not namespace():
        pytest.skip("the client cannot be cut off from the network here")
    return Project(tmp_path)


@pytest.fixture
def project(unhooked):
    install(CLAUDE_CODE, Audience.LOCAL, str(unhooked.folder))
    return unhooked
