"""`pause` and `resume`: the person's switch for the gate, in every work tree of a clone."""

from upheld.domain.private_state import PAUSED
from upheld.engine.context import Context


def is_paused(context: Context) -> bool:
    return bool(context.private(PAUSED).get())


def set_paused(context: Context, paused: bool) -> None:
    context.private(PAUSED).put(paused or None)
    if context.taps:
        context.taps.pause(paused)
