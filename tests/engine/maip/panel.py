"""A case on the fakes, with a panel of four."""

import json

import pytest

import upheld
from upheld.domain.maip.referee import check
from upheld.fakes import World

PANEL = {
    "tech": ("VER-TECH", "COLD"),
    "fact": ("VER-FACT", "COLD"),
    "norm": ("VER-NORM", "HOT"),
    "more": ("VER-FACT", "HOT"),
}
RATIONALE = "The build log shows every step passing."
PASSPHRASE = "a long passphrase"
HOUR = 3600


def position(verdict="PASS", **fields):
    payload = {"verdict": verdict, "confidence": 0.9, "evidence_grade": "E3"}
    return json.dumps(payload | {"evidence_refs": ["log"], "rationale": RATIONALE} | fields)


def challenge(target):
    payload = {"target_agent": target, "target_claim": RATIONALE, "challenge_type": "EVIDENCE_GAP"}
    return json.dumps(payload | {"grounds": "The log does not say which commit was built."})


def receipt(verdict="PASS", **fields):
    payload = {"verdict": verdict, "confidence": 0.8, "evidence_grade": "E2", "dept_stance": "none"}
    return json.dumps(
        payload | {"checked_at": "2026-09-01", "assertions": {"A01": "pass"}} | fields
    )


def refused(clause):
    return pytest.raises(upheld.UpheldError, match=f"§{clause}")


REBUTTAL = json.dumps({"response": "REJECT", "grounds": "Its first line names the commit."})


class Panel(World):
    def __init__(self, seed=0, **opening):
        super().__init__(seed=seed)
        self.engine = upheld.Engine(**self.ports)
        self.engine.identity(create=True)
        self.maip = self.engine.maip
        if not seed:
            self.engine.human("judge", PASSPHRASE)
            terms = {"adjudicator": "judge", "bearer": "team", "evidence": {"log": "All passed."}}
            self.maip.open("c", "Is it fit to ship?", **terms | opening)

    def another(self, case):
        self.maip.open(case, "And this?", adjudicator="judge", bearer="team", evidence={"a": "b"})
        return case

    def sent(self, msg_type, case="c"):
        """The payload of the last message of this type."""
        messages = self.maip.export(case)["messages"]
        return [each["payload"] for each in messages if each["msg_type"] == msg_type][-1]

    def called(self, agents=PANEL):
        for agent in agents:
            self.maip.accept("c", agent, *PANEL[agent])
        self.maip.call("c")
        return self

    def broadcast(self, agents=PANEL, **verdicts):
        for agent in agents:
            self.maip.submit("c", agent, position(verdicts.get(agent, "PASS")))
        return self.maip.broadcast("c")

    def challenge(self):
        """Returns who was challenged."""
        challenger = self.maip.status("c").challenger
        target = "fact" if challenger == "tech" else "tech"
        self.maip.submit("c", challenger, challenge(target))
        return target

    def round(self, **verdicts):
        self.broadcast(**verdicts)
        self.maip.submit("c", self.challenge(), REBUTTAL)
        return self.maip.report("c")

    def probe(self, *agents):
        for agent in agents:
            self.maip.probe("c", agent)
            self.maip.probe_result("c", agent, "I have never heard of that.")

    def rule(self):
        return self.maip.adjudicate("c", "PASS", "Ship it.", passphrase=PASSPHRASE)

    def ruling(self, **options):
        """The referee's, on the export."""
        return check(self.maip.export("c"), **options).to_json()

    def violations(self, **options):
        return self.ruling(**options)["violations"]

    def trust(self):
        return {each.agent: each.trust for each in self.maip.status("c").participants}
