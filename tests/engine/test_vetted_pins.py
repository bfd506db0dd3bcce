from attrs import evolve

from tests.engine.project import Project
from upheld.domain.ledger.pins import Pin
from upheld.engine import vetted_pins
from upheld.engine.context import Context


def test_a_signature_is_checked_once_and_a_later_alteration_is_still_seen(monkeypatch):
    monkeypatch.setattr(vetted_pins, "_WORTH_KEEPING", 1)
    context = Context(**Project().ports)
    one, two = (context.record("/note", {"text": text}) for text in "12")
    assert vetted_pins.intact_among(context, "/note", [one, two]) == [one, two]

    checked, is_intact = [], Pin.is_intact
    monkeypatch.setattr(Pin, "is_intact", lambda pin: checked.append(pin) or is_intact(pin))
    altered = evolve(two, payload={"text": "other"})
    assert vetted_pins.intact_among(context, "/note", [one, altered]) == [one]
    assert checked == [altered]
