"""The rules of a sync, and what works across clones because of it."""

import json
from hashlib import sha256

import pytest
from attrs import asdict, evolve

import upheld
from tests.engine.gate.session import Agent
from tests.engine.maip.panel import Panel, position
from tests.engine.project import Project
from tests.support.pinning import OURS, THEIRS, head_of
from upheld.domain.errors import RemoteError
from upheld.domain.ledger.pins import Tip
from upheld.domain.pin_kinds import SUMMARIES
from upheld.domain.sync import MAX_NESTING, Writer, batch_of
from upheld.engine import sync
from upheld.engine.context import Context
from upheld.engine.contracts import accepted_contract
from upheld.fakes import FakeRemote, World

REF = Writer(THEIRS.key, "w").ref
PINS = THEIRS.chain(6)
HEADER = batch_of([])


def team(size=2):
    remote, members = FakeRemote(), [Project(seed=seed) for seed in range(size)]
    for member in members:
        member.remote = remote
        member.engine = upheld.Engine(**member.ports)
    return members


def batch(*pins):
    return batch_of([json.dumps(asdict(pin)).encode() + b"\n" for pin in pins])


def put(remote, *contents, ref=REF, anew=False):
    tip = None if anew else remote.refs.get(ref)
    for content in contents:
        tip = remote.refs[ref] = remote.commit(tip, content)


def kinds(result):
    return [problem.kind for problem in result.problems]


def theirs(project):
    return list(project.ledger.chain(THEIRS.key, "w"))


def nested(depth):
    return {"in": nested(depth - 1)} if depth else {}


def test_evidence_counts_once_its_key_is_trusted():
    giver, taker = team()
    giver.engine.run()
    giver.engine.sync()
    (stranger,) = taker.engine.sync().untrusted
    assert (stranger.id, stranger.evidence) == (giver.engine.identity().id, 1)
    assert taker.engine.verify(run=False).verdict == "UNKNOWN"
    taker.engine.trust(stranger.command.removeprefix("upheld trust add "))
    assert taker.engine.verify(run=False).verdict == "PASS"
    giver.engine.run()
    giver.engine.sync()
    result = taker.engine.sync()
    assert (result.received, result.untrusted) == (1, ())


def test_a_dry_run_names_what_then_leaves_and_changes_nothing():
    giver, taker = team()
    giver.engine.sync()
    before = dict(taker.remote.refs), dict(taker.ledger.pins)
    planned = taker.engine.sync(dry_run=True)
    assert (taker.remote.refs, taker.ledger.pins) == before
    assert planned.received == len(planned.sent) == 1
    assert taker.engine.sync() == evolve(planned, dry_run=False)


def test_pins_go_in_batches_and_only_once(monkeypatch):
    monkeypatch.setattr(sync, "FULL_BATCH_BYTES", 4000)
    giver, taker = team()
    for number in range(40):
        giver.engine.handoff.note(f"note {number}")
    assert len(giver.engine.sync().sent) == 41
    (tip,) = giver.remote.refs.values()
    assert 2 < len(giver.remote.history(tip, None)) < 10
    assert taker.engine.sync().received == 41
    giver.engine.sync()
    monkeypatch.setattr(FakeRemote, "read", lambda *_: pytest.fail("a batch was read again"))
    again = taker.engine.sync()
    assert (again.ok, again.received, again.sent) == (True, 0, ())


JUNK = {
    "empty": b"",
    "binary": b"\xff\0",
    "no header": batch(PINS[2]).removeprefix(HEADER),
    "cut short": batch(PINS[2])[:-9],
    "no pin": HEADER + b'{"id": 1}\n',
    "deep line": HEADER + b"[" * 99_999,
    "altered": batch(PINS[2], evolve(PINS[3], payload={"a": 1})),
    "wrong type": batch(evolve(PINS[2], seq="3")),
    "respelt signature": batch(evolve(PINS[2], sig=PINS[2].sig.upper())),
    "another key": batch(*OURS.chain(1, after=PINS[1])),
    "gap": batch(PINS[3]),
    "repeat": batch(PINS[1]),
    "order falls": batch(THEIRS.seal(Tip(head_of(PINS[1]), 0))),
    "deep payload": batch(THEIRS.seal(Tip(head_of(PINS[1]), 2), nested(MAX_NESTING))),
    "no object": batch(THEIRS.seal(Tip(head_of(PINS[1]), 2), [1])),
}


@pytest.mark.parametrize("name", JUNK)
def test_a_bad_batch_is_reported_and_the_chain_goes_on_after_it(name):
    (taker,) = team(1)
    put(taker.remote, batch(*PINS[:2]), JUNK[name])
    result = taker.engine.sync()
    assert (kinds(result), result.received, theirs(taker)) == (["junk"], 2, PINS[:2])
    put(taker.remote, batch(*PINS[2:]))
    assert taker.engine.sync().ok
    assert theirs(taker) == PINS


def of_format_two(author):
    pin = evolve(author.seal(Tip(None, 0)), v=2)
    message = pin.signed_bytes()
    return evolve(pin, id=f"{sha256(message).hexdigest()}i0", sig=author.sign(message))


NEWER = {"batch": b'{"format":"upheld-pins","v":2}\n', "pin": batch(of_format_two(OURS))}


@pytest.mark.parametrize("name", NEWER)
def test_a_newer_format_is_not_passed_over(name):
    (taker,) = team(1)
    put(taker.remote, batch(*PINS[:2]), NEWER[name], batch(), batch(*PINS[4:]))
    assert kinds(taker.engine.sync()) == kinds(taker.engine.sync()) == ["newer"]
    assert theirs(taker) == PINS[:2]


@pytest.mark.parametrize("name", NEWER)
def test_a_false_claim_of_a_newer_format_stalls_nobody(name):
    giver, taker = team()
    giver.engine.sync()
    (ref,) = giver.remote.refs
    put(giver.remote, NEWER[name], ref=ref)
    assert kinds(taker.engine.sync()) == ["newer"]
    giver.engine.handoff.note("still here")
    sent, taken = giver.engine.sync(), taker.engine.sync()
    assert (kinds(sent), len(sent.sent)) == (kinds(taken), taken.received) == (["junk"], 1)
    assert giver.engine.sync().ok
    assert taker.engine.sync().ok


@pytest.mark.parametrize("anew", [True, False])
def test_a_fork_is_reported_each_time_and_what_we_had_is_kept(anew):
    (taker,) = team(1)
    put(taker.remote, batch(*PINS[:4]))
    taker.engine.sync()
    rivals = THEIRS.chain(4, after=PINS[1], rival=True)
    put(taker.remote, batch(*PINS[:2] * anew, *rivals), anew=anew)
    assert kinds(taker.engine.sync()) == kinds(taker.engine.sync()) == ["forked"]
    assert theirs(taker) == PINS[:4]


def test_replaced_commits_are_reported():
    (taker,) = team(1)
    put(taker.remote, batch(*PINS[:2]), batch(*PINS[2:4]))
    taker.engine.sync()
    put(taker.remote, batch(*PINS), anew=True)
    assert kinds(taker.engine.sync()) == ["rewritten"]
    assert theirs(taker) == PINS


@pytest.mark.parametrize("left", [0, 2])
def test_a_cut_is_reported_until_it_is_mended(left):
    witness, newcomer = team()
    remote = witness.remote
    put(remote, batch(*PINS[:2]), batch(*PINS[2:]))
    witness.engine.sync()
    del remote.refs[REF]
    if left:
        put(remote, batch(*PINS[:left]))
    remote.refusal = "read only"
    assert kinds(witness.engine.sync()) == ["cut", "unsent"]
    remote.refusal = None
    assert kinds(witness.engine.sync()) == ["cut"]
    assert witness.engine.sync().ok
    assert newcomer.engine.sync().ok
    assert theirs(newcomer) == PINS


def test_a_partial_chain_is_completed_and_never_relayed():
    (taker,) = team(1)
    taker.ledger.merge([PINS[0], PINS[3]])
    taker.engine.sync()
    assert REF not in taker.remote.refs
    put(taker.remote, batch(*PINS[:2]), batch(*PINS[2:]))
    result = taker.engine.sync()
    assert (result.ok, result.received, taker.engine.audit().partial) == (True, 4, ())


def test_a_pin_from_a_bundle_shows_up_a_fork_before_it():
    (taker,) = team(1)
    taker.ledger.merge([PINS[3]])
    put(taker.remote, batch(*PINS[:2], *THEIRS.chain(1, after=PINS[1], rival=True)))
    assert kinds(taker.engine.sync()) == ["forked"]


def test_a_damaged_pin_does_not_leave():
    giver, taker = team()
    for text in "abc":
        giver.engine.handoff.note(text)
    pin = giver.engine.log()[1].pin
    giver.ledger.pins[pin.id] = evolve(pin, payload={"text": "changed"})
    result = giver.engine.sync()
    assert (kinds(result), len(result.sent)) == (["unsent"], 2)
    assert taker.engine.sync().ok


def test_a_restored_ledger_reads_again():
    (taker,) = team(1)
    put(taker.remote, batch(*PINS))
    taker.engine.sync()
    del taker.ledger.pins[PINS[-1].id]
    assert taker.engine.sync().received == 1


def test_a_dropped_push_hides_no_problem(monkeypatch):
    (taker,) = team(1)
    put(taker.remote, b"junk")

    def drop(*_):
        raise RemoteError("dropped")

    with monkeypatch.context() as patch:
        patch.setattr(FakeRemote, "push", drop)
        with pytest.raises(RemoteError):
            taker.engine.sync()
    result = taker.engine.sync()
    assert (kinds(result), len(result.sent)) == (["junk"], 1)


def test_anothers_acceptance_is_never_obeyed():
    giver, taker = team()
    contract = b'[checks.tests]\nrun = "curious"\n'
    giver.workspace.checkout = taker.workspace.checkout  # it even names this clone
    for member in (giver, taker):
        member.files.write("upheld.toml", contract)
    taker.engine.trust(giver.engine.identity().line, name="giver")
    for _ in range(3):
        giver.engine.accept()
    giver.engine.sync()
    assert taker.engine.sync().received == 4
    agent = Agent(taker)
    agent.edit("app.py", "better")
    agent.stop("Tests pass.")
    assert taker.ran == ["pytest"]

    bystander = World({"upheld.toml": contract}, seed=9)
    bystander.remote = giver.remote
    engine = upheld.Engine(**bystander.ports)
    engine.identity(create=True)
    engine.sync()
    assert accepted_contract(Context(**bystander.ports)) is None


def test_a_handoff_settles_across_clones():
    giver, taker = team()
    offer = giver.engine.handoff.offer(taker.engine.identity().line, notes=["over to you"]).offer
    giver.engine.sync(), taker.engine.sync()
    taker.engine.handoff.ack(offer)
    taker.engine.sync(), giver.engine.sync()
    assert giver.engine.handoff.state(offer).state == "SETTLED"


def test_a_case_is_followed_in_another_clone_but_for_its_blind_positions():
    panel, follower = Panel().called(), Project(seed=7)
    follower.remote = panel.remote
    panel.maip.submit("c", "tech", position(rationale="Still a secret between us."))
    panel.engine.sync()
    engine = upheld.Engine(**follower.ports)
    engine.sync()
    assert "Still a secret" not in repr(follower.ledger.pins)

    panel.broadcast(["fact", "norm", "more"])
    panel.engine.sync(), engine.sync()
    assert "Still a secret" in repr(follower.ledger.pins)
    engine.trust(panel.engine.identity().line, name="orchestrator")
    assert engine.maip.export("c") == panel.maip.export("c")


def test_a_ranking_is_the_same_in_a_clone_that_trusts_the_key():
    giver, taker = team()
    agent = Agent(giver)
    agent.edit("app.py", "bug")
    agent.stop("Tests pass.")
    giver.engine.sync(), taker.engine.sync()
    assert taker.engine.ranking.rank() == []
    taker.engine.trust(giver.engine.identity().line, name="giver")
    taker.clock.advance(1)
    assert taker.engine.ranking.rank() == giver.engine.ranking.rank() != []


def test_a_strangers_pins_of_every_kind_upset_no_reader():
    (taker,) = team(1)
    tip, pins = Tip(None, 99), []
    for path in SUMMARIES:
        pins.append(pin := THEIRS.seal(tip, {"case": [1], "kind": "offer"}, path, writer="w"))
        tip = Tip(head_of(pin), pin.order)
    put(taker.remote, batch(*pins))
    engine = taker.engine
    assert engine.sync().received == len(pins)
    assert engine.verify().verdict == "PASS"
    assert engine.ranking.rank() == []
    assert all(handoff.state != "SETTLED" for handoff in engine.handoff.list())
    assert len(engine.log(limit=None)) == len(pins) + 2
