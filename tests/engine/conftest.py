import pytest

from tests.engine.project import Project


@pytest.fixture
def project():
    return Project()
