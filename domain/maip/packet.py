"""What a participant is given: one plain text, with no link to follow (G-9)."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from attrs import frozen

from upheld.domain.maip.language import Language
from upheld.domain.maip.packet_wording import WORDINGS
from upheld.domain.maip.packet_wording import Phase as Phase
from upheld.domain.maip.vocabulary import PROXY_DENIED

_TEST_AS_CHALLENGE = """\
If you can show a fault by a test, add "test": {"path": ..., "content": ...}: one small new file,
named and placed as the project's own tests are. It will be run on the change and on the base. If it
fails only on the change, that is first-hand evidence. If it passes, that counts against you."""


@frozen(kw_only=True)
class Packet:
    case: str
    agent: str
    role: str
    phase: Phase
    round: int
    question: str
    ledger_sha256: str
    dossier: str
    messages: Sequence[dict[str, Any]]  # the envelopes that it may see
    reserved: Sequence[str] = ()
    must_challenge: bool = False
    challenge: str | None = None  # the one to answer
    runs_tests: bool = False  # a test that a challenge attaches will be run
    language: Language = Language.ENGLISH

    @property
    def text(self) -> str:
        says = WORDINGS[self.language]
        question, dossier, messages, task = says.headings
        title = says.title.format(case=self.case, round=self.round, phase=says.phases[self.phase])
        return "\n\n".join(
            [
                f"# {title}",
                says.seat.format(agent=self.agent, role=self.role, remit=says.remits[self.role]),
                says.warning,
                f"## {question}\n\n{fenced(self.question)}",
                f"## {dossier} (SHA-256 {self.ledger_sha256})\n\n{fenced(self.dossier)}",
                f"## {messages}\n\n{fenced(self._transcript)}",
                f"## {task}\n\n{' '.join(self._task())}",
                says.reply,
                json.dumps(says.forms[self.phase], indent=2, ensure_ascii=False) + "\n",
            ]
        )

    def _task(self) -> Iterator[str]:
        says = WORDINGS[self.language]
        yield says.tasks[self.phase].format(challenge=self.challenge)
        if self.phase is Phase.CHALLENGE:
            yield says.must_challenge if self.must_challenge else says.may_challenge
            yield says.blocking
            if self.runs_tests:
                yield _TEST_AS_CHALLENGE
        elif self.reserved:
            yield says.reserved.format(matters=json.dumps(list(self.reserved), ensure_ascii=False))
        if any(map(is_denial, self.messages)):
            yield says.denial

    @property
    def _transcript(self) -> str:
        shown = ("msg_id", "msg_type", "round", "from", "payload")
        brief = ({key: message[key] for key in shown} for message in self.messages)
        return "\n".join(json.dumps(message, ensure_ascii=False) for message in brief)


def is_denial(message: dict[str, Any]) -> bool:
    """Whether it says that somebody denied what a proxy recorded for them (10.3)."""
    return (message["msg_type"], message["payload"].get("cause")) == ("SUSPEND", PROXY_DENIED)


def fenced(text: str) -> str:
    """The text in a code fence that is longer than any in it, so that it cannot close it."""
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest + 1)
    return f"{fence}\n{text.rstrip()}\n{fence}"
