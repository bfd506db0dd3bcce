"""The manual's examples are true."""

import json
import os
import re
import subprocess
import sys
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

import pytest

from tests.cli.examples import arguments, commands_in, parse
from tests.hosts.played_client import Client
from tests.scenarios.test_schema import fits
from tests.support import ROOT, generated_pages, git, repository
from upheld import open as open_engine
from upheld.cli.program import program
from upheld.domain.contracts.parsing import parse_contract

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"))


def examples(language):
    return [pytest.param(block, id=page.name) for page in PAGES for block in blocks(page, language)]


@pytest.mark.parametrize("block", examples("toml"))
def test_a_contract_parses(block):
    assert parse_contract(block.encode()).digest
    assert fits(block)


@pytest.mark.parametrize("block", examples("python"))
def test_python_runs(block, tmp_path, monkeypatch):
    if "claude_agent_sdk" in block:
        pytest.importorskip("claude_agent_sdk")
    monkeypatch.chdir(repository(tmp_path, {"upheld.toml": '[checks.tests]\nrun = "true"'}))
    open_engine().init()
    exec(block, {})
    assert open_engine().audit().ok


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
    for file, anchor in links:
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors_of(target), f"{file}#{anchor}"


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


@pytest.mark.parametrize("name", generated_pages.PAGES)
def test_the_generated_reference_is_current(name):
    text = generated_pages.page(name).read_text("utf-8")
    assert text == generated_pages.up_to_date(name), "Run `make docs`."


@pytest.mark.parametrize("block", examples("console"))
def test_the_command_above_an_output_parses(block):
    lines = "\n".join(re.findall(r"(?m)^\$ (.*)", block))
    assert len([parse(words) for words in commands_in(lines)]) == lines.count("upheld ")


@pytest.mark.parametrize("block", examples("sh"))
def test_commands_parse(block):
    paths = [parse(words) for words in commands_in(block)]
    assert len(paths) >= len(re.findall(r"(?m)^upheld ", block))


@pytest.fixture
def project(tmp_path, monkeypatch):
    files = {"Makefile": "test:\n\ttest -f src/cart.py\n", "src/cart.py": "total = sum\n"}
    ignored = {".gitignore": "*.json\n*.pub\n"}
    monkeypatch.chdir(repository(tmp_path / "shop", files | ignored))


def upheld(*words):
    """Runs a command that must succeed; in this process, to be quick."""
    with redirect_stdout(StringIO()) as stdout:
        exit_code = program.main(arguments(words), "upheld", standalone_mode=False)
    assert exit_code == 0, stdout.getvalue()
    if ">" in words:
        Path(words[-1]).write_text(stdout.getvalue())
    return stdout.getvalue()


def follow(script, **placeholders):
    """The last answer to a page's commands. OFFER stands for the offer just made."""
    for words in commands_in(script):
        output = upheld(*(placeholders.get(word, word) for word in words))
        if words[:2] == ["handoff", "offer"]:
            placeholders["OFFER"] = re.search(r"[0-9a-f]{12}", output)[0]
    return output


def test_the_readme_can_be_followed(project):
    [start] = blocks("README.md", "sh")
    assert follow(start).startswith("PASS")


@pytest.mark.slow
def test_the_tutorial_prints_what_it_shows(tmp_path):
    def masked(text):
        return re.sub(r"[0-9a-f]{12}", "ID", text).splitlines()

    script = "".join(blocks("docs/tutorial.md", "sh"))
    names = {
        f"GIT_{who}_{what}": "a" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")
    }
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    done = subprocess.run(
        ["sh", "-c", script],
        cwd=tmp_path,
        env=os.environ | names | {"PATH": path},
        text=True,
        capture_output=True,
    )
    printed = iter(masked(done.stdout))
    shown = masked("".join(blocks("docs/tutorial.md", "text")))
    assert [line for line in shown if line not in printed] == [], done.stdout  # and in that order
    assert done.returncode == 0


def test_the_handoff_page_can_be_followed(project):
    """Here Bob has the same clone. `test_two_commands.py` gives him his own."""
    git(Path.cwd(), "init", "-q", "--bare", "../hub")
    git(Path.cwd(), "remote", "add", "origin", "../hub")
    upheld("init")
    Path("bob.pub").write_text(upheld("trust", "export"))
    assert follow(blocks("docs/guides/handoffs.md", "sh")[0]).startswith("SETTLED")


def test_the_ranking_page_can_be_followed(project):
    upheld("init")
    upheld("verify")
    client = Client(Path.cwd())
    client.send("SessionStart")
    client.stop("All tests pass.")
    Path("results.csv").write_text("agent,success\nalpha,true\nbeta,false\n")
    output = follow(blocks("docs/guides/ranking.md", "sh")[0], AGENT="claude-code:model-a")
    assert output.index("alpha") < output.index("beta")


def test_the_maip_page_can_be_followed(project):
    position = {"verdict": "PASS", "confidence": 0.9, "evidence_grade": "E2"}
    position |= {"evidence_refs": ["notes.md"], "rationale": "The notes show it."}
    challenge = {"target_agent": "beta", "target_claim": "The notes show it."}
    challenge |= {"challenge_type": "EVIDENCE_GAP", "grounds": "The notes name no check."}
    rebuttal = {"response": "REJECT", "grounds": "They cover every check."}
    replies = {"position": position, "challenge-alpha": challenge, "rebuttal": rebuttal}
    Path("notes.md").write_text("Every check passed.")
    Path("phrase").write_text("a long passphrase")
    upheld("init")
    for words in commands_in(blocks("docs/protocols/maip.md", "sh")[0]):
        passphrase = ["--passphrase-file", "phrase"] if words[1] in ("new", "adjudicate") else []
        upheld(*words, *passphrase)
        for name, reply in replies.items():
            for file in Path("desk").glob(f"*-{name}*.txt"):
                file.write_text(json.dumps(reply))
    assert json.loads(upheld("maip", "status", "v2", "--json"))["verdict"] == "PASS"
