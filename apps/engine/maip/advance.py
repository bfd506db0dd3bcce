"""Taking a case as far as it can go: every step that is due, and every reply that is at hand.

It takes the same steps as the single commands, under the same rules. What is due follows from the
case, so a second run repeats nothing. A reply is remembered by its hash, so a refusal costs once.
"""

from collections.abc import Iterator, Mapping
from hashlib import sha256
from typing import Any

from attrs import evolve, frozen

from upheld.domain.errors import InputError
from upheld.domain.maip.bait import SpentProbeError
from upheld.domain.maip.language import Language
from upheld.domain.maip.orchestration import Due, step_due
from upheld.domain.maip.packet import Packet, Phase
from upheld.domain.maip.pins import StepError
from upheld.domain.maip.reply import NO_CHALLENGE, read_reply
from upheld.domain.maip.view import CaseView, basis_of_failure
from upheld.domain.maip.vocabulary import QUORUM, VERIFIERS
from upheld.domain.private_state import PASTED_REPLY
from upheld.engine.maip import baits, cases, replies, rounds
from upheld.engine.maip.case_writer import CaseWriter
from upheld.engine.maip.status import view_of

_IN_DEBATE = (Due.CHALLENGE, Due.REBUTTALS, Due.REPORT)
_AFTER_THE_VOTE = (Due.RULING, Due.RELEASE)


@frozen(kw_only=True)
class Request:
    """A text to send to a party. Its reply comes back under the same `name`."""

    name: str
    agent: str
    phase: Phase
    text: str
    required: bool  # the case waits for it


@frozen(kw_only=True)
class Progress:
    status: CaseView
    steps: tuple[str, ...]  # what this run did
    requests: tuple[Request, ...]  # those that have no reply yet
    problems: dict[str, str]  # why a reply was not taken, by its name
    to_sign: str | None  # the command that is the adjudicator's to run


def advance(
    writer: CaseWriter,
    pasted: Mapping[str, str],
    seats: Mapping[str, tuple[str, str]],
    language: Language,
) -> Progress:
    writer.require_orchestrator()
    for agent, terms in seats.items():
        try:
            role, tier = terms
        except ValueError:
            raise InputError('Give each seat a role and a tier: ("VER-TECH", "COLD").') from None
        seat = writer.stored.enlisted().get(agent, {})
        if (seat.get("role"), seat.get("tier")) != (role, tier):
            cases.enlist(writer, agent, role, tier)
    return _Run(writer, pasted, language).to_the_end()


class _Run:
    def __init__(self, writer: CaseWriter, pasted: Mapping[str, str], language: Language) -> None:
        self._writer = writer
        self._language = language
        self._pasted = {name: text for name, text in pasted.items() if text.strip()}
        self._steps: list[str] = []
        self._problems: dict[str, str] = {}

    def to_the_end(self) -> Progress:
        self._withdraw_replaced_positions()
        while self._take_a_reply() or self._take_a_step():
            self._writer.reload()
        requests = tuple(request for request, _ in self._open_requests())
        for name in sorted(self._pasted.keys() - self._problems.keys()):
            if (memory := self._memory(name)) is None or memory["refusal"]:
                self._problems[name] = "No reply by this name is due now, so it was not read."
            elif not self._is_taken(name):
                self._problems[name] = "This is not the reply that was filed, which stands."
        status = view_of(self._writer.stored)
        return Progress(
            status=status,
            steps=tuple(self._steps),
            requests=requests,
            problems=self._problems,
            to_sign=_to_sign(status),
        )

    def _take_a_step(self) -> bool:
        writer, facts = self._writer, self._writer.stored.facts()
        due, current = step_due(facts)[0], facts.case.round
        roles = {seat["role"] for seat in facts.enlisted.values()}
        is_seated = len(facts.enlisted) >= QUORUM and roles.issuperset(VERIFIERS)
        is_late = current is not None and facts.now > current.last_deadline
        try:
            if due in (Due.SEATS, Due.CALL) and is_seated and not basis_of_failure(facts.case):
                rounds.call(writer, {})
                self._steps.append(f"Called round {writer.stored.round_number}.")
            elif due is Due.BROADCAST:
                rounds.broadcast(writer)
                self._steps.append("Broadcast the positions.")
            elif due is Due.REPORT or (due is Due.CHALLENGE and is_late):
                if self._has_refused_challenge() and not is_late:
                    return False
                rounds.report(writer, void=False)
                self._steps.append(f"Reported on round {writer.stored.round_number}.")
            else:
                return False
        except StepError as error:
            self._problems[due.value] = str(error)
            return False
        return True

    def _has_refused_challenge(self) -> bool:
        """A round does not close over a challenge that was only pasted badly."""
        waiting = (request for request, _ in self._open_requests())
        return any(r.phase is Phase.CHALLENGE and r.name in self._problems for r in waiting)

    def _take_a_reply(self) -> bool:
        """File the first reply that is due and at hand. Says whether there was one."""
        for request, packet in self._open_requests():
            name = request.name
            if name not in self._pasted or name in self._problems:
                continue
            memory = self._memory(name)
            if memory and memory["digest"] == self._digest(name):
                self._problems[name] = memory["refusal"] or "It was withdrawn. Paste another."
                continue
            refusals, sealed = len(self._writer.stored.refusals()), len(self._writer.stored.sealed)
            try:
                self._file(request, packet)
            except SpentProbeError as error:
                self._problems[name] = str(error)
                self._remember(name, None)
            except InputError as error:
                self._problems[name] = str(error)
                if len(self._writer.stored.refusals()) > refusals:
                    self._remember(name, str(error))
            else:
                self._remember(name, None)
                self._steps.append(f"Took {name}.")
            self._steps += _suspensions_in(self._writer.stored.messages[sealed:])
            return True
        return False

    def _file(self, request: Request, packet: Packet | None) -> None:
        text = self._pasted[request.name]
        if packet is None:
            baits.probe_result(self._writer, request.agent, text, self._language)
            return
        reply = read_reply(text, request.text, packet.dossier)
        if reply.msg_type not in (request.phase.upper(), NO_CHALLENGE):
            raise InputError(f"This is no {request.phase}. Is it the reply to another packet?")
        link = {"in_reply_to_challenge": packet.challenge} if packet.phase is Phase.REBUTTAL else {}
        replies.submit(self._writer, request.agent, reply, link)

    def _withdraw_replaced_positions(self) -> None:
        """While the round is blind, a position that is pasted anew takes the place of the first."""
        stored = self._writer.stored
        if step_due(stored.facts())[0] is not Due.POSITIONS or not stored.holds_all_positions():
            return
        for agent in stored.commitments():
            name = self._name(Phase.POSITION, agent)
            memory = self._memory(name)
            if name in self._pasted and memory and not (memory["refusal"] or self._is_taken(name)):
                rounds.withdraw(self._writer, agent)
                self._writer.context.private(PASTED_REPLY, stored.id, name).put(None)
                self._steps.append(f"Withdrew the earlier {name}.")

    def _open_requests(self) -> Iterator[tuple[Request, Packet | None]]:
        """Probes, which have no packet, come first: a hit suspends the case."""
        stored = self._writer.stored
        due, awaited = step_due(stored.facts())
        if due in (Due.POSITIONS, Due.BROADCAST, *_IN_DEBATE, *_AFTER_THE_VOTE):
            yield from ((probe, None) for probe in self._probes())
        if due is Due.POSITIONS:
            for agent in awaited:
                yield self._request(agent, Phase.POSITION)
        elif due in _IN_DEBATE:
            yield from self._debate()
        elif due in _AFTER_THE_VOTE:
            for agent in stored.enlisted():
                if replies.owes_receipt(stored, agent):
                    yield self._request(agent, Phase.RECEIPT)

    def _debate(self) -> Iterator[tuple[Request, Packet]]:
        stored = self._writer.stored
        current, now = stored.case.round, stored.now()
        if current is None:
            return
        done = {challenge.agent for challenge in current.challenges.values()} | stored.case.departed
        for agent in stored.roster() if now <= current.last_deadline else ():
            if agent not in done and not self._is_taken(self._name(Phase.CHALLENGE, agent)):
                yield self._request(agent, Phase.CHALLENGE)
        for challenge in current.unanswered(now):
            yield self._request(challenge.target_agent, Phase.REBUTTAL, challenge.msg_id)

    def _probes(self) -> Iterator[Request]:
        """One for each cold party that has had no result here. After a hit, a person decides."""
        writer, stored = self._writer, self._writer.stored
        if writer.context.vault is None:
            return
        judged = {each["payload"].get("target_agent") for each in stored.of_type("BAIT_RESULT")}
        for agent, seat in stored.enlisted().items():
            if seat["tier"] != "COLD" or agent in judged:
                continue
            try:
                text = baits.probe(writer, agent, self._language)
            except StepError:  # another party holds that office, or this one is no longer cold
                continue
            name = f"{stored.id}-probe-{agent}"
            # A new name, so that the reply to a spent probe is never read as this one's.
            if (number := len(baits.probes_of(writer.stored, agent))) > 1:
                name += f"-{number}"
            yield Request(name=name, agent=agent, phase=Phase.PROBE, text=text, required=False)

    def _request(
        self, agent: str, phase: Phase, challenge: str | None = None
    ) -> tuple[Request, Packet]:
        stored = self._writer.stored
        packet = evolve(replies.packet(stored, agent, phase, challenge), language=self._language)
        name = self._name(phase, agent)
        if challenge and stored.case.round:  # a party may owe several rebuttals
            name += f"-{list(stored.case.round.challenges).index(challenge) + 1}"
        required = packet.must_challenge if phase is Phase.CHALLENGE else phase is not Phase.RECEIPT
        request = Request(name=name, agent=agent, phase=phase, text=packet.text, required=required)
        return request, packet

    def _name(self, phase: Phase, agent: str) -> str:
        return f"{self._writer.stored.id}-r{self._writer.stored.round_number}-{phase}-{agent}"

    def _is_taken(self, name: str) -> bool:
        """Whether a reply was taken under this name, and no other has been pasted since."""
        memory = self._memory(name)
        if memory is None or memory["refusal"]:
            return False
        return name not in self._pasted or memory["digest"] == self._digest(name)

    def _digest(self, name: str) -> str:
        words = " ".join(self._pasted[name].split())  # saving it again changes nothing
        return sha256(words.encode(errors="replace")).hexdigest()

    def _memory(self, name: str) -> Mapping[str, str] | None:
        return self._writer.context.private(PASTED_REPLY, self._writer.stored.id, name).get()

    def _remember(self, name: str, refusal: str | None) -> None:
        slot = self._writer.context.private(PASTED_REPLY, self._writer.stored.id, name)
        slot.put({"digest": self._digest(name), "refusal": refusal})


def _suspensions_in(messages: list[dict[str, Any]]) -> Iterator[str]:
    """Why a reply stopped the case."""
    for message in messages:
        payload = message["payload"]
        if message["msg_type"] == "SUSPEND":
            yield f"Suspended the case. {payload['reason']}"
        elif message["msg_type"] == "BAIT_RESULT" and payload["hit"]:
            yield f"Suspended the case. {payload['target_agent']} took a bait."


def _to_sign(status: CaseView) -> str | None:
    if status.due is Due.RULING:
        return f"upheld maip adjudicate {status.case} VERDICT DECISION"
    if status.verdict and not status.ruling:  # the panel rejected it, which never converges
        return f"upheld maip outcome {status.case} VERDICT"
    return None
