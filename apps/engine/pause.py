"""`pause` and `resume`: the person's switch for the gate, in every work tree of a clone."""

from upheld.engine.context import Context

_PAUSED = "gate/paused"


def is_paused(context: Context) -> bool:
    return context.ledger.recall(_PAUSED) is not None


def set_paused(context: Context, paused: bool) -> None:
    context.ledger.revise(_PAUSED, lambda _: b"1" if paused else None)
    if context.taps:
        context.taps.pause(paused)
