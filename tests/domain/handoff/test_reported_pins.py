import json

import pytest
from attrs import evolve

from tests.domain.handoff.sets import AWKWARD, nested
from tests.support.pinning import OURS
from upheld.domain.errors import InputError
from upheld.domain.handoff.digests import content_hash
from upheld.domain.handoff.reported_pins import ReportedPin, as_reported, hash_of, reported_in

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
    assert reported_in(text) == [ReportedPin("a", "idq1a", "/p", PAYLOAD)] * 2


def test_what_an_entry_leaves_out_is_not_assumed():
    expected = ReportedPin("a", "", "", None, confirmed=False, readable=False)
    assert reported_in('{"pinId": "a", "height": -1}') == [expected]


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
        reported_in(text)


def test_a_signed_pin_is_confirmed_only_while_intact():
    (pin,) = OURS.chain(1, text="x")
    expected = ReportedPin(pin.id, pin.creator, "/note", {"text": "x"}, writer="w", seq=1)
    assert as_reported(pin) == expected
    for name in ("id", "path", "payload", "key", "writer", "seq", "sig"):
        for value in (*AWKWARD, nested(5000)):
            assert not as_reported(evolve(pin, **{name: value})).confirmed


def test_a_payload_hashes_alike_as_value_and_as_text():
    reported = ReportedPin("a", "", "", PAYLOAD)
    as_text = reported._replace(payload=json.dumps(PAYLOAD))
    assert hash_of(reported) == hash_of(as_text) == content_hash(PAYLOAD)
    assert hash_of(reported._replace(readable=False)) is None
    assert hash_of(reported._replace(payload="{")) is None
