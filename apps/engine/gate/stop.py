"""May this agent stop? Judge its turn, put that on record, and answer."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from math import inf

from attrs import evolve, frozen

from upheld.domain.assessment import set_up
from upheld.domain.assessment.assess import Assessment, assess, combined, elsewhere
from upheld.domain.assessment.blame import admitted_failures
from upheld.domain.assessment.facts import Facts, TurnFacts
from upheld.domain.assessment.lines import lines_of
from upheld.domain.canonical import escaped, timestamp
from upheld.domain.claims.model import ClaimKind, Message
from upheld.domain.claims.reading import read_goal
from upheld.domain.contracts.model import CONTRACT_FILE, Contract
from upheld.domain.errors import LedgerError
from upheld.domain.findings import Finding
from upheld.domain.gate.background import runs_a_check
from upheld.domain.gate.course import THE_GATE
from upheld.domain.gate.decision import Decision, decide, left_standing
from upheld.domain.gate.lasting import lasting
from upheld.domain.gate.receipt import STOP, Receipt, stop_payload
from upheld.domain.gate.refusal import giving_up, refusal_for
from upheld.domain.journal import entries, events
from upheld.domain.masking.masker import Masker
from upheld.domain.masking.nested import masked_throughout
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import counted
from upheld.engine.claim_records import record_claim
from upheld.engine.contracts import differs_on_disk
from upheld.engine.gate.handover import keep_question, keep_state
from upheld.engine.gate.notices import answer_unaccepted, on_contract
from upheld.engine.gate.session import OpenSession
from upheld.engine.gate.turn import WatchedTurn
from upheld.engine.masking import masker_of
from upheld.engine.past_turns import keep_turn
from upheld.engine.pause import is_paused
from upheld.engine.reading import read_in_time
from upheld.engine.record.recorder import sign_tapped_runs
from upheld.engine.record.trees import WatchedTrees
from upheld.engine.status import keep_receipt, kept_receipt

StopEvent = events.Stops | events.TaskEnds | events.WillCompact


@frozen
class _Judged:
    """One work tree's part of a stop."""

    turn: WatchedTurn
    facts: Facts
    assessment: Assessment
    root: str  # empty for the one that the agent stands in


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
    """A stop by the main agent ends its turn, unless it may be waiting for background work.

    A subagent or a check will end, so the change is judged then. Any other command may be a server,
    so the change is judged now, and told. Once it has outlived a turn, it is not waited for.

    When a subagent stops or a task ends, only the claims are judged, and nothing is run.
    """

    def __init__(
        self, session: OpenSession, contract: Contract, event: events.Stops | events.TaskEnds
    ) -> None:
        self._session = session
        self._contract = contract
        self._agent = event.agent
        self._began = session.trees.now()
        self._message: Message
        self._text = event.message if isinstance(event, events.Stops) else ""
        if isinstance(event, events.TaskEnds):
            self._message = read_goal(event.text)
            self._is_main = self._is_over = self._ends_turn = False
            self._seconds = 0.0
            return
        self._message = read_in_time(session.trees.own.context, event.message)
        self._is_main = not event.agent.subagent
        # If it says that it is done, what still runs is a server or the like.
        says_done = any(claim.kind is ClaimKind.DONE for claim in self._message.claims)
        may_wait = event.waiting and not says_done
        will_be_woken = not event.running or any(runs_a_check(e, contract) for e in event.running)
        self._is_over = self._is_main and not (may_wait and will_be_woken)
        self._ends_turn = self._is_over and not (may_wait and session.state.has_open_calls)
        self._seconds = inf if event.seconds is None else event.seconds

    @cached_property
    def _masker(self) -> Masker:
        return masker_of(self._session.trees.own.context, self._contract.checks)

    def answer(self) -> events.Answer:
        session, agent = self._session, self._agent
        is_on = not is_paused(session.trees.own.context)
        judged = [*map(self._judge, self._turns_to_judge())] if is_on else []
        others = [*self._unjudged_trees(judged)] if is_on and self._is_main else []
        assessment = self._as_one([*judged, *others], is_on=is_on)
        may_block = self._contract.gate == "block"
        decision = decide(assessment, session.state, agent.subagent, may_block=may_block)
        facts = {each.root: each.facts for each in judged}
        refusal = refusal_for(decision.objections, facts, is_sandboxed=agent.is_sandboxed)
        notices = lines_of(decision.told)
        if decision.gave_up:
            notices = (giving_up(session.state.refusals[agent.subagent]), *notices)

        for each in judged:
            self._record(each, decision)
        if session.state.has_edited and self._is_main:
            turns = [each.turn for each in judged]
            _keep_state(session, turns or _turns(session, seconds=0, is_over=False))
        if self._is_main:
            keep_question(session, self._text, lambda text: self._masker.mask_secrets(text))
        headline = self._issue_receipt(assessment, decision) if self._is_main else ""
        self._conclude(decision)
        answer = events.Answer(refusal=refusal, notices=notices, receipt=headline)
        return masked_throughout(answer, self._masker.mask_values) if any(answer) else answer

    def _turns_to_judge(self) -> Iterator[WatchedTurn]:
        state = self._session.state
        has_acted = self._is_main and (state.has_edited or state.has_run_commands)
        if self._message.claims or self._message.testable or self._message.unread or has_acted:
            yield from _turns(self._session, seconds=self._seconds, is_over=self._is_over)

    def _judge(self, turn: WatchedTurn) -> _Judged:
        facts, contract = turn.facts(self._message, run=self._is_main), turn.runner.contract
        if not self._is_main:
            facts = evolve(facts, checks=[each for each in facts.checks if each.is_claimed])
        if facts.turn and self._is_over and not self._ends_turn:
            facts = evolve(facts, turn=evolve(facts.turn, is_waiting=True))
        if CONTRACT_FILE in facts.changed:
            facts = evolve(facts, alters_contract=differs_on_disk(turn.tree.context, contract))
        if facts.changed and contract.signed_by:
            facts = evolve(facts, notes=[set_up.gate_goes_by_local_runs(contract)])
        return self._assessed(turn, facts)

    def _unjudged_trees(self, judged: Sequence[_Judged]) -> Iterator[_Judged]:
        """Where the message has no bearing, what has changed is still told.

        So is a known failure, as in a subagent's worktree or after an interrupted turn.
        """
        session, trees = self._session, self._session.trees
        roots = {each.turn.tree.root for each in judged}
        for root, edits in list(session.state.trees.items()):
            is_concerned = edits.editors or edits.from_git or root == trees.own.root
            tree = trees.at(root) if is_concerned and root not in roots else None
            if not (tree and tree.contract):
                continue
            budget = min(tree.contract.gate_budget, self._seconds) - (trees.now() - self._began)
            is_over = self._is_over and not edits.editors
            turn = WatchedTurn(session, tree, tree.contract, budget=budget, is_over=is_over)
            if turn.change.unowned:
                yield self._assessed(turn, turn.facts(Message(), run=True))
            elif edits.editors:
                unjudged = [*edits.before_turn] if tree is trees.own and self._ends_turn else []
                facts = evolve(turn.facts(Message(), run=False), turn=TurnFacts(unjudged=unjudged))
                yield self._assessed(turn, facts)

    def _assessed(self, turn: WatchedTurn, facts: Facts) -> _Judged:
        root = "" if turn.tree is self._session.trees.own else turn.tree.root
        return _Judged(turn, facts, assess(facts), root)

    def _as_one(self, parts: Sequence[_Judged], *, is_on: bool) -> Assessment:
        own = self._session.trees.own
        notes = [set_up.paused()]
        if is_on:
            is_told = any(each.facts.alters_contract for each in parts)
            notes = [] if is_told else on_contract(own.context, self._contract)
        placed = [elsewhere(e.assessment, e.root) if e.root else e.assessment for e in parts]
        tree = next((each.facts.tree for each in parts if not each.root), own.fingerprint())
        unanswered = self._left_standing(tree) if is_on and self._is_main else []
        return combined([*placed, Assessment(found=(*unanswered, *notes))], tree)

    def _left_standing(self, tree: str) -> list[Finding]:
        """What was refuted at the last stop is still false if nothing has been done since."""
        state, last = self._session.state, None
        if state.refusals.get(""):
            with suppress(LedgerError):
                last = kept_receipt(self._session.trees.own.context)
        if last is None or (last.session, last.tree) != (escaped(self._agent.session), tree):
            return []
        has_acted = timestamp(datetime.fromtimestamp(state.last_wrote, UTC)) > last.time
        return [] if has_acted else left_standing(last, self._message)

    def _issue_receipt(self, assessment: Assessment, decision: Decision) -> str:
        """Keep it for `status`, and give its first line if the person is to see it now."""
        if not (decision.has_receipt or decision.objections):
            return ""
        context = self._session.trees.own.context
        receipt = Receipt.of(
            assessment,
            agent=escaped(self._agent.name),
            session=escaped(self._agent.session),
            time=timestamp(context.clock.now()),
            sent_back=bool(decision.objections),
        )
        receipt = evolve(receipt, claims=masked_throughout(receipt.claims, self._masker.mask))
        keep_receipt(context, masked_throughout(receipt, self._masker.mask_values))
        is_hidden = self._contract.receipt == "problems" and receipt.verdict is Verdict.PASS
        untold = f" · {counted(decision.untold, 'finding')} as before" if decision.untold else ""
        return "" if decision.objections or is_hidden else receipt.headline + untold

    def _record(self, judged: _Judged, decision: Decision) -> None:
        """Pins are written at every stop, since a session may end right after a refusal."""
        session, agent, turn, assessment = (
            self._session,
            self._agent,
            judged.turn,
            judged.assessment,
        )
        root, found, left = turn.tree.root, turn.tree.fingerprint(), assessment.tree
        outcome = "refused" if decision.objections else "allowed"
        occasion = {
            "agent": escaped(agent.name),
            "model": escaped(agent.model or session.state.model),
            "session": escaped(agent.session),
            "subagent": escaped(agent.subagent),
            "turn": session.state.turn,
            "tree": left,
            "gate": "gave_up" if decision.gave_up else outcome,
        }
        # Once it has been sent back, the main agent knows better than to repeat a subagent.
        may_repeat = self._is_main and not session.state.refusals.get("")
        for claim in assessment.claims:
            record_claim(turn.tree.context, claim, occasion, self._masker, may_repeat=may_repeat)
        if assessment.changed:
            payload = masked_throughout(stop_payload(assessment), self._masker.mask_values)
            turn.tree.context.record(STOP, payload | occasion)
        if lasting(assessment.findings):
            keep_turn(turn.tree.context, assessment, self._masker)

        now = session.trees.now()
        if left != found:  # a check that rewrites files did so on the agent's behalf
            session.append(entries.CallBegan(now, root, agent.subagent, THE_GATE, found))
            session.append(entries.CallEnded(now, root, THE_GATE, left))
        blames = [c.blame for c in judged.facts.checks if c.is_required or c.is_claimed]
        admitted = admitted_failures(turn.change.edits.admitted, blames, self._message)
        session.append(entries.TreeJudged(now, root, left, admitted))

    def _conclude(self, decision: Decision) -> None:
        session, agent, now = self._session, self._agent, self._session.trees.now()
        if decision.keys:
            session.append(entries.Told(now, list(decision.keys)))
        refused = bool(decision.objections)
        closes_turn = self._ends_turn and not refused
        session.append(entries.StopAnswered(now, agent.subagent, agent.model, refused, closes_turn))
        if self._is_main:
            session.condense()


def _turns(session: OpenSession, *, seconds: float, is_over: bool) -> Iterator[WatchedTurn]:
    """One for each work tree that the stop is about. They share one budget for checks."""
    trees, began = session.trees, session.trees.now()
    roots = session.state.roots_to_judge(session.agent.subagent, trees.own.root)
    for tree in [tree for tree in map(trees.at, roots) if tree] or [trees.own]:
        if contract := tree.contract:
            budget = min(contract.gate_budget, seconds) - (trees.now() - began)
            yield WatchedTurn(session, tree, contract, budget=budget, is_over=is_over)


def _keep_state(session: OpenSession, turns: Iterable[WatchedTurn]) -> None:
    for turn in turns:
        keep_state(turn, session)
