"""Cases as a host sees them: `engine.maip`."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from typing import Any

from attrs import evolve

from upheld.domain.canonical import escaped, timestamp
from upheld.domain.maip import referee
from upheld.domain.maip.language import language_of
from upheld.domain.maip.packet import Packet
from upheld.domain.maip.pins import BrokenChainError, Opening
from upheld.domain.maip.reply import read_reply
from upheld.domain.maip.transcript import parse_document
from upheld.domain.maip.view import CaseView
from upheld.engine.context import Context
from upheld.engine.maip import baits, cases, replies, rounds, rulings
from upheld.engine.maip.advance import Progress, advance
from upheld.engine.maip.case_writer import CaseWriter, writing_to
from upheld.engine.maip.cases import transcript_of
from upheld.engine.maip.net_value import NetValue, net_value
from upheld.engine.maip.pre_review import Opinion, pre_review
from upheld.engine.maip.rulings import Human
from upheld.engine.maip.status import view_of
from upheld.engine.stored_case import StoredCase, case_names


class Cases:
    """Each step returns the case's view. An illegal one raises UpheldError, with its clause."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def open(
        self,
        case: str,
        question: str,
        *,
        adjudicator: str,
        bearer: str,
        recorder: str | None = None,
        evidence: Mapping[str, str] | None = None,
        hashes: Mapping[str, str] | None = None,
        reserved: Sequence[str] = (),
        risk: str = "medium",
        redact: Collection[str] = (),
        conclusions: Mapping[str, str] | None = None,
        classification: str | None = None,
        keep: Collection[str] = (),
    ) -> CaseView:
        """Open a case, which stays a draft if it has no evidence.

        `evidence` gives texts by name, and `hashes` the SHA-256 of what may not be shown.
        `conclusions` says, by the same names, what comparing those offline showed.
        `keep` has the numbers, such as amounts, that are not to be masked as personal data.
        """
        terms = Opening(
            case=case,
            question=question,
            recorder=recorder or self._context.identity,
            adjudicator=adjudicator,
            bearer=bearer,
            reserved=list(reserved),
            risk=risk,
            classification=classification,
            kept_numbers=list(keep),
        )
        masked = cases.open_case(
            self._context, terms, evidence or {}, hashes or {}, redact, conclusions
        )
        return evolve(self.status(case), masked=masked)

    def advance(
        self,
        case: str,
        replies: Mapping[str, str] | None = None,
        *,
        seats: Mapping[str, tuple[str, str]] | None = None,
        language: str | None = None,
    ) -> Progress:
        """Take every step that is due, and say what to send next. A second call repeats nothing.

        `replies` gives texts by the name of the request that each answers, and `seats` a role and
        a tier by agent. `language` is `en` or `zh`, and by default the question's.
        """
        with writing_to(self._context, case) as writer:
            spoken = language_of(writer.stored.opening.question, language)
            return advance(writer, replies or {}, seats or {}, spoken)

    def accept(self, case: str, agent: str, role: str, tier: str = "HOT") -> CaseView:
        return self._step(case, lambda writer: cases.enlist(writer, agent, role, tier))

    def call(
        self,
        case: str,
        *,
        theta: float | None = None,
        position_hours: float | None = None,
        rebuttal_hours: float | None = None,
        challenger: str | None = None,
        calibrated: bool = False,
        scope: Sequence[str] = (),
        out_of_scope: Sequence[str] = (),
        passphrase: str | None = None,
    ) -> CaseView:
        """Call a round. Any `theta` but 0.75 takes the adjudicator's `passphrase` (§6.2)."""
        given = {
            "theta": theta,
            "deadline_position_h": position_hours,
            "deadline_rebuttal_h": rebuttal_hours,
            "designated_challenger": challenger,
        }
        settings = {name: value for name, value in given.items() if value is not None}
        bounds = {"scope": [*scope], "out_of_scope": [*out_of_scope]}

        def step(writer: CaseWriter) -> None:
            if theta is not None and passphrase is not None:
                rulings.set_threshold(writer, Human(None, passphrase), theta)
            stated = {name: writer.masked(texts) for name, texts in bounds.items() if texts}
            rounds.call(writer, settings | stated, calibrated=calibrated)

        return self._step(case, step)

    def packet(self, case: str, agent: str, *, language: str | None = None) -> Packet:
        """What the agent should answer next. Its `text` is the whole prompt."""
        with writing_to(self._context, case) as writer:
            spoken = language_of(writer.stored.opening.question, language)
            return evolve(replies.packet(writer.stored, agent), language=spoken)

    def submit(self, case: str, agent: str, reply: str, *, proxy: str | None = None) -> CaseView:
        """File an agent's reply. `proxy` names who took it down for the agent (§10.3).

        With a proxy, somebody who has no seat may give a statement in prose.
        """
        marks = {"proxy_recorded": True, "proxy": proxy} if proxy else {}

        def step(writer: CaseWriter) -> None:
            if proxy and agent not in writer.stored.enlisted():
                replies.record_statement(writer, agent, reply, proxy)
            else:
                replies.submit(writer, agent, read_reply(reply), marks)

        return self._step(case, step)

    def withdraw(self, case: str, agent: str) -> CaseView:
        """Take back a position that was filed here by mistake, before the broadcast."""
        return self._step(case, lambda writer: rounds.withdraw(writer, agent))

    def broadcast(self, case: str) -> CaseView:
        return self._step(case, rounds.broadcast)

    def report(self, case: str, *, void: bool = False) -> CaseView:
        return self._step(case, lambda writer: rounds.report(writer, void=void))

    def probe(self, case: str, agent: str, *, language: str | None = None) -> str:
        """A bait's text, to put to a cold party as an ordinary question."""
        with writing_to(self._context, case) as writer:
            return baits.probe(writer, agent, language_of(writer.stored.opening.question, language))

    def probe_result(self, case: str, agent: str, reply: str) -> CaseView:
        def step(writer: CaseWriter) -> None:
            language = language_of(writer.stored.opening.question, None)
            baits.probe_result(writer, agent, reply, language)

        return self._step(case, step)

    def adjudicate(
        self,
        case: str,
        verdict: str,
        decision: str,
        *,
        passphrase: str,
        human: str | None = None,
        basis: str | None = None,
        scope: str | None = None,
        effective_from: str | None = None,
        revocable: bool = True,
    ) -> CaseView:
        """Rule on the case. By default the ruling rests on the report, and binds this case now."""
        now = timestamp(self._context.clock.now())
        payload = {
            "verdict": verdict,
            "decision": decision,
            "scope": scope or case,
            "basis": basis,
            "effective_from": rulings.effective_time(effective_from) if effective_from else now,
            "revocable": revocable,
        }
        return self._pronounce(case, Human(human, passphrase), "ADJUDICATION", payload)

    def release(self, case: str, *, passphrase: str, human: str | None = None) -> CaseView:
        return self._pronounce(case, Human(human, passphrase), "RELEASE", {})

    def revoke(
        self,
        case: str,
        reason: str,
        evidence: Sequence[str],
        *,
        passphrase: str,
        human: str | None = None,
    ) -> CaseView:
        payload = {"reason": reason, "evidence_refs": list(evidence)}
        return self._pronounce(case, Human(human, passphrase), "REVOKE", payload)

    def outcome(
        self, case: str, verdict: str, *, passphrase: str, human: str | None = None
    ) -> CaseView:
        """Say what was true in a case that did not converge, so that the ranking learns from it."""
        word = Human(human, passphrase)
        return self._step(case, lambda writer: rulings.record_outcome(writer, word, verdict))

    def restore(
        self, case: str, agent: str, reason: str, *, passphrase: str, human: str | None = None
    ) -> CaseView:
        """Let a party that took a bait in this case count as cold again, once it passes a probe."""
        word = Human(human, passphrase)
        return self._step(case, lambda writer: rulings.restore(writer, word, agent, reason))

    def seen(self, case: str, *, passphrase: str, human: str | None = None) -> CaseView:
        """Sign that the adjudicator has read the report, which is no ruling (§10.2)."""
        return self._step(case, lambda writer: rulings.mark_seen(writer, Human(human, passphrase)))

    def suspend(self, case: str, cause: str, reason: str) -> CaseView:
        return self._step(case, lambda writer: rulings.suspend(writer, cause, reason))

    def resume(self, case: str, reason: str) -> CaseView:
        return self._step(case, lambda writer: rulings.resume(writer, reason))

    def appeal(
        self, case: str, grounds: str, evidence: Mapping[str, str], *, name: str | None = None
    ) -> CaseView:
        """Open a new case on a ruling, in which none of its verifiers may take part."""
        stored = StoredCase(self._context, escaped(case))
        name = name or f"{case}-appeal"
        masked = cases.open_appeal(stored, name, grounds, evidence)
        return evolve(self.status(name), masked=masked)

    def status(self, case: str) -> CaseView:
        """Where the case stands. As every step does, it first files what other machines sent."""
        try:
            return self._step(case, lambda writer: None)
        except BrokenChainError as error:
            return CaseView(case=case, next=str(error))  # that suspends it (§11.3)

    def list(self, *, limit: int = 20) -> Sequence[CaseView]:
        """The newest cases."""
        return [self.status(case) for case in case_names(self._context)[: max(limit, 0)]]

    def export(self, case: str) -> dict[str, Any]:
        """The transcript, for `maip check`."""
        with writing_to(self._context, case) as writer:
            return transcript_of(writer.stored)

    def check(
        self, transcript: str | dict[str, Any], *, strict: bool = False
    ) -> referee.RefereeReport:
        """Referee a round file's text, a lone receipt's, or what `export` gave."""
        return referee.check(_document(transcript), strict=strict)

    def fill(self, draft: str | dict[str, Any], *, strict: bool = False) -> referee.Filled:
        """A copy of a draft, with its reports recomputed and its chain sealed."""
        return referee.fill(_document(draft), strict=strict)

    @cached_property
    def bait(self) -> baits.Baits:
        return baits.Baits(self._context)

    def pre_review(
        self,
        proposal: str,
        reviewer: str,
        *,
        attachments: Mapping[str, str] | None = None,
        answers: Mapping[str, str] | None = None,
    ) -> Opinion:
        """Record an opinion on an amendment, given as JSON with the texts that it names.

        `answers` are the reviewer's own, such as `{"C-7": "PASS"}`.
        """
        return pre_review(self._context, proposal, reviewer, attachments or {}, answers or {})

    def net_value(
        self,
        scale: str = "person",
        *,
        met: Collection[str] = (),
        unmet: Collection[str] = (),
        numbers: Mapping[str, float] | None = None,
    ) -> NetValue:
        """Chapter 15's N(t). `numbers` has the command's other options, such as `initial_loss`."""
        return net_value(scale, met, unmet, numbers or {})

    def _pronounce(
        self, case: str, human: Human, msg_type: str, payload: dict[str, Any]
    ) -> CaseView:
        return self._step(case, lambda writer: rulings.pronounce(writer, human, msg_type, payload))

    def _step(self, case: str, step: Callable[[CaseWriter], object]) -> CaseView:
        with writing_to(self._context, case) as writer:
            step(writer)
            return view_of(writer.stored)


def _document(given: str | dict[str, Any]) -> Any:
    """A value is read from its text too, so that a file's limits hold for it."""
    text = given.removeprefix("\ufeff") if isinstance(given, str) else json.dumps(given)
    return parse_document(text, "The transcript")
