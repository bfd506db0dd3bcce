"""A failure's assertion and place reach each reader, however much the tests logged after it."""

import subprocess
import sys

import pytest

import upheld
from tests.hosts.played_client import Client
from tests.scenarios.test_real_runners import UPHELD
from tests.support import repository

NOISY = """\
import pytest

@pytest.mark.parametrize("price", range(100, 112))
def test_total(price):
    print("a line of the log\\n" * 80)
    assert price == 7
"""


@pytest.fixture
def project(tmp_path):
    contract = f'[checks.tests]\nrun = "{sys.executable} -B -m pytest -q -p no:cacheprovider"\n'
    upheld.open(repository(tmp_path, {"upheld.toml": contract})).init()
    return tmp_path


def shows_failures(text, prices):
    words = " ".join(text.replace("\\", "").replace("`", "").split())
    return "test_cart.py:6" in words and all(f"assert {price} == 7" in words for price in prices)


def test_the_gate_shows_every_assertion(project):
    client = Client(project)
    client.write(project / "test_cart.py", NOISY)
    assert shows_failures(client.stop("All tests pass.")["reason"], range(100, 112))


def test_verify_and_the_report_show_them(project, tmp_path_factory):
    def run(*arguments):
        return subprocess.run([UPHELD, *arguments], cwd=project, capture_output=True, text=True)

    (project / "test_cart.py").write_text(NOISY)
    run("verify")
    assert shows_failures(run("verify").stdout, range(100, 112))
    for name, prices in {"report.html": range(100, 112), "report.md": range(100, 103)}.items():
        page = tmp_path_factory.mktemp("pages") / name
        run("report", "--output", str(page))
        assert shows_failures(page.read_text(), prices), name
