"""The manual's examples are true."""

import re

import pytest

from tests.support import ROOT, repository
from upheld import open as open_engine
from upheld.domain.contracts.parsing import parse_contract

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(language):
    return [
        pytest.param(block, id=page.name)
        for page in PAGES
        for block in re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text("utf-8"))
    ]


@pytest.mark.parametrize("block", examples("toml"))
def test_a_contract_parses(block):
    assert parse_contract(block.encode()).digest


@pytest.mark.parametrize("block", examples("python"))
def test_python_runs(block, tmp_path, monkeypatch):
    monkeypatch.chdir(repository(tmp_path, {"upheld.toml": '[checks.tests]\nrun = "true"'}))
    open_engine().init()
    exec(block, {})
    assert open_engine().audit().ok


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
