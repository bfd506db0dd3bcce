from functools import partial
from hashlib import sha256

import pytest
from attrs import evolve

from upheld.domain.ledger.pins import Head, Tip, seal
from upheld.fakes.signer import FakeSigner

SIGNER = FakeSigner(names=("default", "other"))


def sealed(tip):
    return seal(
        "/note",
        {"text": "é"},
        key=SIGNER.public_key("default"),
        time="2026-01-01T00:00:00.000Z",
        tip=tip,
        new_writer=lambda: "fresh",
        sign=partial(SIGNER.sign, "default"),
    )


PIN = sealed(Tip(None, 0))


def test_a_first_pin_starts_a_writer():
    assert (PIN.writer, PIN.seq, PIN.prev, PIN.order) == ("fresh", 1, None, 1)
    assert PIN.is_intact()


def test_a_later_pin_follows_its_head_and_outranks_the_ledger():
    pin = sealed(Tip(Head(writer="old", seq=4, id=PIN.id, key=PIN.key), 9))
    assert (pin.writer, pin.seq, pin.prev, pin.order) == ("old", 5, PIN.id, 10)
    assert pin.is_intact()


@pytest.mark.parametrize(
    "change",
    [
        {"v": 2},
        {"path": "/other"},
        {"payload": {"text": "e"}},
        {"key": SIGNER.public_key("other")},
        {"writer": "other"},
        {"seq": 2},
        {"prev": PIN.id},
        {"order": 2},
        {"time": "2027-01-01T00:00:00.000Z"},
    ],
    ids=lambda change: next(iter(change)),
)
def test_an_altered_field_shows_even_under_a_recomputed_id(change):
    altered = evolve(PIN, **change)
    assert not altered.is_intact()
    assert not evolve(altered, id=sha256(altered.signed_bytes()).hexdigest() + "i0").is_intact()


@pytest.mark.parametrize(
    "change",
    [
        {"id": "0" * 64 + "i0"},
        {"sig": ""},
        {"sig": None},
        {"sig": "not hex"},
        {"key": "00"},
        {"payload": float("nan")},
        {"payload": 2**53},
        {"payload": "\ud800"},
        {"payload": {"\ud800": 1}},
    ],
    ids=ascii,
)
def test_a_malformed_pin_is_not_intact_and_raises_nothing(change):
    assert not evolve(PIN, **change).is_intact()
