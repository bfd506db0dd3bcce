import pytest

from tests.client.client import CLIENT, namespace
from tests.client.scenario import Project
from upheld.hosts import settings
from upheld.hosts.claude_code import LOCAL_FILE


@pytest.fixture
def unhooked(tmp_path):
    if not CLIENT.exists():
        pytest.skip("Claude Code is not in .ci/tools; .ci/run installs it")
    if not namespace():
        pytest.skip("the client cannot be cut off from the network here")
    return Project(tmp_path)


@pytest.fixture
def project(unhooked):
    settings.install(str(unhooked.folder / LOCAL_FILE), str(unhooked.folder), portable=False)
    return unhooked
