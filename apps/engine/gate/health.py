"""Whether the gate is at work, for `doctor`: the hooks fire, and it is not paused."""

from collections.abc import Iterator

from upheld.domain.canonical import timestamp
from upheld.domain.contracts.model import Contract
from upheld.domain.private_state import HEARTBEAT
from upheld.engine.context import Context
from upheld.engine.doctor import Diagnosis, can_start
from upheld.engine.pause import is_paused

NEVER_FIRED = Diagnosis.note(
    "hooks fire",
    "No hook has fired yet. Start an agent's session here, then run `upheld doctor` again.",
)


def note_hooks_fire(context: Context, contract: Contract) -> None:
    """Also notes which checks can start, since the hooks' PATH need not be the person's."""
    found = (can_start(context, check) for check in contract.required)
    checks = [(each.name, each.ok, each.message) for each in found]
    context.private(HEARTBEAT).put({"time": timestamp(context.clock.now()), "checks": checks})


def diagnose_gate(context: Context) -> Iterator[Diagnosis]:
    if last := context.private(HEARTBEAT).get():
        yield Diagnosis(NEVER_FIRED.name, True, f"A session last started at {last['time']}.")
        for name, ok, message in last["checks"]:
            yield Diagnosis(f"{name}, from hooks", ok, message)
    if is_paused(context):
        yield Diagnosis("gate", False, "It is paused. Run `upheld resume`.")
