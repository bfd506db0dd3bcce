"""One case from S0 to S9 by the command line alone, in one process for speed."""

import json

from tests.engine.maip.panel import PANEL, PASSPHRASE, REBUTTAL, challenge, position, receipt
from tests.support import repository
from upheld.cli.program import program


def test_a_whole_case(tmp_path, monkeypatch, capsys):
    files = {"log": "All passed.", "secret": PASSPHRASE, "no": "I have never heard of that."}
    files |= {"position": position(), "challenge": challenge("fact"), "rebuttal": REBUTTAL}
    monkeypatch.chdir(repository(tmp_path, files))
    states = []

    def upheld(*words):
        assert program.main(["--json", *words], standalone_mode=False) == 0
        answer = json.loads(capsys.readouterr().out)
        states.append(answer.get("state"))
        return answer

    human = ("--passphrase-file", "secret")
    opening = ("maip", "open", "c", "Ship it?", "--adjudicator", "judge", "--bearer", "team")
    upheld("init")
    upheld("trust", "new", "judge", "--human", *human)
    upheld(*opening)
    upheld(*opening, "--evidence", "log", "--hash-only", "secret")
    for agent, (role, tier) in PANEL.items():
        upheld("maip", "accept", "c", agent, "--role", role, "--tier", tier.lower())
    for agent in ("tech", "fact"):
        upheld("maip", "probe", "c", agent)
        upheld("maip", "probe", "c", agent, "--reply", "no")
    upheld("maip", "call", "c", "--challenger", "tech")
    for agent in PANEL:
        assert PASSPHRASE not in upheld("maip", "packet", "c", agent)["text"]
        upheld("maip", "submit", "c", agent, "position")
    upheld("maip", "broadcast", "c")
    upheld("maip", "submit", "c", "tech", "challenge")
    upheld("maip", "submit", "c", "fact", "rebuttal")
    upheld("maip", "report", "c")
    upheld("maip", "adjudicate", "c", "pass", "Ship it.", *human)
    upheld("maip", "release", "c", "--as", "judge", *human)
    upheld("maip", "suspend", "c", "The log is in doubt.")
    upheld("maip", "resume", "c", "It is sound.")
    upheld("maip", "revoke", "c", "Wrong build.", "--evidence", "log-2", *human)
    assert [state[:2] for state in dict.fromkeys(filter(None, states))] == [
        f"S{n}" for n in range(10)
    ]
    upheld("maip", "export", "c", "-o", "c.json")
    assert upheld("maip", "check", "c.json", "--strict")["verdict"] == "PASS"


def test_a_case_waits_at_s6_gains_its_second_cold_party_and_is_published(
    tmp_path, monkeypatch, capsys
):
    files = {"log": "All passed.", "secret": PASSPHRASE, "no": "NO", "receipt": receipt()}
    files |= {"position": position(), "challenge": challenge("fact"), "rebuttal": REBUTTAL}
    monkeypatch.chdir(repository(tmp_path, files))

    def upheld(*words):
        assert program.main([*words], standalone_mode=False) == 0
        return capsys.readouterr().out

    def seat(agent, role, tier):
        upheld("maip", "accept", "c", agent, "--role", role, "--tier", tier)
        if tier == "COLD":
            upheld("maip", "probe", "c", agent)
            upheld("maip", "probe", "c", agent, "--reply", "no")

    human = ("--passphrase-file", "secret")
    upheld("init")
    upheld("trust", "new", "judge", "--human", *human)
    terms = ("--adjudicator", "judge", "--bearer", "team", "--classify", "b")
    upheld("maip", "open", "c", "Ship it?", *terms, "--compared", "log", "It is the signed log.")
    for agent, (role, _) in PANEL.items():
        seat(agent, role, "COLD" if agent == "tech" else "HOT")
    upheld("maip", "call", "c", "--theta", "0.8", "--scope", "the build", *human)
    for agent in PANEL:
        upheld("maip", "submit", "c", agent, "position")
    upheld("maip", "broadcast", "c")
    upheld("maip", "submit", "c", "tech", "challenge")
    upheld("maip", "submit", "c", "fact", "rebuttal")
    assert "not usable until" in upheld("maip", "report", "c")
    assert "usable, and seen" in upheld("maip", "seen", "c", *human)
    waiting = upheld("maip", "adjudicate", "c", "pass", "Ship it.", "--scope", "2.0", *human)
    assert ("S6_ADJUDICATED" in waiting, "the case has 1" in waiting) == (True, True)

    seat("late", "VER-FACT", "COLD")
    assert "It is the signed log." in upheld("maip", "packet", "c", "late")
    upheld("maip", "submit", "c", "late", "receipt")
    assert "S7_PUBLISHED" in upheld("maip", "release", "c", *human)
    upheld("maip", "export", "c", "-o", "c.json")
    ruling = json.loads(upheld("maip", "check", "c.json", "--strict", "--json"))
    assert (ruling["verdict"], ruling["state"]) == ("PASS", "S7_PUBLISHED")
