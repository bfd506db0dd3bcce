"""The Tracer port, on the real adapter and on the fake."""

import os
import subprocess
import sys

import pytest

from upheld.adapters.tracer.folder_tracer import FolderTracer
from upheld.domain.change.trace.model import Spot, TracedTest
from upheld.fakes.tracer import FakeTracer

FILES = {
    "shop.py": b"RATE = 2; TAX = 3\ndef price():\n    return RATE\ndef refund():\n    return 0\n",
    "unused.py": b"VALUE = 1\n",
    "page.html": b"<p>",
    "unused.html": b"<b>",
}
TEST = """\
import pathlib, unittest, shop
class Shop(unittest.TestCase):
    def test_price(self):
        assert shop.price() and pathlib.Path("page.html").read_text()
"""


@pytest.fixture
def test(tmp_path):
    return TracedTest(str(tmp_path.resolve() / "test_shop.py"), "test_shop.Shop.test_price")


@pytest.fixture(params=["real", "fake"])
def trace(request, tmp_path, test):
    tracer = FolderTracer() if request.param == "real" else FakeTracer()
    if request.param == "fake":
        tracer.unrun, tracer.tests = {"refund", "unused.py", "unused.html"}, {test}
    for path, content in {**FILES, "test_shop.py": TEST.encode()}.items():
        (tmp_path / path).write_bytes(content)
    with tracer.watching(FILES, os.environ) as watch:
        command, env = [sys.executable, "-m", "unittest"], os.environ | watch.variables
        subprocess.run(command, cwd=tmp_path, env=env, check=True, capture_output=True)
        seen = watch.seen()
    assert not os.path.exists(watch.folder)
    return seen


def test_it_tells_which_test_ran_a_statement(trace, test):
    assert trace["shop.py"].is_reached
    assert trace["shop.py"].ran[Spot(3)] == {test}
    assert Spot(5) not in trace["shop.py"].ran


def test_statements_on_one_line_are_told_apart(trace):
    assert {Spot(1, 0), Spot(1, 1)} <= trace["shop.py"].ran.keys()


def test_it_tells_which_test_opened_a_file(trace, test):
    assert trace["page.html"].is_reached
    assert trace["page.html"].opened_by == {test}


def test_what_nothing_touched_is_there_and_not_reached(trace):
    assert not trace["unused.py"].is_reached
    assert not trace["unused.html"].is_reached
