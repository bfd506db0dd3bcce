"""Signs that a check reaches beyond its files."""

import pytest

from upheld.domain.change.proof.hazards import hazard_of
from upheld.domain.contracts.model import Check


@pytest.mark.parametrize(
    ("check", "files"),
    [
        (Check(name="tests", run="docker compose run app pytest"), {}),
        (
            Check(name="tests", run="make test"),
            {"Makefile": "test:\n\t/bin/podman start db\n\tpytest\n"},
        ),
        (Check(name="tests", run="pytest", cwd="api"), {"api/requirements.txt": "testcontainers"}),
        (
            Check(
                name="tests", run="pytest", needs=(Check(name="db", run="docker-compose up -d"),)
            ),
            {},
        ),
    ],
)
def test_containers(check, files):
    assert "starts containers" in hazard_of([check], [], files.get)


def test_an_ignored_file_of_variables():
    assert hazard_of([], ["build/a", "api/.env.local"], {}.get).startswith("api/.env.local may")


def test_a_plain_check_has_none():
    check = Check(name="tests", run="pytest tests/test_docker.py")
    assert hazard_of([check], ["environment.txt"], {"pyproject.toml": "[project]"}.get) is None
