"""May this agent stop? Judge its turn, put that on record, and answer."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from functools import cached_property
from itertools import chain
from math import inf
from typing import NamedTuple

from attrs import evolve

from upheld.domain.canonical import escaped, timestamp
from upheld.domain.change.judgement import Judgement
from upheld.domain.claims.model import COMMIT_KINDS, ClaimKind, Message
from upheld.domain.claims.reading import read_goal
from upheld.domain.claims.verdict import ClaimVerdict
from upheld.domain.contracts.inputs import depends_on_any
from upheld.domain.contracts.model import CONTRACT_FILE, Contract
from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.gate import remarks
from upheld.domain.gate.blame import admitted_failures, claims_on_excuses
from upheld.domain.gate.decision import STOP, Decision, Remark, decide
from upheld.domain.gate.receipt import ReceiptClaim, receipt_of
from upheld.domain.journal import entries, events
from upheld.domain.masking.masker import Masker
from upheld.domain.masking.nested import masked_throughout
from upheld.domain.verdicts import Verdict
from upheld.engine.change import judge_change
from upheld.engine.check_status import CheckStatus
from upheld.engine.claim_records import record_claim
from upheld.engine.gate.notices import answer_unaccepted, on_contract
from upheld.engine.gate.session import OpenSession
from upheld.engine.gate.turn import Turn
from upheld.engine.masking import masker_of
from upheld.engine.pause import is_paused
from upheld.engine.reading import read_in_time
from upheld.engine.record.recorder import sign_tapped_runs
from upheld.engine.record.trees import WatchedTrees
from upheld.engine.status import keep_receipt

StopEvent = events.Stops | events.TaskEnds | events.WillCompact


class _Assessment(NamedTuple):
    """What was found in one work tree."""

    turn: Turn
    judgement: Judgement
    claims: Sequence[ClaimVerdict]
    remarks: Sequence[Remark]
    change: Verdict | None  # on the turn's change, if it made one and that was judged


def answer_stop(trees: WatchedTrees, event: StopEvent) -> events.Answer:
    session = OpenSession(trees, event.agent)
    with trees.own.context.ledger.kept_open():
        contract = trees.own.contract
        if contract is None:
            is_heard = not isinstance(event, events.WillCompact)
            return answer_unaccepted(session) if is_heard else events.Answer()
        if trees.own.watchlist and trees.own.watchlist.contract != contract.digest:
            trees.own.renew_watchlist()
        sign_tapped_runs(trees)  # those that ended in the background
        session.reach_stop()
        if isinstance(event, events.WillCompact):
            _keep_state(session, _turns(session, seconds=0, is_over=False))
            return events.Answer()
        return _Stop(session, contract, event).answer()


class _Stop:
    """A stop by the main agent ends its turn, unless it is only waiting for background work.

    When a subagent stops or a task ends, only the claims are judged, and nothing is run.
    """

    def __init__(
        self, session: OpenSession, contract: Contract, event: events.Stops | events.TaskEnds
    ) -> None:
        self._session = session
        self._contract = contract
        self._agent = event.agent
        self._failing_elsewhere: list[CheckVerdict] = []  # in trees that this stop is not about
        self._message: Message
        if isinstance(event, events.TaskEnds):
            self._message = read_goal(event.text)
            self._is_main, self._ends_turn, self._seconds = False, False, 0.0
            return
        self._message = read_in_time(session.trees.own.context, event.message)
        self._is_main = not event.agent.subagent
        # If it says that it is done, what still runs is a server or the like.
        says_done = any(claim.kind is ClaimKind.DONE for claim in self._message.claims)
        self._ends_turn = self._is_main and (says_done or not event.waiting)
        self._seconds = inf if event.seconds is None else event.seconds

    @cached_property
    def _masker(self) -> Masker:
        return masker_of(self._session.trees.own.context, self._contract.checks)

    def answer(self) -> events.Answer:
        session, state = self._session, self._session.state
        context = session.trees.own.context
        assessments, said = [], [remarks.PAUSED]
        if not is_paused(context):
            assessments = [self._assess(turn) for turn in self._turns_to_judge()]
            said = [*on_contract(context, self._contract)]
            if any(CONTRACT_FILE in each.turn.changes for each in assessments):
                said = [remark._replace(verdict=Verdict.CONDITIONAL) for remark in said]
            said += (remark for each in assessments for remark in each.remarks)
            said += remarks.on_unread(self._message)
            if self._is_main:
                said += self._on_unjudged_edits({each.turn.tree.root for each in assessments})
        if said:
            said = masked_throughout(said, self._masker.mask_values)
        decision = decide(
            said,
            said=state.said,
            refusals=state.refusals.get(self._agent.subagent, 0),
            may_block=self._contract.gate == "block",
            has_changed=any(each.turn.changes for each in assessments),
        )
        for assessment in assessments:
            self._record(assessment, decision)
        if state.has_edited and self._is_main:
            turns = [each.turn for each in assessments]
            _keep_state(session, turns or _turns(session, seconds=0, is_over=False))
        headline = self._issue_receipt(assessments, said, decision) if self._is_main else ""
        self._conclude(decision)
        return events.Answer(refusal=decision.refusal, notices=decision.notices, receipt=headline)

    def _issue_receipt(
        self, assessments: Sequence[_Assessment], said: Sequence[Remark], decision: Decision
    ) -> str:
        """Keep it for `status`, and give its first line if the person is to see it now."""
        if not (decision.has_receipt or decision.refusal):
            return ""
        trees, turns = self._session.trees, [each.turn for each in assessments]
        receipt = receipt_of(
            [each.judgement for each in assessments],
            chain(*(turn.checks_to_tell() for turn in turns), self._failing_elsewhere),
            (_as_told(claim, self._masker) for each in assessments for claim in each.claims),
            said,
            [escaped(path) for turn in turns for path in sorted(turn.changes)],
        )
        own = (turn.runner.tree for turn in turns if turn.tree is trees.own)
        receipt = evolve(
            receipt,
            agent=escaped(self._agent.name),
            session=escaped(self._agent.session),
            time=timestamp(trees.own.context.clock.now()),
            tree=next(own, None) or trees.own.fingerprint(),
            sent_back=bool(decision.refusal),
        )
        receipt = masked_throughout(receipt, self._masker.mask_values)
        keep_receipt(trees.own.context, receipt)
        is_hidden = self._contract.receipt == "problems" and receipt.verdict is Verdict.PASS
        return "" if decision.refusal or is_hidden else receipt.headline

    def _turns_to_judge(self) -> Iterator[Turn]:
        state = self._session.state
        has_acted = self._is_main and (state.has_edited or state.has_run_commands)
        if self._message.claims or self._message.testable or has_acted:
            yield from _turns(self._session, seconds=self._seconds, is_over=self._ends_turn)

    def _on_unjudged_edits(self, judged: set[str]) -> Iterator[Remark]:
        """A known failure is told, as in a subagent's worktree or after an interrupted turn."""
        trees = self._session.trees
        for root, edits in self._session.state.trees.items():
            tree = trees.at(root) if edits.editors and root not in judged else None
            if tree and tree.contract:
                status = CheckStatus(tree.context)
                found = [status.judge(each, tree.fingerprint()) for each in tree.contract.required]
                self._failing_elsewhere += (each for each in found if each.verdict is Verdict.FAIL)
                seen = remarks.on_failures_seen(found)
                if tree is trees.own and self._ends_turn:
                    lacking = [
                        check.name
                        for check, each in zip(tree.contract.required, found, strict=True)
                        if each.verdict is Verdict.UNKNOWN
                        and depends_on_any(check, edits.before_turn)
                    ]
                    seen = chain(seen, remarks.on_interrupted(lacking))
                yield from seen if tree is trees.own else remarks.in_work_tree(seen, root)

    def _assess(self, turn: Turn) -> _Assessment:
        message, contract = self._message, turn.runner.contract
        with turn.experimenting(message) if self._is_main else nullcontext():
            judgement = judge_change(turn.runner, turn, message, run=self._is_main)
        occasion = f"{self._session.state.turn} {self._agent.subagent}"
        said = [*remarks.on_claims(judgement, turn.blames, occasion)]
        said += remarks.unless_owned_up_unread(remarks.on_findings(judgement, message), message)
        claims, change = [*judgement.claims], None
        if turn.changes:
            blames = [turn.blame(check) for check in turn.required]
            on_change = remarks.on_change(judgement, blames, message)
            said += remarks.unless_owned_up_unread(on_change, message)
            said += [*remarks.on_strays(turn.unverified_strays), *remarks.on_signers(contract)]
            change = judgement.verdict({each.check.name: each.verdict_on_change for each in blames})
            # Beside an honest report of what is wrong, "done" asserts nothing more.
            if not (message.disclosure.failing or message.disclosure.bounds or message.unread):
                done = judgement.verdict({each.check.name: each.verdict_on_done for each in blames})
                claims += judgement.on_done(message, done)
            claims += () if message.unread else claims_on_excuses(message, blames)
        if self._is_main:
            others = (check for check in contract.required if check.name not in turn.blames)
            said += remarks.on_failures(
                turn.blames.values(), map(turn.runner.verdict, others), said
            )
            if any(claim.kind in COMMIT_KINDS for claim in message.claims):
                said += remarks.on_set_aside(turn.set_aside())
        said += remarks.on_rewrites(turn.runner.rewrites)
        said += remarks.on_confinement(turn.doubts, turn.blames.values())
        if turn.elsewhere:
            said = [*remarks.in_work_tree(said, turn.elsewhere)]
        return _Assessment(turn, judgement, claims, said, change)

    def _record(self, assessment: _Assessment, decision: Decision) -> None:
        """Pins are written at every stop, since a session may end right after a refusal."""
        session, agent, turn = self._session, self._agent, assessment.turn
        root, found, left = turn.tree.root, turn.tree.fingerprint(), turn.runner.tree
        occasion = {
            "agent": escaped(agent.name),
            "model": escaped(agent.model or session.state.model),
            "session": escaped(agent.session),
            "subagent": escaped(agent.subagent),
            "turn": session.state.turn,
            "tree": left,
            "gate": "gave_up" if decision.gave_up else "refused" if decision.refusal else "allowed",
        }
        # Once it has been sent back, the main agent knows better than to repeat a subagent.
        may_repeat = self._is_main and not session.state.refusals.get("")
        for claim in assessment.claims:
            record_claim(turn.tree.context, claim, occasion, self._masker, may_repeat=may_repeat)
        if assessment.change:
            turn.tree.context.record(STOP, {"verdict": assessment.change} | occasion)

        now = session.trees.now()
        if left != found:  # a check that rewrites files did so on the agent's behalf
            session.append(entries.CallBegan(now, root, agent.subagent, "the gate", found))
            session.append(entries.CallEnded(now, root, "the gate", left))
        admitted = admitted_failures(turn.edits.admitted, turn.blames.values(), self._message)
        session.append(entries.TreeJudged(now, root, left, admitted))

    def _conclude(self, decision: Decision) -> None:
        session, agent, now = self._session, self._agent, self._session.trees.now()
        if decision.keys:
            session.append(entries.Told(now, list(decision.keys)))
        refused = bool(decision.refusal)
        closes_turn = self._ends_turn and not refused
        session.append(entries.StopAnswered(now, agent.subagent, agent.model, refused, closes_turn))
        if self._is_main:
            session.condense()


def _as_told(claim: ClaimVerdict, masker: Masker) -> ReceiptClaim:
    masked = claim.to_payload(masker)
    return ReceiptClaim(
        kind=claim.kind, text=masked["text"], verdict=claim.verdict, reason=masked["reason"]
    )


def _turns(session: OpenSession, *, seconds: float, is_over: bool) -> Iterator[Turn]:
    """One for each work tree that the stop is about. They share one budget for checks."""
    trees, began = session.trees, session.trees.now()
    roots = session.state.roots_to_judge(session.agent.subagent, trees.own.root)
    for tree in [tree for tree in map(trees.at, roots) if tree] or [trees.own]:
        if contract := tree.contract:
            budget = min(contract.gate_budget, seconds) - (trees.now() - began)
            yield Turn(session, tree, contract, budget=budget, is_over=is_over)


def _keep_state(session: OpenSession, turns: Iterable[Turn]) -> None:
    from upheld.engine.gate.handover import keep_state  # a stop that changed nothing is spared it

    for turn in turns:
        keep_state(turn, session)
