"""Whether the gate is at work, for `doctor`: the hooks fire, and it is not paused."""

from collections.abc import Iterator

from attrs import astuple

from upheld.domain.canonical import timestamp
from upheld.domain.contracts.model import Contract
from upheld.domain.private_state import HEARTBEAT
from upheld.engine.context import Context
from upheld.engine.doctor import Finding, Note, can_start
from upheld.engine.pause import is_paused

NEVER_FIRED = Note.of(
    "hooks fire",
    "No hook has fired yet. Start an agent's session here, then run `upheld doctor` again.",
)


def note_hooks_fire(context: Context, contract: Contract) -> None:
    """Also notes which checks can start, since the hooks' PATH need not be the person's."""
    checks = [astuple(can_start(context, check)) for check in contract.required]
    context.private(HEARTBEAT).put({"time": timestamp(context.clock.now()), "checks": checks})


def gate_findings(context: Context) -> Iterator[Finding]:
    if last := context.private(HEARTBEAT).get():
        yield Finding(NEVER_FIRED.name, True, f"A session last started at {last['time']}.")
        for name, ok, message in last["checks"]:
            yield Finding(f"{name}, from hooks", ok, message)
    if is_paused(context):
        yield Finding("gate", False, "It is paused. Run `upheld resume`.")
