"""The rounds of a review. Each pass asks the case what is due, so it can resume anywhere."""

import asyncio
import copy
from collections.abc import Awaitable, Callable, Iterable, Mapping
from functools import partial
from hashlib import sha256
from typing import Any, TypeVar

from attrs import evolve

from upheld.domain.errors import InputError
from upheld.domain.maip.participants.packets import Packet, Phase
from upheld.domain.maip.participants.replies import NO_CHALLENGE, Reply, read_reply
from upheld.domain.maip.states import State
from upheld.domain.review.grading import graded
from upheld.domain.review.panels import why_hopeless
from upheld.domain.review.requests import Request, Reviewer
from upheld.domain.wording import listed
from upheld.engine.context import Context
from upheld.engine.contracts import contract_if_any
from upheld.engine.maip import probing, rounds, ruling, taking_part
from upheld.engine.maip.clerk import Clerk, in_session
from upheld.engine.maip.docket import Docket, case_names
from upheld.engine.review.asking import Asker
from upheld.engine.review.preparing import Plan, sources_of
from upheld.engine.review.results import dropouts, is_unanimous_fail

Result = TypeVar("Result")

# Each call has a timeout of its own. The case's deadlines only bound how long it can be resumed.
_HOURS = 30 * 24
_IN_DEBATE = (State.S1_OPEN, State.S2_ROUND, State.S3_CHALLENGED, State.S4_REBUTTED)
_A_VERIFIERS = ("POSITION", "CHALLENGE", "REBUTTAL", "RECEIPT")  # any other type is overreach


class Sitting:
    def __init__(self, context: Context, case: str, plan: Plan, asker: Asker) -> None:
        self._context = context
        self._case = case
        self._plan = plan
        self._asker = asker
        self._sources = sources_of(context, plan)
        self._panel = {reviewer.name: reviewer for reviewer in plan.panel}
        self.docket = Docket(context, case)

    async def run(self) -> None:
        if self.docket.state is State.S1_OPEN:
            await self._phase(self._probe(each) for each in self._plan.panel if each.tier == "COLD")
        while self._goes_on() and not is_unanimous_fail(self.docket):
            current = self.docket.case.round
            if current is None or current.reported:
                self._step(self._call)
            else:
                await self._round()

    async def _round(self) -> None:
        due = [name for name in self._panel if name not in self.docket.commitments()]
        await self._phase([self._position(self._request(name, Phase.POSITION)) for name in due])
        if self._goes_on() and self.docket.unbroadcast():
            self._step(rounds.broadcast)
        if self._goes_on():
            await self._phase(
                [self._challenge(self._request(n, Phase.CHALLENGE)) for n in self._challengers()]
            )
        if self._goes_on():
            owed = self.docket.case.unanswered(self._context.clock.now())
            await self._phase(
                [
                    self._rebuttal(self._request(c.target_agent, Phase.REBUTTAL, c.msg_id))
                    for c in owed
                ]
            )
        if self._goes_on():
            self._step(partial(rounds.report, void=True))

    async def _phase(self, calls: Iterable[Awaitable[object]]) -> None:
        """Every call runs to its end, so that an answer that was paid for is kept."""
        results = await asyncio.gather(*calls, return_exceptions=True)
        tree = (
            self._context.workspace.fingerprint(contract_if_any(self._context).reports)
            if results
            else self._plan.tree
        )
        if tree != self._plan.tree and self._goes_on():
            changed = [each.path for each in self._context.workspace.diff(self._plan.tree, tree)]
            self._suspend(f"The work tree changed while the reviewers worked: {listed(changed)}.")
        for result in results:
            if isinstance(result, BaseException) and self._goes_on():
                raise result

    def _call(self, clerk: Clerk) -> None:
        left = [each for each in self._plan.panel if each.name not in dropouts(clerk.docket)]
        if reason := why_hopeless(left):
            ruling.suspend(clerk, "other", f"Too many reviewers keep failing. {reason}")
            return
        names = [each.name for each in left]
        start = (len(case_names(self._context)) - 1) % len(
            names
        )  # the duty rotates across cases too
        settings = {
            "designated_challenger": clerk.docket.case.next_challenger(
                names[start:] + names[:start]
            ),
            "deadline_position_h": _HOURS,
            "deadline_rebuttal_h": _HOURS,
            "round_limit": self._plan.rounds,
            "contract_verdict": self._plan.contract_verdict,
        }
        rounds.call(clerk, settings, calibrated=True)

    async def _probe(self, reviewer: Reviewer) -> None:
        name = reviewer.name
        if name in self.docket.case.probed_cold or not self._goes_on():
            return
        prompt = self._step(lambda clerk: probing.probe(clerk, name))
        request = Request(
            case=self._case,
            agent=name,
            role=reviewer.role,
            tier="COLD",
            phase=Phase.PROBE,
            round=0,
            prompt=prompt,
        )
        await self._asker.consult(
            reviewer,
            request,
            lambda text: self._step(lambda c: probing.probe_result(c, name, text)),
        )

    async def _position(self, request: Request) -> None:
        trouble: str | None = "It failed twice running, and is no longer called."
        if request.agent not in dropouts(self.docket):
            trouble = await self._consult(request, "POSITION")
        if trouble:
            abstention = {
                "verdict": "UNKNOWN",
                "confidence": 0,
                "evidence_grade": "E4",
                "evidence_refs": [],
            }
            self._file_for(
                request, Reply("POSITION", abstention | {"rationale": "It abstains."}), trouble
            )

    async def _challenge(self, request: Request) -> None:
        await self._consult(request, "CHALLENGE")

    async def _rebuttal(self, request: Request) -> None:
        trouble: str | None = "It had already failed in this round."
        if not self._has_failed(request.agent):
            trouble = await self._consult(request, "REBUTTAL")
        if trouble:  # a forfeit, without waiting for the deadline (§5.2)
            forfeit = {
                "response": "ACCEPT",
                "revised_verdict": "UNKNOWN",
                "grounds": "It did not answer.",
            }
            self._file_for(request, Reply("REBUTTAL", forfeit), trouble)

    async def _consult(self, request: Request, wanted: str) -> str | None:
        def take(text: str) -> None:
            reply = read_reply(text)
            if reply.msg_type not in (wanted, NO_CHALLENGE) and reply.msg_type in _A_VERIFIERS:
                raise InputError(f"A {wanted} is due, and this is a {reply.msg_type}.")
            if reply.msg_type != NO_CHALLENGE or wanted != "CHALLENGE" or request.must_challenge:
                additions = graded(reply.payload, self._sources) if wanted == "POSITION" else {}
                self._submit(request, reply, additions)

        return await self._asker.consult(self._panel[request.agent], request, take)

    def _file_for(self, request: Request, reply: Reply, trouble: str) -> None:
        self._submit(request, reply, {"filed_for": trouble})

    def _submit(self, request: Request, reply: Reply, additions: Mapping[str, Any]) -> None:
        link = (
            {"in_reply_to_challenge": request.challenge} if request.phase == Phase.REBUTTAL else {}
        )
        if self._goes_on():
            self._step(
                lambda clerk: taking_part.submit(clerk, request.agent, reply, {**additions, **link})
            )

    def _challengers(self) -> list[str]:
        current = self.docket.case.round
        assert current
        if self.docket.sealed_now("REBUTTAL"):  # resumed after this phase
            return []
        done = {challenge.agent for challenge in current.challenges.values()}
        able = (
            name for name in self._panel if name == current.challenger or not self._has_failed(name)
        )
        targets = {name for name in self._panel if not self._has_failed(name)}
        return [name for name in able if name not in done and targets - {name}]

    def _has_failed(self, agent: str) -> bool:
        current = self.docket.case.round
        position = current.positions.get(agent) if current else None
        return position is None or "filed_for" in position.payload

    def _request(self, agent: str, phase: Phase, challenge: str | None = None) -> Request:
        packet = _for_this_reader(taking_part.packet(self.docket, agent, phase, challenge))
        return Request(
            case=self._case,
            agent=agent,
            role=packet.role,
            tier=self._panel[agent].tier,
            phase=phase,
            round=packet.round,
            prompt=packet.text,
            question=packet.question,
            packet=packet.dossier,
            ledger_sha256=packet.ledger_sha256,
            messages=copy.deepcopy(packet.messages),
            must_challenge=packet.must_challenge,
            challenge=challenge,
        )

    def _step(self, step: Callable[[Clerk], Result]) -> Result:
        with in_session(self._context, self._case, self.docket) as clerk:
            try:
                return step(clerk)
            finally:
                self.docket = clerk.docket

    def _suspend(self, reason: str) -> None:
        self._step(lambda clerk: ruling.suspend(clerk, "evidence-withdrawn", reason))

    def _goes_on(self) -> bool:
        return self.docket.state in _IN_DEBATE


def _for_this_reader(packet: Packet) -> Packet:
    """Each round's positions in an order of this reader's own, since the first read sways most."""

    def rank(message: dict[str, Any]) -> tuple[int, bytes]:
        return message["round"], sha256(f"{packet.agent} {message['msg_id']}".encode()).digest()

    shuffled = iter(sorted((m for m in packet.messages if m["msg_type"] == "POSITION"), key=rank))
    return evolve(
        packet,
        messages=[next(shuffled) if m["msg_type"] == "POSITION" else m for m in packet.messages],
    )
