import pytest

from tests.cli.program import Program
from tests.support import repository

CONTRACT = '[checks.tests]\nrun = "sh check.sh"\n'


@pytest.fixture
def upheld(tmp_path):
    """The program, in an initialised repository whose check passes."""
    program = Program(
        repository(tmp_path / "repo", {"upheld.toml": CONTRACT, "check.sh": "echo hi"})
    )
    program.engine.init()
    return program
