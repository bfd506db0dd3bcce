import asyncio
import gzip
import json
import threading

import pytest

from tests.support.indexer_server import (
    LIST,
    PATH,
    failure,
    id_of,
    page,
    record_of,
    reply,
    reported,
    serving,
    success,
)
from upheld.adapters.indexer import Limits, MetaIdIndexer
from upheld.domain.errors import IndexerError, InputError
from upheld.domain.handoff.reported_pins import hash_of

PIN = reported("a")
RECORD = record_of(PIN)
ROUTE = f"/api/pin/{PIN.pin_id}"
WAITING = PIN._replace(confirmed=False, height=None)


@pytest.fixture
def server():
    with serving([PIN]) as running:
        yield running


def reader(server, **limits):
    return MetaIdIndexer(server.url, Limits(first_pause_seconds=0, **limits))


def cursors_sent(server):
    return [query["cursor"] for route, query in server.asked if route == LIST]


def hang_up(handler):
    handler.close_connection = True


def break_off(handler):
    handler.wfile.write(b'HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{"code": 1}')
    handler.close_connection = True


def drip(start, drop):
    def send(handler):
        handler.wfile.write(start)
        while not handler.server.closing.wait(0.01):
            handler.wfile.write(drop)

    return send


@pytest.mark.parametrize(("pins", "longest_page", "pages"), [(101, 100, 3), (7, 2, 5)])
def test_a_list_is_read_to_its_empty_cursor(pins, longest_page, pages):
    published = [reported(number) for number in range(pins)]
    with serving(published) as server:
        server.longest_page = longest_page
        assert sorted(reader(server).pins_at(PATH)) == sorted(published)
        assert len(cursors_sent(server)) == pages


def test_a_cursor_comes_back_as_it_was_given_even_after_an_empty_page(server):
    cursor = "a&size=1#b+c %2F/../交"
    server.script[LIST] = [page([], cursor), page([RECORD])]
    assert reader(server).pins_at(PATH) == [PIN]
    assert cursors_sent(server) == ["0", cursor]


def test_a_pin_mined_during_the_walk_is_fetched_once(server):
    server.script[LIST] = [page([record_of(WAITING)], "next"), page([RECORD])]
    assert reader(server).pins_at(PATH) == [PIN]
    assert [route for route, _ in server.asked].count(ROUTE) == 1


@pytest.mark.parametrize(
    ("later_pages", "cause"),
    [
        ([page([], "b"), page([], "a")], "loop"),
        ([page([], "b"), page([], "c"), page([], "d")], "within 4 pages"),
        ([failure(100, "storage")] * 3, "storage"),
        ([failure(100, "gone", 404)], "gone"),
        ([success({"list": None})], "nextCursor"),
        ([success({"nextCursor": ""})], "`list`"),
        ([success({"list": [None], "nextCursor": ""})], "`id`"),
        ([page([RECORD | {"id": "../../admin"}])], "as a pin's id"),
        ([page([], "\ud800")], "cannot go in a URL"),
        ([page([], "c" * 100_000)], "cannot go in a URL"),
    ],
)
def test_a_list_that_does_not_end_properly_is_no_list(server, later_pages, cause):
    server.script[LIST] = [page([RECORD], "a"), *later_pages]
    with pytest.raises(IndexerError, match=cause):
        reader(server, pages=4).pins_at(PATH)


def test_a_cut_summary_is_never_the_body(server):
    # The summary alone would parse, and give another hash.
    long = PIN._replace(payload="1" + " " * 5000 + "2")
    server.publish(long)
    assert reader(server).pins_at(PATH) == [long]


def test_bodies_are_fetched_a_few_at_a_time():
    published = [reported(number) for number in range(6)]
    together = threading.Barrier(3, timeout=10)
    connections = set()

    def once_three_wait(seen):
        def send(handler):
            connections.add(handler.client_address)
            together.wait()
            success(record_of(seen))(handler)

        return send

    with serving(published) as server:
        server.script = {f"/api/pin/{seen.pin_id}": [once_three_wait(seen)] for seen in published}
        assert sorted(reader(server, connections=3).pins_at(PATH)) == sorted(published)
    assert len(connections) == 3


@pytest.mark.parametrize(
    "fields",
    [
        {"contentLength": 1},
        {"contentLength": 999},
        {"contentBody": ""},
        {"contentBody": "not base64"},
        {"contentBody": "交"},
        {"contentBody": None, "status": 1},
    ],
)
def test_a_body_that_is_not_whole_is_unreadable(server, fields):
    server.publish(PIN, **fields)
    seen = reader(server).pin(PIN.pin_id)
    assert (seen.readable, seen.payload) == (False, None)
    assert reader(server).pins_at(PATH) == [seen]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"status": 1, "contentLength": 1}, {"modified": True}),
        ({"status": -2}, {}),
        ({"status": -2, "modify_history": [PIN.pin_id]}, {"modified": True}),
        ({"modify_history": []}, {}),
        ({"genesisHeight": 0}, {"confirmed": False, "height": None}),
        ({"globalMetaId": "", "creator": PIN.creator}, {"creator": ""}),
    ],
)
def test_a_record_is_read_by_its_fields(server, fields, expected):
    server.publish(PIN, **fields)
    assert reader(server).pins_at(PATH) == [PIN._replace(**expected)]


def test_a_body_that_is_no_text_has_no_hash_and_spoils_no_list(server):
    server.publish(PIN, body=b'{"a": "\xff"}')
    [seen] = reader(server).pins_at(PATH)
    assert seen.readable
    assert hash_of(seen) is None


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (success(record_of(reported("b"))), f"it sent {id_of('b')}"),
        (success(record_of(WAITING)), "both confirmed and unconfirmed"),
        (reply(b"", 403), "HTTP 403"),
    ],
)
def test_a_listed_pin_that_cannot_be_had_makes_the_read_partial(server, answer, cause):
    server.publish(reported("b"))
    server.script[ROUTE] = [answer]
    with pytest.raises(IndexerError, match=cause):
        reader(server).pins_at(PATH)


def test_a_listed_pin_that_is_not_found_is_unreadable(server):
    server.publish(PIN)
    server.script[ROUTE] = [failure(100, "no pin found", 404)]
    assert [each.readable for each in reader(server).pins_at(PATH)] == [False]


def test_an_unconfirmed_pin_may_expire_during_the_read(server):
    server.publish(WAITING)
    server.script[ROUTE] = [failure(100, "no pin found", 404)]
    assert reader(server).pins_at(PATH) == [WAITING._replace(payload=None, readable=False)]


def test_a_pin_asked_for_by_an_alias_keeps_its_own_id(server):
    server.records[id_of("alias")] = RECORD
    assert reader(server).pin(id_of("alias")) == PIN


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (failure(404, "parameter error"), "error 404, 'parameter error'"),
        (failure(0, "\x1b[2J\n" + "long" * 999), r"error 0, '\\x1b\[2J\\n(long){48}lon'\.$"),
        (reply({"code": True, "data": RECORD}), "not an indexer's JSON"),
        (reply({"code": 1, "data": RECORD}, 404), "error 1"),
        (reply(b"<html>Sign in</html>"), "not an indexer's JSON"),
        (reply(b"<html>Not found</html>", 404), "not an indexer's JSON"),
        (reply(b"[" * 9000), "not an indexer's JSON"),
        (reply([]), "not an indexer's JSON"),
        (
            reply(
                gzip.compress(json.dumps({"code": 1, "data": RECORD}).encode()),
                **{"Content-Encoding": "gzip"},
            ),
            "not an indexer's JSON",
        ),
        (reply(b"", 401), "HTTP 401"),
        (reply(b"", 302, Location="/api/elsewhere"), "redirects to '/api/elsewhere'"),
        (reply(b" " * 10_001), "over 10,000 bytes"),
        (drip(b"HTTP/1.1 200 OK\r\n\r\n", b" " * 4000), "over 10,000 bytes"),
        (success(None), "`id`"),
        (success(RECORD | {"genesisHeight": "100"}), "`genesisHeight`"),
        (success(RECORD | {"status": True}), "`status`"),
        (success(RECORD | {"contentBody": {}}), "`contentBody`"),
    ],
)
def test_a_wrong_reply_is_refused_without_another_request(server, answer, cause):
    server.script[ROUTE] = [answer]
    with pytest.raises(IndexerError, match=cause):
        reader(server, reply_bytes=10_000).pin(PIN.pin_id)
    assert len(server.asked) == 1


@pytest.mark.parametrize(
    "answer", [reply(b"", 503), reply(b"", 429), failure(100, "storage"), hang_up, break_off]
)
def test_a_passing_failure_gets_three_attempts(server, answer):
    server.script[ROUTE] = [answer] * 2
    assert reader(server).pin(PIN.pin_id) == PIN
    server.script[ROUTE] = [answer] * 3
    with pytest.raises(IndexerError, match="after 3 attempts"):
        reader(server).pin(PIN.pin_id)
    assert len(server.asked) == 6


@pytest.mark.parametrize(
    "answer",
    [drip(b"", b""), drip(b"HTTP/1.1 200 OK\r\nX: ", b"x"), drip(b"HTTP/1.1 200 OK\r\n\r\n", b" ")],
    ids=["silence", "headers", "body"],
)
def test_a_slow_reply_meets_its_deadline(server, answer):
    server.script[ROUTE] = [answer] * 2
    with pytest.raises(IndexerError, match=r"no whole reply in 0\.05 s, after 2 attempts"):
        reader(server, reply_seconds=0.05, attempts=2).pin(PIN.pin_id)


def test_a_whole_read_is_bounded_too(server):
    with pytest.raises(IndexerError, match="come to over 800 bytes"):
        reader(server, read_bytes=800).pins_at(PATH)
    server.script[ROUTE] = [drip(b"", b"")]
    with pytest.raises(IndexerError, match=r"took over 0\.1 s"):
        reader(server, read_seconds=0.1).pins_at(PATH)


def test_a_failed_connection_names_the_indexer_but_not_its_password(server):
    server.script[ROUTE] = [hang_up]
    indexer = MetaIdIndexer(server.url.replace("//", "//me:secret@"), Limits(attempts=1))
    with pytest.raises(IndexerError, match=f"at {server.url}: the connection failed") as caught:
        indexer.pin(PIN.pin_id)
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(
    "text", ["", "..", "path/list", "7", f"{PIN.pin_id}?meta=1", f"{PIN.pin_id}/../x", "\ud800"]
)
def test_what_is_no_id_is_never_sent(server, text):
    assert reader(server).pin(text) is None
    assert server.asked == []


def test_a_url_may_be_typed_loosely(server):
    assert MetaIdIndexer(f" {server.url.replace('http', 'HTTP')}/\n").pin(PIN.pin_id) == PIN


def test_a_missing_prefix_is_pointed_out(server):
    with pytest.raises(IndexerError, match="ends in /api"):
        MetaIdIndexer(server.url.removesuffix("/api")).pin(PIN.pin_id)


@pytest.mark.parametrize(
    "url",
    [
        "",
        "indexer.example",
        "ftp://indexer.example",
        "file:///pins.json",
        "https://",
        "https://indexer.example:port",
        "https://indexer.example:99999",
        "https://indexer.example/api?key=1",
        "https://indexer.example/#pins",
        "https://xn--/",
    ],
)
def test_a_url_that_is_no_http_base_is_refused(url):
    with pytest.raises(InputError, match="indexer's URL"):
        MetaIdIndexer(url)


def test_a_caller_may_be_running_an_event_loop(server):
    async def embedded():
        return reader(server).pins_at(PATH)

    assert asyncio.run(embedded()) == [PIN]
