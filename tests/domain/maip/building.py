"""A case that tests drive one message at a time, on a clock of their own."""

from datetime import UTC, datetime, timedelta

from upheld.domain.maip.case import Case
from upheld.domain.maip.messages.receipts import receipt_signature

CASE_ID = "case_1"
LEDGER = "ab" * 32
START = datetime(2026, 9, 1, 9, tzinfo=UTC)
CLAIM = "every platform passed the suite"
GROUNDS = "The dossier has no macOS run. Cite it."
ABSENT = object()

PANEL = {
    "tech": ("VER-TECH", "COLD"),
    "fact": ("VER-FACT", "COLD"),
    "fact2": ("VER-FACT", "HOT"),
    "norm": ("VER-NORM", "HOT"),
    "norm2": ("VER-NORM", "HOT"),
}
OTHERS = {"orc": ("ORC-EVT", "HUMAN"), "adj": ("ADJ", "HUMAN"), "rev": ("REV", "HOT")}


def clauses(findings, severity="violation"):
    return [finding.clause for finding in findings if finding.severity == severity]


def changed(fields, changes):
    return {name: value for name, value in (fields | changes).items() if value is not ABSENT}


class Hearing:
    """Each step returns its findings. Keywords change the payload; `envelope` and `role` the rest.

    With `contracted`, the CALL lists its participants, as the engine's own do.
    """

    def __init__(self, panel=PANEL, *, strict=False, contracted=False):
        self.case = Case(CASE_ID, LEDGER, strict=strict)
        self.panel = panel
        self.contracted = contracted
        self.now = START
        self.messages = []
        self.findings = []

    def wait(self, hours):
        self.now += timedelta(hours=hours)

    def send(self, kind, agent, payload, *, role=None, tier=None, envelope=None, **changes):
        usual_role, usual_tier = (self.panel | OTHERS).get(agent, ("COLD", "COLD"))
        message = {
            "maip_version": "1.0",
            "msg_id": f"msg-{len(self.messages) + 1}",
            "msg_type": kind,
            "case_id": CASE_ID,
            "round": len(self.case.rounds) + (kind == "CALL"),
            "from": {"agent_id": agent, "role": role or usual_role, "tier": tier or usual_tier},
            "to": ["*"],
            "in_reply_to": None,
            "issued_at": self.now.isoformat(),
            "ledger_sha256": LEDGER,
            "payload": changed(payload, changes),
        }
        self.messages.append(changed(message, envelope or {}))
        findings = self.case.admit(self.messages[-1])
        self.findings += findings
        return findings

    def call(self, **changes):
        payload = {
            "question": "Is the release sound?",
            "scope": ["the build"],
            "required_roles": ["VER-TECH", "VER-FACT", "VER-NORM"],
            "designated_challenger": self.case.next_challenger(["norm", "tech"]),
            "deadline_position_h": 72,
            "deadline_rebuttal_h": 48,
            "theta": 0.75,
            "responsibility_chain": {
                "recorder": "rec",
                "verifiers": list(self.panel),
                "adjudicator": "adj",
                "bearer": "the maintainers",
            },
        }
        if self.contracted:
            payload["participants"] = [
                {"agent_id": agent, "role": role, "tier": tier}
                for agent, (role, tier) in self.panel.items()
            ]
        return self.send("CALL", "orc", payload, **changes)

    def position(self, agent, **changes):
        payload = {
            "verdict": "PASS",
            "confidence": 0.8,
            "evidence_grade": "E3",
            "evidence_refs": ["dossier.md#tests"],
            "rationale": f"The log shows that {CLAIM}.",
        }
        return self.send("POSITION", agent, payload, **changes)

    def receipt(self, agent, verdict="PASS", **changes):
        payload = {
            "agent_id": agent,
            "verdict": verdict,
            "ledger_sha256": LEDGER,
            "checked_at": "2026-09-01",
            "assertions": {"A01": "pass"},
            "dept_stance": "none",
        }
        payload["signature"] = receipt_signature(payload)
        return self.send("RECEIPT", agent, payload, **changes)

    def challenge(self, agent=None, target="fact", **changes):
        current = self.case.round
        position = current.positions.get(target) if current else None
        payload = {
            "target_agent": target,
            "target_msg_id": position.msg_id if position else "msg-0",
            "target_claim": CLAIM,
            "challenge_type": "EVIDENCE_GAP",
            "grounds": GROUNDS,
        }
        if agent is None:
            agent, changes = current.challenger if current else "norm", {"role": "CHAL"} | changes
        return self.send("CHALLENGE", agent, payload, **changes)

    def rebut(self, agent="fact", **changes):
        raised = self.case.round.challenges if self.case.round else {}
        payload = {
            "in_reply_to_challenge": next(reversed(raised), "msg-0"),
            "response": "REJECT",
            "revised_verdict": None,
            "revised_confidence": None,
            "grounds": "The cited section bears the claim out.",
        }
        return self.send("REBUTTAL", agent, payload, **changes)

    def report(self, penalties=(), **changes):
        payload = self.case.report(self.now, penalties)
        return self.send("CONVERGENCE_REPORT", "orc", payload, **changes)

    def probe(self, agent, hit=False, bait_id=None):
        bait = {"bait_id": bait_id or f"bait-{len(self.messages)}", "target_agent": agent}
        findings = self.send("BAIT_PROBE", "orc", bait, role="ORC-EXT")
        return findings + self.send("BAIT_RESULT", "orc", bait, role="ORC-EXT", hit=hit)

    def suspend(self, **changes):
        return self.send("SUSPEND", "orc", {"reason": "Evidence was withdrawn."}, **changes)

    def resume(self):
        return self.suspend(lifts=self.case.suspension or "msg-0", reason="Reviewed.")

    def adjudicate(self, agent="adj", **changes):
        payload = {
            "decision": "Upheld.",
            "scope": "this release",
            "basis": "the report",
            "effective_from": self.now.isoformat(),
            "human_signature": agent,
        }
        return self.send("ADJUDICATION", agent, payload, **changes)

    def release(self, agent="adj", **changes):
        return self.send("RELEASE", agent, {"human_signature": agent}, **changes)

    def revoke(self, agent="adj", **changes):
        payload = {"reason": "The log was forged.", "evidence_refs": ["audit.md"]}
        return self.send("REVOKE", agent, payload | {"human_signature": agent}, **changes)

    def vote(self, everyone=None, **by_agent):
        """Call a round, take the positions, and let the blind period run out. None stays away."""
        self.call(**by_agent.pop("call", {}))
        for agent in self.panel:
            if (changes := by_agent.get(agent, {})) is not None:
                self.position(agent, **(everyone or {}) | changes)
        self.wait(73)
        return self

    def debate(self, everyone=None, **by_agent):
        self.vote(everyone, **by_agent)
        self.challenge()
        self.rebut()
        return self

    def split(self):
        """A whole round that falls short of the threshold."""
        self.debate(tech={"verdict": "CONDITIONAL"}, norm={"verdict": "CONDITIONAL"})
        self.report()
        return self

    def ruled(self, probed=("tech", "fact"), **by_agent):
        for agent in probed:
            self.probe(agent)
        self.debate(**by_agent)
        self.report()
        self.adjudicate()
        return self
