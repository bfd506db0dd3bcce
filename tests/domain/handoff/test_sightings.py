import json

import pytest
from attrs import evolve

from tests.domain.handoff.sets import AWKWARD, nested
from tests.pinning import OURS
from upheld.domain.errors import InputError
from upheld.domain.handoff.digests import content_hash
from upheld.domain.handoff.sightings import Sighting, hash_of, sighting_of, sightings_in

PAYLOAD = {"text": "one\u2028line"}
ENTRY = {"pinId": "a", "creator": "idq1a", "confirmed": True, "path": "/p", "payload": PAYLOAD}
LINE = json.dumps(ENTRY, ensure_ascii=False)


@pytest.mark.parametrize(
    "text",
    [
        f"{LINE}\n{LINE}",
        f"{LINE}\r{LINE}",
        f"\r\n{LINE}\r\n \r\n{LINE}\r\n\r\n",
        "\r\n" + json.dumps([ENTRY, ENTRY], indent=2).replace("\n", "\r\n"),
    ],
    ids=["lines", "cr", "crlf-and-blanks", "array"],
)
def test_a_file_reads_alike_however_it_was_saved(text):
    assert sightings_in(text) == [Sighting("a", "idq1a", "/p", PAYLOAD)] * 2


def test_what_an_entry_leaves_out_is_not_assumed():
    expected = Sighting("a", "", "", None, confirmed=False, readable=False)
    assert sightings_in('{"pinId": "a", "height": -1}') == [expected]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{LINE}\n\n{{oops", "line 3, column 2"),
        (f"[\n{LINE},\n]", f"line 2, column {len(LINE) + 1}: remove the comma"),
        (f"```json\n{LINE}\n```", "remove the Markdown fence"),
        (f"// pins\n{LINE}", "remove the comment"),
        (f"[{LINE}, 7]", "Entry 2 .* not a pin"),
        ("\n{}", "Line 2 .* not a pin"),
        ('{"pinId": "a", "confirmed": "false"}', "`confirmed` must be true or false"),
        ('{"pinId": "a", "height": "7"}', "`height` must be an integer"),
        ("[NaN]", "NaN is not a JSON number"),
        pytest.param("[" * 100_000, "levels deep", id="deep"),
    ],
)
def test_a_bad_file_is_refused_with_the_place(text, message):
    with pytest.raises(InputError, match=message):
        sightings_in(text)


def test_a_signed_pin_is_confirmed_only_while_intact():
    (pin,) = OURS.chain(1, text="x")
    expected = Sighting(pin.id, pin.creator, "/note", {"text": "x"}, writer="w", seq=1)
    assert sighting_of(pin) == expected
    for name in ("id", "path", "payload", "key", "writer", "seq", "sig"):
        for value in (*AWKWARD, nested(5000)):
            assert not sighting_of(evolve(pin, **{name: value})).confirmed


def test_a_payload_hashes_alike_as_value_and_as_text():
    sighting = Sighting("a", "", "", PAYLOAD)
    as_text = sighting._replace(payload=json.dumps(PAYLOAD))
    assert hash_of(sighting) == hash_of(as_text) == content_hash(PAYLOAD)
    assert hash_of(sighting._replace(readable=False)) is None
    assert hash_of(sighting._replace(payload="{")) is None
