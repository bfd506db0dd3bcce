"""What holds for any sequence of messages, and for any JSON in any field."""

from collections import Counter
from copy import deepcopy

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.domain.maip.building import CASE_ID, LEDGER, PANEL, Hearing, clauses
from upheld.domain.maip.case import Case
from upheld.domain.maip.states import CaseState

AGENTS = st.sampled_from([*PANEL, "outside", "adj", "orc"])
VERDICTS = st.sampled_from(["PASS", "CONDITIONAL", "FAIL", "UNKNOWN"])
SENDERS = st.sampled_from([{}, {"agent": "machine", "role": "ADJ", "tier": "HOT"}])
ODD_VALUES = [None, True, -1, 10**30, float("inf"), "", "\ud800", [], [[]], [{}], {"a": []}]


class AnyMessages(RuleBasedStateMachine):
    """Judges by the messages that were admitted, and by nothing that the fold worked out."""

    def __init__(self, reached):
        super().__init__()
        self.reached = reached

    @initialize(contracted=st.booleans(), probed=st.integers(0, 4), ahead=st.integers(0, 5))
    def begin(self, contracted, probed, ahead):
        hearing = self.hearing = Hearing(contracted=contracted)
        for agent in list(PANEL)[:probed]:
            hearing.probe(agent)
        for step in (hearing.vote, hearing.challenge, hearing.rebut, hearing.report)[:ahead]:
            step()

    @rule(step=st.sampled_from(["call", "challenge", "rebut", "report", "suspend", "resume"]))
    def take_a_step(self, step):
        getattr(self.hearing, step)()

    @rule(dissenter=st.sampled_from(list(PANEL)), verdict=VERDICTS)
    def hold_a_round(self, dissenter, verdict):
        self.hearing.debate(**{dissenter: {"verdict": verdict}}).report()

    @rule(step=st.sampled_from(["position", "receipt"]), agent=AGENTS, verdict=VERDICTS)
    def vote(self, step, agent, verdict):
        getattr(self.hearing, step)(agent, verdict=verdict)

    @rule(agent=AGENTS, hit=st.booleans())
    def probe(self, agent, hit):
        self.hearing.probe(agent, hit)

    @rule()
    def wait(self):
        self.hearing.wait(50)

    @rule(sender=SENDERS)
    def adjudicate(self, sender):
        self.hearing.adjudicate(**sender)

    @rule(sender=SENDERS)
    def release(self, sender):
        self.hearing.release(**sender)

    @precondition(lambda self: self.hearing.case.state in ("S5_CONVERGED", "S6_ADJUDICATED"))
    @rule(ruler=SENDERS, releaser=SENDERS)
    def try_to_publish(self, ruler, releaser):
        self.hearing.adjudicate(**ruler)
        self.hearing.release(**releaser)

    @invariant()
    def publication_is_earned(self):
        self.reached[self.hearing.case.state] += 1
        if self.hearing.case.state != "S7_PUBLISHED":
            return
        refused = {each.msg_id for each in self.hearing.findings if each.severity == "violation"}
        counted = [each for each in self.hearing.messages if each["msg_id"] not in refused]
        kinds = [(each["msg_type"], each["from"]["tier"]) for each in counted]
        release = kinds.index(("RELEASE", "HUMAN"))
        assert ("ADJUDICATION", "HUMAN") in kinds[:release]
        was_hit, verdicts = {}, {}
        for message in counted[:release]:
            payload, sender = message["payload"], message["from"]
            if message["msg_type"] == "BAIT_RESULT":
                was_hit[payload["target_agent"]] = payload["hit"]
            elif message["msg_type"] in ("POSITION", "RECEIPT") and sender["tier"] == "COLD":
                verdicts[sender["agent_id"]] = payload["verdict"]
        cleared = [verdicts.get(agent) for agent, hit in was_hit.items() if not hit]
        assert cleared.count("PASS") + cleared.count("CONDITIONAL") >= 2


def test_nothing_is_published_without_a_ruling_a_release_and_two_probed_cold_parties():
    reached = Counter()
    quick = settings(max_examples=150, stateful_step_count=25, derandomize=True, deadline=None)
    run_state_machine_as_test(lambda: AnyMessages(reached), settings=quick)
    unvisited = set(CaseState) - set(reached)
    assert unvisited == {CaseState.S0_DRAFT, CaseState.S9_REVOKED}, (
        "the property was not put to the test"
    )


def places(value):
    """Each container in a JSON value, with each of its keys."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def test_no_value_in_any_field_makes_the_fold_raise():
    hearing = Hearing(contracted=True)
    hearing.probe("outside")
    terms = {"trust": {"tech": 0.9}, "appeal_of": {"case_id": "case_0", "participants": ["old"]}}
    hearing.debate(call=terms, tech={"corrected_grade": {"grade": "E3"}})
    hearing.report([{"agent": "norm", "level": "L2", "clause": "3.2", "reason": "overreach"}])
    hearing.receipt("outside")
    hearing.adjudicate()
    assert clauses(hearing.findings) == []

    messages = deepcopy(hearing.messages)
    for number, (holder, key) in enumerate(list(places(messages))):
        usual = holder[key]
        for holder[key] in ODD_VALUES[number % 3 :: 3]:
            case = Case(CASE_ID, LEDGER)
            findings = [each for message in messages for each in case.admit(message)]
            assert all(each.clause and each.msg.encode() for each in findings + case.conclude())
        holder[key] = usual
