"""Proof that the hooks fire, and what they find: their PATH need not be the person's."""

import json
from collections.abc import Iterator

from attrs import astuple

from upheld.domain.canonical import timestamp
from upheld.engine.context import Context
from upheld.engine.doctor import Finding, can_start
from upheld.engine.gate import switch
from upheld.engine.gate.session import Place

_HEARTBEAT = "gate/heartbeat/1"

NEVER_FIRED = Finding(
    "hooks fire",
    False,
    "No hook has fired yet. Start a Claude Code session here, then run `upheld doctor` again.",
)


def beat(place: Place) -> None:
    context = place.context
    checks = [astuple(can_start(context, check)) for check in place.contract.checks]
    stored = json.dumps({"time": timestamp(context.clock.now()), "checks": checks})
    context.ledger.revise(_HEARTBEAT, lambda _: stored.encode())


def findings(context: Context) -> Iterator[Finding]:
    if stored := context.ledger.recall(_HEARTBEAT):
        last = json.loads(stored)
        yield Finding(NEVER_FIRED.name, True, f"A session last started at {last['time']}.")
        for name, ok, message in last["checks"]:
            yield Finding(f"{name}, from hooks", ok, message)
    if switch.is_paused(context):
        yield Finding("gate", False, "It is paused. Run `upheld resume`.")
