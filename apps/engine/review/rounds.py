"""One review, from its start or from where the same one was interrupted.

Cold reviewers are probed first. Each round then has a call, blind positions, a broadcast,
challenges, rebuttals and a report. Each pass asks the stored case what is due, and keeps no place
of its own, so it can resume anywhere.
"""

import asyncio
import copy
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

from attrs import evolve

from upheld.domain.canonical import digest, escaped
from upheld.domain.contracts.reviewer import Request, Reviewer
from upheld.domain.errors import InputError
from upheld.domain.maip.packet import Phase
from upheld.domain.maip.pins import Opening
from upheld.domain.maip.reply import NO_CHALLENGE, ParticipantReply, read_reply
from upheld.domain.maip.states import CaseState
from upheld.domain.maip.vocabulary import FILED_FOR
from upheld.domain.private_state import UNFINISHED_REVIEW
from upheld.domain.review.attached_tests import (
    TestOutcome,
    TestResult,
    attached_to,
    on_the_test_alone,
    with_result,
)
from upheld.domain.review.grading import graded
from upheld.domain.review.panel import (
    DEADLOCK,
    abstention,
    challengers,
    dropouts,
    fit_to_challenge,
    forfeit,
    has_failed,
    is_at_an_end,
    repeats_the_last_round,
    require_type,
    shuffled_for_its_reader,
    why_hopeless,
)
from upheld.domain.review.recipes import filler_of
from upheld.domain.wording import listed
from upheld.engine.context import Context
from upheld.engine.contracts import contract_if_any
from upheld.engine.maip import baits, replies, rounds, rulings
from upheld.engine.maip.case_writer import CaseWriter, writing_to
from upheld.engine.maip.cases import enlist, open_case
from upheld.engine.maip.standing import Standings
from upheld.engine.review.attached_tests import try_test
from upheld.engine.review.calls import Asker, OutOfCallsError
from upheld.engine.review.plan import Plan, citable_in
from upheld.engine.review.result import Review, review_of
from upheld.engine.stored_case import StoredCase, case_names
from upheld.engine.watcher import Watcher

_QUESTION_CHARS = 2000  # the packet has all of it

_Result = TypeVar("_Result")

# Each call has a timeout of its own. The case's deadlines only bound how long it can be resumed.
_HOURS = 30 * 24
_IN_DEBATE = (CaseState.S1_OPEN, CaseState.S2_ROUND, CaseState.S3_CHALLENGED, CaseState.S4_REBUTTED)


class _PanelDownError(Exception):
    """Too few reviewers could be reached. The review goes on from here once they can be."""


async def review(
    context: Context,
    plan: Plan,
    *,
    adjudicator: str | None,
    jobs: int,
    max_calls: int | None,
    run_tests: bool,
    watcher: Watcher,
) -> Review:
    if jobs < 1:
        raise InputError("At least one call must be allowed at a time.")
    # A mended command may take over a seat, so commands are no part of a review's identity.
    seats = [[escaped(each.name), each.role, each.tier] for each in plan.panel]
    unfinished = context.private(
        UNFINISHED_REVIEW, digest([plan.ledger_sha256, seats, plan.rounds])
    )
    with context.ledger.lock(unfinished.name, timeout=0) as alone, context.ledger.kept_open():
        if not alone:
            raise InputError("This same review is running already. Wait for it to end.")
        case = _if_resumable(context, unfinished.get()) or _open(context, plan, adjudicator)
        unfinished.put(case)
        cap = plan.most_calls if max_calls is None else max_calls
        watcher.reviewing([each.name for each in plan.panel], cap, plan.cautions)
        asker = Asker(context, case, watcher, jobs=jobs, max_calls=cap)
        running = _Rounds(context, case, plan, asker, watcher, run_tests=run_tests)
        try:
            await running.run()
        except OutOfCallsError:
            stopped = f"It reached the cap of {cap} calls. Run it again with a higher one to go on."
            return review_of(running.stored, plan, asker.calls, stopped)
        except _PanelDownError as error:
            return review_of(running.stored, plan, asker.calls, str(error))
        unfinished.put(None)
        return review_of(running.stored, plan, asker.calls)


def _if_resumable(context: Context, case: str | None) -> str | None:
    """The case of this same review that was interrupted, if it can still go on."""
    if case:
        current = StoredCase(context, case).case.round
        if current is None or context.clock.now() < current.deadline:
            return case
    return None


def _open(context: Context, plan: Plan, adjudicator: str | None) -> str:
    person = context.workspace.user_name() or context.identity
    opening = Opening(
        case=f"review-{context.entropy.token(4)}",
        question=plan.question[:_QUESTION_CHARS],
        recorder=person,
        adjudicator=adjudicator or person,
        bearer=person,
    )
    standings = Standings(context)  # read once, for all the seats
    open_case(context, opening, {"packet": plan.packet}, {}, ())
    with writing_to(context, opening.case) as writer:
        for each in plan.panel:
            enlist(writer, each.name, each.role, each.tier, standings, filler_of(each))
    return opening.case


def _stop_for_a_person(writer: CaseWriter) -> None:
    rulings.suspend(writer, "other", DEADLOCK)


class _Rounds:
    def __init__(
        self,
        context: Context,
        case: str,
        plan: Plan,
        asker: Asker,
        watcher: Watcher,
        *,
        run_tests: bool,
    ) -> None:
        self._watcher = watcher
        self._run_tests = run_tests
        self._context = context
        self._case = case
        self._plan = plan
        self._asker = asker
        self._citable = citable_in(context, plan)
        self._contract = contract_if_any(context)  # read now, as a reviewer may edit it
        self._panel = {reviewer.name: reviewer for reviewer in plan.panel}
        self.stored = StoredCase(context, case)

    async def run(self) -> None:
        if self.stored.state is CaseState.S1_OPEN:
            await self._phase(self._probe(each) for each in self._plan.panel if each.tier == "COLD")
        while self._goes_on() and not is_at_an_end(self.stored.case):
            current = self.stored.case.round
            if repeats_the_last_round(self.stored.case):
                self._step(_stop_for_a_person)
            elif current is None or current.reported:
                self._step(self._call)
            else:
                await self._round()

    async def _round(self) -> None:
        await self._positions()
        if self._goes_on() and self.stored.unbroadcast():
            self._step(rounds.broadcast)
        if self._goes_on():
            requests = [self._request(name, Phase.CHALLENGE) for name in self._challengers()]
            if self._run_tests:  # a run must not use up the time of a seat that is still answering
                await self._phase(self._asker.fetch(self._panel[r.agent], r) for r in requests)
            await self._phase(self._consult(request, "CHALLENGE") for request in requests)
        if self._goes_on():
            owed = self.stored.case.unanswered(self.stored.now())
            requests = [self._request(c.target_agent, Phase.REBUTTAL, c.msg_id) for c in owed]
            await self._phase(map(self._rebuttal, requests))
        if self._goes_on():
            self._step(partial(rounds.report, void=True, excuse=self._excuse()))

    def _excuse(self) -> str | None:
        """Why the challenger was silent, if that was not its choice."""
        current = self.stored.case.round
        assert current
        if not current.is_void:
            return None
        if current.challenger not in challengers(current, self._panel):
            return "Nobody else took a position."
        return self._asker.failure(self._request(current.challenger, Phase.CHALLENGE))

    async def _phase(self, calls: Iterable[Awaitable[object]]) -> None:
        """Run the calls to their end, so that no paid answer is lost, then check the tree."""
        results = await asyncio.gather(*calls, return_exceptions=True)
        workspace = self._context.workspace
        tree = workspace.fingerprint(self._contract.reports) if results else self._plan.tree
        if tree != self._plan.tree and self._goes_on():
            changed = [each.path for each in workspace.diff(self._plan.tree, tree)]
            self._suspend(f"The work tree changed while the reviewers worked: {listed(changed)}.")
        for result in results:
            if isinstance(result, BaseException) and self._goes_on():
                raise result

    def _call(self, writer: CaseWriter) -> None:
        dropped = dropouts(writer.stored.case)
        left = [each for each in self._plan.panel if each.name not in dropped]
        if reason := why_hopeless(left):
            rulings.suspend(writer, "other", f"Too many reviewers keep failing. {reason}")
            return
        names = fit_to_challenge(writer.stored.case, [each.name for each in left])
        # The challenger's duty rotates across cases too.
        start = (len(case_names(self._context)) - 1) % len(names)
        rotated = [*names[start:], *names[:start]]
        settings = {
            "designated_challenger": writer.stored.case.next_challenger(rotated),
            "deadline_position_h": _HOURS,
            "deadline_rebuttal_h": _HOURS,
            "round_limit": self._plan.rounds,
            "contract_verdict": self._plan.contract_verdict,
        }
        rounds.call(writer, settings, calibrated=True)

    async def _probe(self, reviewer: Reviewer) -> None:
        name = reviewer.name
        if name in self.stored.case.probed_cold or not self._goes_on():
            return
        prompt = partial(self._step, lambda writer: baits.probe(writer, name))
        request = Request(
            case=self._case,
            agent=name,
            role=reviewer.role,
            tier="COLD",
            phase=Phase.PROBE,
            round=0,
            prompt=prompt(),
        )
        await self._asker.consult(
            reviewer,
            request,
            lambda text: self._step(lambda c: baits.probe_result(c, name, text)),
            next_prompt=prompt,  # an unclear answer spends its bait
        )

    async def _positions(self) -> None:
        due = [name for name in self._panel if name not in self.stored.commitments()]
        requests = [self._request(name, Phase.POSITION) for name in due]
        dropped = dropouts(self.stored.case)
        troubles = dict.fromkeys(dropped, "It failed twice running, and is no longer called.")

        async def ask(request: Request) -> None:
            if trouble := await self._consult(request, "POSITION"):
                troubles[request.agent] = trouble

        await self._phase(ask(each) for each in requests if each.agent not in dropped)
        if self._goes_on() and self.stored.round_number == 1:
            self._require_working_panel(requests)
        for request in requests:
            if request.agent in troubles:
                self._submit(request, abstention(), {FILED_FOR: troubles[request.agent]})

    def _require_working_panel(self, requests: Sequence[Request]) -> None:
        """Pay for no debate that cannot converge, as when a client is logged out."""
        failed = [request for request in requests if self._asker.failure(request)]
        names = [request.agent for request in failed]
        if why_hopeless([each for each in self._plan.panel if each.name not in names]):
            cause = self._asker.failure(failed[0])
            for request in failed:
                self._asker.forget_failure(request)
            raise _PanelDownError(
                f"Too few reviewers answered. Mend {listed(names)}, and run this again: the other "
                f"answers are kept. {names[0]}: {cause}"
            )

    async def _rebuttal(self, request: Request) -> None:
        trouble: str | None = "It had already failed in this round."
        if not has_failed(self.stored.case.round, request.agent):
            trouble = await self._consult(request, "REBUTTAL")
        if trouble:
            self._submit(request, forfeit(), {FILED_FOR: trouble})

    async def _consult(self, request: Request, wanted: str) -> str | None:
        def take(text: str) -> None:
            reply = read_reply(text, request.prompt, request.packet)
            require_type(reply, wanted)
            if reply.msg_type != NO_CHALLENGE or wanted != "CHALLENGE" or request.must_challenge:
                additions = graded(reply.payload, self._citable) if wanted == "POSITION" else {}
                if reply.msg_type == wanted == "CHALLENGE" and reply.payload.get("test"):
                    self._submit_with_test(request, reply)
                else:
                    self._submit(request, reply, additions)

        return await self._asker.consult(self._panel[request.agent], request, take)

    def _submit_with_test(self, request: Request, challenge: ParticipantReply) -> None:
        taken = {entry.path for entry in self._context.workspace.entries(self._plan.tree)}
        test = attached_to(challenge.payload, taken)
        result = TestResult(TestOutcome.NOT_RUN)
        if self._run_tests:
            result = try_test(self._context, self._contract, self._plan, test, self._watcher)
        filed = with_result(challenge.payload, test, result)
        try:
            self._submit(request, challenge._replace(payload=filed), {})
        except InputError:
            if result.outcome is not TestOutcome.REGRESSION:
                raise
            filed = on_the_test_alone(filed, request.agent, request.messages)
            self._submit(request, challenge._replace(payload=filed), {})

    def _submit(
        self, request: Request, reply: ParticipantReply, additions: Mapping[str, Any]
    ) -> None:
        if request.phase == Phase.REBUTTAL:
            additions = {**additions, "in_reply_to_challenge": request.challenge}
        if self._goes_on():
            self._step(lambda writer: replies.submit(writer, request.agent, reply, additions))

    def _challengers(self) -> list[str]:
        current = self.stored.case.round
        assert current
        if self.stored.sealed_now("REBUTTAL"):  # resumed after this phase
            return []
        return challengers(current, self._panel)

    def _request(self, agent: str, phase: Phase, challenge: str | None = None) -> Request:
        packet = replies.packet(self.stored, agent, phase, challenge)
        packet = shuffled_for_its_reader(evolve(packet, runs_tests=self._run_tests))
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

    def _step(self, step: Callable[[CaseWriter], _Result]) -> _Result:
        with writing_to(self._context, self._case, self.stored) as writer:
            try:
                return step(writer)
            finally:
                self.stored = writer.stored

    def _suspend(self, reason: str) -> None:
        self._step(lambda writer: rulings.suspend(writer, "evidence-withdrawn", reason))

    def _goes_on(self) -> bool:
        return self.stored.state in _IN_DEBATE
