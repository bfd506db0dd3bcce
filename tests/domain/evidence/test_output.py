import tracemalloc
from hashlib import sha256
from random import Random

import pytest

from upheld.domain.evidence.output import (
    LOG_BYTES,
    TAIL_CHARS,
    TAIL_LINES,
)
from upheld.domain.masking.shapes import redact
from upheld.domain.tools import output_reader, read_output

SUMMARY = b"\n2 passed in 0.10s\n"


def test_the_digest_is_of_the_raw_bytes():
    data = b"\xff\x00\x1b[31mpassword=abc123\r\n"
    output = read_output(data)
    assert (output.digest, output.size) == (sha256(data).hexdigest(), len(data))


@pytest.mark.parametrize(
    ("data", "tail"),
    [
        (b"", ""),
        (b"\x1b[1;31mred\x1b[0m\x07\x00\r\nnext\r\n", "red\nnext"),
        (b"10%\r50%\r100%\ndone", "100%\ndone"),
        (b"\x1b]8;;file:///a\x1b\\link\x1b]8;;\x1b\\", "link"),
        ("通过 ✔".encode() + b"\xff", "通过 ✔\ufffd"),
        (b"pass\x1b[1mword=\x1b[0mabc123", "password=[secret]"),
    ],
)
def test_the_tail_is_what_a_person_would_see(data, tail):
    assert read_output(data).masked(redact).tail == tail


def test_the_tail_and_the_log_are_the_end():
    output = read_output(b"".join(b"line %d\n" % n for n in range(50_000))).masked(redact)
    assert output.tail.splitlines() == [f"line {n}" for n in range(50_000 - TAIL_LINES, 50_000)]
    assert len(output.log) == LOG_BYTES
    assert len(read_output(b"x" * 9000).tail) == TAIL_CHARS


@pytest.mark.parametrize("cut", [TAIL_CHARS, LOG_BYTES])
def test_no_cut_leaves_half_a_secret(cut):
    output = read_output(b"." * 100_000 + b" ghp_" + b"Z" * 36 + b" " + b"." * (cut - 20))
    output = output.masked(redact)
    assert "Z" not in output.tail + output.log


@pytest.mark.parametrize("size", [7, 4096, 65_537, 300_000])
def test_chunking_changes_nothing(size):
    data = Random(1).randbytes(200_000) + SUMMARY + "é".encode() * 200_000 + SUMMARY
    reader = output_reader()
    for start in range(0, len(data), size):
        reader.feed(data[start : start + size])
    output = reader.finish()
    assert output == read_output(data)
    assert output.counts.passed == 4


@pytest.mark.parametrize("unit", [b"y\n", b"x", bytes(range(256))], ids=["lines", "line", "binary"])
def test_memory_stays_flat(unit):
    reader, chunk = output_reader(), unit * (65_536 // len(unit))
    reader.feed(SUMMARY)
    tracemalloc.start()
    for _ in range(400):
        reader.feed(chunk)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 3_000_000
    assert reader.finish().counts.passed == 2
