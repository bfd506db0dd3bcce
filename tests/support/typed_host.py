"""What a host may write. `.ci/check-install` holds it to `mypy --strict` on the installed wheel."""

from typing import assert_type

import upheld
from upheld.adapters import KeyFolder, SystemClock
from upheld.events import Answer, Event
from upheld.fakes import FakeLedger, World
from upheld.results import Handoff, Review


async def use(event: Event, offer: str) -> None:
    upheld.Engine(**World().ports | {"clock": SystemClock()})
    upheld.Engine(**upheld.real_ports() | {"ledger": FakeLedger()})
    engine = upheld.open(".", signer=KeyFolder("keys"), ledger=FakeLedger(), tracer=None)
    assert_type(await engine.gate.handle_async(event), Answer)
    assert_type(await engine.review_async("Is it right?", rounds=1), Review)
    assert_type(engine.handoff.state(offer), Handoff)
    assert_type(upheld.reply_to({}, engine=engine), upheld.Reply | None)
    upheld.open(clock="noon")  # type: ignore[arg-type]
