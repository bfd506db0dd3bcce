"""A made-up project with something in every section of its report."""

import html
import json
import re

from attrs import evolve

from tests.engine.maip.panel import PANEL, PASSPHRASE, RATIONALE, position
from tests.engine.project import CONTRACT, Project
from upheld.domain.claims.verdict import CLAIM
from upheld.domain.masking.masker import Masker

HOSTILE = (
    '</p></title></style><script>document.title="owned"</script>'
    '<img src="x.png" onerror=\'document.title="owned"\'> " onclick="x {{ 7*7 }} \u202e '
    "[link](page.html) ![image](x.png) www.example.invalid @someone #12 GH-12 :tada: $x$ &lt; "
    "a | b \\| c `` ` **bold** <!--\n\n# heading\r\n::error::x ##[error]x \x1b[2J " + "W" * 120
)
LINT = '[checks.lint]\nrun = "ruff check ."\n'


def section(page, name):
    return page.partition(f'<section id="{name}"')[2].partition("</section>")[0]


def words(page):
    """What a reader sees of some HTML."""
    return html.unescape(re.sub(r"(?s)<style>.*?</style>|<[^>]*>", "", page))


class Scene(Project):
    """`said` is added to every text that an agent chooses."""

    def __init__(self, said="", seed=0):
        super().__init__(CONTRACT + LINT + '[contract]\nprotect = [".github/"]\n', seed=seed)
        self.said, self.turn = said, 0
        self.commands.respond("ruff check .", lambda command: (0, "All checks passed!\n"))

    def edit(self, content):
        self.files.contents["app.py"] = content.encode()
        self.clock.advance(420)
        return self.engine.verify()

    def claim(self, agent, text="All tests pass."):
        """As the gate records one."""
        self.turn += 1
        report = self.engine.verify(run=False, claim=text)
        turn = {"session": "s", "subagent": "", "turn": self.turn, "tree": report.tree}
        words = {"agent": agent + self.said, "model": "", "text": text + self.said, "gate": ""}
        return self.record(CLAIM, report.claims[0].to_payload(Masker()) | turn | words)

    def record(self, path, payload):
        return self.engine._context.record(path, payload)

    def alter(self, pin, **changes):
        self.ledger.pins[pin.id] = evolve(pin, payload=pin.payload | changes)

    def blind_round(self, case):
        maip = self.engine.maip
        question = "Is the new rounding of totals fit to ship?" + self.said
        maip.open(case, question, adjudicator="judge", bearer="team", evidence={"log": "Passed."})
        for agent, terms in PANEL.items():
            maip.accept(case, agent, *terms)
        maip.call(case)
        for agent, confidence in zip(PANEL, (0.95, 0.85, 0.9, 0.75), strict=True):
            reply = position(confidence=confidence, rationale=RATIONALE + self.said)
            maip.submit(case, agent, reply)

    def review(self, case):
        self.blind_round(case)
        maip = self.engine.maip
        challenger = maip.broadcast(case).challenger
        target = "fact" if challenger == "tech" else "tech"
        challenge = {
            "target_agent": target,
            "target_claim": RATIONALE,
            "challenge_type": "EVIDENCE_GAP",
            "grounds": "The log does not say which commit was built." + self.said,
        }
        maip.submit(case, challenger, json.dumps(challenge))
        rebuttal = {"response": "REJECT", "grounds": "Its first line names the commit." + self.said}
        maip.submit(case, target, json.dumps(rebuttal))
        maip.report(case)
        maip.adjudicate(case, "PASS", "Ship it." + self.said, passphrase=PASSPHRASE)

    def full(self):
        self.engine.human("judge", PASSPHRASE)
        self.edit("fine")
        self.claim("reviser")
        self.review("rounding")
        successor = self.acting_as("night-shift")
        self.engine.trust("night-shift")
        successor.handoff.ack(self.engine.handoff.offer("night-shift", files=["app.py"]).offer)
        self.edit("a bug")
        self.edit("better")
        self.claim("reviser")
        self.engine.handoff.offer("night-shift", files=["app.py"])
        if self.said:
            self.commands.respond("false", lambda command: (1, self.said))
            self.engine.run_command(["false"])
        self.edit("another bug")
        self.claim("coder")
        return self
