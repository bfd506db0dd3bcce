"""Whatever value of the right type an offered method is given, it answers or raises UpheldError."""

import inspect
import json
import math
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from operator import attrgetter

import pytest
from attrs import evolve

import upheld
from tests.engine.maip.panel import PANEL, PASSPHRASE, REBUTTAL, challenge, position
from tests.support import git, repository
from upheld.domain.maip.net_value import CONDITIONS
from upheld.fakes import FakeSigner, World
from upheld.ports import Reviewer
from upheld.wiring import real_ports

FILES = {"upheld.toml": '[checks.tests]\nrun = "true"\n', "a.py": "a = 1\n"}
NOW = datetime(2026, 3, 1, tzinfo=UTC)
# Half a surrogate pair comes from JSON, and the other kind from a name that is not UTF-8.
TEXTS = ("", "pass", "a\0b", "abcd\ud800", "abcd\udcff", "\ud800" * 66, "é" * 300)
BAD = {
    str: TEXTS,
    int: (-1, 0, 10**30),
    float: (-1.0, 0.0, 1e300, math.nan, math.inf),
    timedelta: (timedelta.min, timedelta(microseconds=1), timedelta.max),
    datetime: (datetime(2026, 3, 1), datetime.min.replace(tzinfo=timezone.max)),
}


async def agree(request):
    return position() if request.phase == "position" else {}


def spoiled(good):
    """Values of the same type as `good`, each with one bad part."""
    if isinstance(good, Mapping):
        [(key, value)] = good.items()
        return [{}, *({bad: value} for bad in TEXTS), *({key: bad} for bad in TEXTS)]
    if isinstance(good, list | tuple):
        rows = (
            [*good[:n], bad, *good[n + 1 :]] for n in range(len(good)) for bad in spoiled(good[n])
        )
        return [[], *rows]
    if isinstance(good, Reviewer) and good.name == "tech":
        fields = ("name", "role", "tier", "timeout")
        return [evolve(good, **{f: bad}) for f in fields for bad in spoiled(getattr(good, f))]
    return BAD.get(type(good), ())


def case_at(engine, stage):
    """Take the case `c` as far as the step that is called `stage`."""
    maip, human = engine.maip, {"passphrase": PASSPHRASE}
    steps = {
        "open": lambda: maip.open(
            "c", "Fit?", adjudicator="judge", bearer="b", evidence={"a": "b"}
        ),
        "accept": lambda: [maip.accept("c", agent, *seat) for agent, seat in PANEL.items()],
        "probe": lambda: [maip.probe("c", agent) for agent in ("tech", "fact")],
        "clear": lambda: [maip.probe_result("c", agent, "No.") for agent in ("tech", "fact")],
        "call": lambda: maip.call("c", challenger="tech"),
        "file": lambda: [maip.submit("c", agent, position()) for agent in PANEL],
        "broadcast": lambda: maip.broadcast("c"),
        "debate": lambda: [
            maip.submit("c", "tech", challenge("fact")),
            maip.submit("c", "fact", REBUTTAL),
        ],
        "report": lambda: maip.report("c"),
        "rule": lambda: maip.adjudicate("c", "PASS", "Ship it.", **human),
        "release": lambda: maip.release("c", **human),
    }
    engine.human("judge", PASSPHRASE)
    last = {"void": "broadcast", "suspend": "open", "bait": "probe"}.get(stage, stage)
    for name in list(steps)[: list(steps).index(last) + 1]:
        steps[name]()
    if stage == "void":
        maip.report("c", void=True)
    if stage == "bait":
        maip.probe_result("c", "tech", "Yes.")
    if stage == "suspend":
        maip.suspend("c", "other", "Why?")


SEATS = [Reviewer(name=n, role=seat[0], run=agree, timeout=5.0) for n, seat in PANEL.items()]
PLAN = {"question": "Fit?", "base": "HEAD", "attachments": {"a": "b"}, "panel": SEATS, "rounds": 1}
FILTERS = {
    "kind": "reviews",
    "by": "both",
    "since": NOW - timedelta(9999),
    "until": NOW + timedelta(9999),
    "half_life": timedelta(1),
}
OUTCOMES = {"outcomes": [("a", "t", True, NOW - timedelta(1))], "half_life": timedelta(1)}
CASE = {"case": "c"}
HUMAN = CASE | {"passphrase": PASSPHRASE, "human": "judge"}
# The scene fills these in.
RUN, OFFER, BUNDLE = "<run>", "<offer>", "<bundle>"

# Each method's good arguments, and the stage that a case must have reached for it.
CALLS = {
    "run": {"*": ["tests"]},
    "run_command": {"argv": ["true", "x"], "cwd": "."},
    "prove": {"base": "HEAD"},
    "verify": {"base": "HEAD", "claim": "Tests pass."},
    "review": PLAN | {"adjudicator": "judge", "jobs": 2, "max_calls": 1},
    "plan_review": PLAN,
    "export": {"*": [RUN]},
    "sync": {"remote": "origin"},
    "report": {"base": "HEAD", "claim": "Tests pass.", "limit": 5},
    "log": {"limit": 5, "kind": "evidence"},
    "content_before": {"pin": RUN, "path": "a.py"},
    "claims": {"message": "Tests pass."},
    "recover": {"name": "5c1e07b2"},
    "show": {"pin": RUN},
    "identity": {"name": "new", "create": True},
    "human": {"name": "ann", "passphrase": PASSPHRASE},
    "trust": {"who": "default", "name": "me", "purposes": ["claims"]},
    "revoke": {"who": "default", "purposes": ["claims"]},
    "handoff.offer": {
        "to": "default",
        "files": ["a.py"],
        "pins": [RUN],
        "notes": ["n"],
        "task": RUN,
    },
    "handoff.ack": {"offer": OFFER},
    "handoff.take": {"offer": OFFER, "note": "n"},
    "handoff.state": {"offer": OFFER, "pins": BUNDLE},
    "handoff.list": {"limit": 5},
    "handoff.note": {"text": "n"},
    "handoff.expect": {"files": ["a.py"], "checks": ["tests"], "pins": [RUN]},
    "handoff.export": {"offer": OFFER},
    "handoff.import_": {"bundle": BUNDLE},
    "handoff.apply": {"bundle": BUNDLE},
    "handoff.prove": {"offer": OFFER, "item": "a.py", "pins": BUNDLE},
    "handoff.offer_payload": {
        "to": "default",
        "items": [RUN],
        "sender": "default",
        "task": RUN,
        "prev": OFFER,
        "pins": BUNDLE,
    },
    "handoff.ack_payload": {"offer": OFFER, "pins": BUNDLE},
    "handoff.digest": {
        "items": json.dumps([{"pinId": "0" * 64 + "i0", "cHash": "sha256:" + "0" * 64}])
    },
    "handoff.hash": {"payload": "{}"},
    "handoff.proof_holds": {"proof": "{}", "root": "sha256:" + "0" * 64},
    "ranking.rank": OUTCOMES | {"since": NOW - timedelta(2), "until": NOW},
    "ranking.pick": OUTCOMES | {"seed": 1},
    "ranking.explain": FILTERS | {"agent": "tech"},
    "ranking.reputation": {"agent": "tech"},
    "maip.open": {
        "case": "d",
        "question": "Fit?",
        "adjudicator": "j",
        "bearer": "b",
        "recorder": "r",
        "evidence": {"a": "b"},
        "hashes": {"h": "0" * 64},
        "reserved": ["R-1"],
        "risk": "low",
        "redact": ["Ann"],
        "conclusions": {"h": "It matches."},
        "classification": "B",
    },
    "maip.accept": CASE | {"agent": "tech", "role": "VER-TECH", "tier": "COLD"},
    "maip.call": CASE
    | {"theta": 0.8, "position_hours": 1.0, "rebuttal_hours": 1.0, "challenger": "tech"}
    | {"passphrase": PASSPHRASE, "scope": ["a"], "out_of_scope": ["b"]},
    "maip.packet": CASE | {"agent": "tech"},
    "maip.submit": CASE | {"agent": "tech", "reply": position(), "proxy": "p"},
    "maip.broadcast": CASE,
    "maip.withdraw": CASE | {"agent": "tech"},
    "maip.advance": CASE
    | {"replies": {"c-r1-position-tech": position()}, "language": "zh"}
    | {"seats": {"tech": PANEL["tech"]}},
    "maip.report": CASE,
    "maip.probe": CASE | {"agent": "tech"},
    "maip.probe_result": CASE | {"agent": "tech", "reply": "No."},
    "maip.adjudicate": HUMAN
    | {"verdict": "PASS", "decision": "Ship.", "basis": "Logs."}
    | {"scope": "2.0", "effective_from": "2027-01-01"},
    "maip.seen": HUMAN,
    "maip.restore": HUMAN | {"agent": "tech", "reason": "Why?"},
    "maip.release": HUMAN,
    "maip.revoke": HUMAN | {"reason": "Why?", "evidence": ["log"]},
    "maip.outcome": HUMAN | {"verdict": "PASS"},
    "maip.suspend": CASE | {"cause": "other", "reason": "Why?"},
    "maip.resume": CASE | {"reason": "Why?"},
    "maip.appeal": CASE | {"grounds": "Why?", "evidence": {"a": "new"}, "name": "d"},
    "maip.status": CASE,
    "maip.list": {"limit": 5},
    "maip.export": CASE,
    "maip.check": {"transcript": '{"messages": [{}]}'},
    "maip.fill": {"draft": '{"messages": [{}]}'},
    "maip.pre_review": {
        "proposal": '{"proposer": "ann", "target_doc": "a"}',
        "reviewer": "desk",
        "attachments": {"a": "b"},
        "answers": {"C-7": "PASS"},
    },
    "maip.net_value": {"scale": "state", "met": [CONDITIONS[0]], "unmet": [CONDITIONS[1]]},
}
STAGES = {
    **dict.fromkeys(
        ["maip.accept", "maip.suspend", "maip.status", "maip.list", "maip.export"], "open"
    ),
    "maip.call": "accept",
    "maip.probe": "accept",
    "maip.probe_result": "probe",
    "maip.packet": "call",
    "maip.submit": "call",
    "maip.broadcast": "file",
    "maip.withdraw": "file",
    "maip.advance": "open",
    "maip.report": "debate",
    "maip.adjudicate": "report",
    "maip.seen": "report",
    "maip.restore": "bait",
    "maip.outcome": "void",
    "maip.release": "rule",
    "maip.appeal": "rule",
    "maip.revoke": "release",
    "maip.resume": "suspend",
    "ranking.explain": "rule",
    "ranking.reputation": "rule",
}


def scene(ports, method):
    """The method, ready to be called, and its good arguments."""
    engine = upheld.Engine(**ports)
    engine.init()
    good = CALLS[method]
    if method in ("prove", "handoff.apply"):
        ports["files"].write("a.py", b"changed = True")
    if method in STAGES:
        case_at(engine, STAGES[method])
    if any(name in str(good) for name in (RUN, OFFER, BUNDLE)):
        [run] = engine.run()
        offer = engine.handoff.offer("default", files=["a.py"]).offer
        bundle = engine.handoff.export(offer, with_content=method == "handoff.apply")
        known = {RUN: run.pin.id, OFFER: offer, BUNDLE: bundle}
        good = json.loads(json.dumps(good), object_hook=lambda found: filled(found, known))
    return attrgetter(method)(engine), good


def filled(arguments, known):
    return {
        name: [known.get(each, each) for each in value]
        if isinstance(value, list)
        else known.get(value, value)
        for name, value in arguments.items()
    }


def call(function, arguments):
    return function(*arguments.get("*", ()), **{k: v for k, v in arguments.items() if k != "*"})


def faults(new_ports, method):
    """Each bad argument that ends in an exception other than UpheldError."""
    function, good = scene(new_ports(), method)
    for name in good:
        for bad in spoiled(good[name]):
            try:
                with suppress(upheld.UpheldError):
                    call(function, good | {name: bad})
                    if method.startswith(("maip.", "human")):  # the next call would end early
                        function, _ = scene(new_ports(), method)
            except Exception as error:
                yield f"{name}={bad!a:.70}: {error!a:.70}"
    if method != "recover":  # only the gate can name discarded work
        call(*scene(new_ports(), method))  # the good arguments must really be good


@pytest.mark.slow
@pytest.mark.parametrize("method", CALLS)
def test_each_argument_in_turn_on_real_adapters(method, tmp_path_factory, monkeypatch):
    def new_ports():
        monkeypatch.setenv("UPHELD_HOME", str(tmp_path_factory.mktemp("keys")))
        folder = str(repository(tmp_path_factory.mktemp("repo"), FILES))
        ports = real_ports(folder)
        if method == "sync":
            git(folder, "remote", "add", "origin", folder)
        # A human's real key takes long to unlock, on purpose.
        return ports | {"signer": FakeSigner()} if method in STAGES else ports

    assert list(faults(new_ports, method)) == []


def test_a_verdict_that_is_none_is_refused_with_the_one_that_was_meant():
    outcome, good = scene(World(FILES).ports, "maip.outcome")
    with pytest.raises(upheld.UpheldError, match=r"'pass' is no verdict\. Did you mean `PASS`"):
        outcome(**good | {"verdict": "pass"})


@pytest.mark.parametrize("argument", ["path", "ledger"])
@pytest.mark.parametrize("name", ["a\0b", "a\ud800"], ids=ascii)
def test_what_cannot_be_a_path_is_refused(argument, name):
    with pytest.raises(upheld.UpheldError, match="cannot be a path"):
        upheld.open(**{argument: name})


def test_every_method_that_takes_a_value_is_tried():
    engine = upheld.Engine(**World(FILES).ports)
    owners = {"": engine} | {f"{p}.": getattr(engine, p) for p in ("handoff", "maip", "ranking")}
    taking = {
        prefix + name
        for prefix, owner in owners.items()
        for name, method in inspect.getmembers(owner, inspect.ismethod)
        if not name.startswith("_") and inspect.signature(method).parameters
    }
    assert taking - {"review_async"} == CALLS.keys()
