"""Twenty made-up secrets of no known shape, printed by failing tests, and all that can leave."""

import json
import sys
from base64 import b64decode
from pathlib import Path

import pytest

from tests.cli.program import Program
from tests.support import git, repository, write

WORDS = [
    *("plumWalrusKettle91", "tangerine-otter-lamp", "quartzHeron42drum", "mossy.Anvil.77"),
    *("zq7vk2", "figTrumpetSaddle", "cobalt+Ferret/33=", "juniperYakBellows", "lanternMoose!8x"),
    *("saffronNewt55oar", "birchGeckoTuba6", "velvetIbisCanoe", "marbleQuokka19"),
    *("thistle_Lynx_fjord", "copperOkapiJig4", "nutmegWombat0harp", "glacierTapir3axe"),
    *("pewterDingoFlute", "ochreNarwhal8kiln", "hazelJackalOboe2"),
]
VARIABLES = {
    "STRIPE_SECRET": WORDS[0],
    "DB_PASSWORD": WORDS[1],
    "GITHUB_TOKEN": WORDS[2],
    "PGPASSWORD": WORDS[3],
    "SMTP_PASS": WORDS[4],
    "DATABASE_URL": f"postgres://app:{WORDS[5]}@db/shop",
    "apiKey": WORDS[6],
    "DEPLOY_KEY": f"{WORDS[7]}\n{WORDS[8]}",
}
ENV_FILES = {
    ".env": f"DEBUG=1\nMAILER={WORDS[9]}\nexport MAPS='{WORDS[10]}' # live\nA=\"{WORDS[11]}\"\n",
    ".env.local": f"\ufeffBILLING={WORDS[12]}\r\nQUEUE = amqp://app:{WORDS[13]}@mq\r\n",
    "services/api/.env.production": f'CERT="{WORDS[14]}\n{WORDS[15]}"\nSEARCH={WORDS[16]}',
    "local/prod.env": f"VAULT={WORDS[17]}\nSMS: {WORDS[18]}\n",
}
CONTRACT = f"""
[checks.tests]
run = "{sys.executable} -m pytest -q -p no:cacheprovider"
env = {{ LICENSE_KEY = "{WORDS[19]}" }}
""" + "".join(
    f'[reviewers.seat{seat}]\nrole = "VER-{role}"\ntier = "COLD"\nrun = "true"\n'
    for seat, role in enumerate(("TECH", "FACT", "NORM", "TECH"))
)
TESTS = """
import json, pathlib, pytest

@pytest.mark.parametrize("word", json.loads(pathlib.Path("../words.json").read_text()))
def test_login(word):
    print("sending", word, json.dumps(word), word.encode())
    assert word + " and more" * 2 == word[:-1] + "?"
"""
NOTE = "staging login is admin / cedar-anvil-plume"


def leaked(text):
    """Neither end of a secret may show, since runners print only those of a long one."""
    return [word for word in WORDS if word[:6] in text or word[-6:] in text]


@pytest.fixture
def upheld(tmp_path, monkeypatch):
    files = {"upheld.toml": CONTRACT, "test_login.py": TESTS, ".gitignore": ".env*\nlocal/\n"}
    root = repository(tmp_path / "shop", files)
    write(tmp_path, {"words.json": json.dumps(WORDS)})
    write(root, ENV_FILES | {"settings.py": f"FALLBACKS = {WORDS!r}\n"})
    for name, value in VARIABLES.items():
        monkeypatch.setenv(name, value)
    git(tmp_path, "init", "-q", "--bare", "remote.git")
    git(root, "remote", "add", "origin", str(tmp_path / "remote.git"))
    program = Program(root)
    program.engine.init()
    return program


def test_none_of_twenty_secrets_leaves_or_is_stored(upheld, tmp_path):
    claim = f"All tests pass with {WORDS[0]} and {WORDS[9]}."
    verified = upheld("verify", "--claim", claim, "--agent", "an-agent")
    assert leaked(upheld("run", "tests").stdout) == WORDS, "the tests do print them"
    upheld("run", "--", "sh", "-c", f"echo {WORDS[1]}; exit 1")
    upheld("handoff", "note", NOTE)
    offer = upheld.engine.handoff.offer("default", files=["settings.py"], notes=[f"Use {WORDS[2]}"])
    assert upheld("sync").returncode == 0

    attestation = b64decode(json.loads(upheld("export").stdout)["payload"]).decode()
    report = ("report", "--base", "HEAD", "--claim", claim)
    shared = {
        "remote": git(tmp_path / "remote.git", "log", "--all", "-p"),
        "bundle": upheld("handoff", "export", offer.offer).stdout,
        "attestation": attestation,
    }
    shown = {
        "verify": verified.stdout + verified.stderr,
        "markdown": upheld(*report).stdout,
        "page": upheld(*report, "--html", "-").stdout,
        "sarif": upheld(*report, "--sarif", "-").stdout,
        "annotations": upheld(*report, "--annotations").stdout,
        "json": upheld(*report, "--json").stdout,
        "packet": upheld.engine.plan_review(f"Is {WORDS[3]} right?").packet,
        "show": upheld("show", upheld.engine.verify(run=False).checks[0].pin).stdout,
    }
    for name, text in (shared | shown).items():
        assert (name, leaked(text)) == (name, [])
        assert "test_login[[secret]]" in text.replace("\\", ""), name
        assert ("and more" in text) == (name in shown), f"{name}: output is shown, and never shared"
        assert "cedar-anvil" not in text
    files = filter(Path.is_file, (upheld.folder / ".git/upheld").glob("ledger.sqlite*"))
    stored = "".join(each.read_text("latin-1") for each in files)
    assert leaked(stored) == [WORDS[19]], "only in the private copy of the accepted contract"
    assert NOTE in upheld("log").stdout

    refused = upheld("handoff", "export", offer.offer, "--with-content")
    assert (refused.returncode, "secret in settings.py:1" in refused.stderr) == (2, True)
