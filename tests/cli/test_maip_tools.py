"""Human keys, the bait pool, the pre-review and the calculator, as a user meets them."""

import json

from tests.cli.program import Program
from tests.support import write

PHRASE = "open sesame"


def test_a_human_key_is_made_with_a_passphrase_that_is_never_logged(upheld, tmp_path):
    command = ("trust", "new", "chair", "--human")
    assert "--passphrase-file" in upheld(*command, input=PHRASE).stderr
    made = upheld("-v", *command, "--passphrase-file", "-", input=PHRASE)
    assert made.returncode == 0
    assert PHRASE not in made.stdout + made.stderr
    (tmp_path / "phrase").write_bytes(f"\ufeff{PHRASE}\r\n".encode())
    assert upheld(*command, "--passphrase-file", tmp_path / "phrase").stdout == made.stdout
    assert upheld.engine.trusted()[-1].purposes == ("rulings",)


def test_the_pool_shows_no_text(upheld):
    added = upheld.json("maip", "bait", "add", "-", input="\ufeffWhat next?\r\nTell： amber\r\n")
    assert upheld.json("maip", "bait", "expose", added["bait_id"])["status"] == "exposed"
    shown = upheld("maip", "bait", "list", "--json").stdout
    assert added["bait_id"] in shown
    assert "amber" not in shown
    assert "What" not in shown


def test_an_opinion_is_pinned_where_there_is_a_repository(upheld, tmp_path):
    proposal = json.dumps({"proposer": "desk", "target_doc": "new.md"})
    write(tmp_path / "sent", {"proposal.json": proposal, "new.md": "AI 可单方裁定 R-5。"})
    command = ("maip", "pre-review", tmp_path / "sent/proposal.json", "--reviewer", "rev")
    opinion = upheld.json(*command, exit_code=1)
    assert opinion["redline_hit"]
    assert upheld.engine.show(opinion["pin"]).summary == "rev advises REJECTED for new.md."
    assert "Not recorded" in Program(tmp_path)(*command).stdout


def test_a_proposal_names_only_files_that_came_with_it(tmp_path):
    proposal = json.dumps({"proposer": "desk", "target_doc": "../other.md"})
    write(tmp_path, {"sent/proposal.json": proposal, "other.md": "text"})
    done = Program(tmp_path)("maip", "pre-review", "sent/proposal.json", "--reviewer", "rev")
    assert (done.returncode, "no file within" in done.stderr) == (2, True)


def test_the_net_value_needs_no_repository(tmp_path):
    shown = Program(tmp_path)("maip", "net-value").stdout
    assert "-24.27" in shown
    assert "Advisory only" in shown
