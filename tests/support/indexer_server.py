"""A MetaID indexer on the loopback interface, with the habits that its source shows."""

import base64
import hashlib
import json
import os
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock
from urllib.parse import parse_qsl, unquote, urlsplit

from upheld.ports import ReportedPin

PATH = "/protocols/statehandoff"
CREATOR = "idq1w508d6qejxtdg4y5r3zarvary0c5xw7ky30xwh"
SUMMARY_BYTES = 4096
LIST = "/api/pin/path/list"


def id_of(name):
    return hashlib.sha256(str(name).encode()).hexdigest() + "i0"


def reported(name, **fields):
    usual = ReportedPin(id_of(name), CREATOR, PATH, json.dumps({"name": name}), height=100)
    return usual._replace(**fields)


def record_of(seen, body=None):
    if body is None:
        body = seen.payload if isinstance(seen.payload, str) else json.dumps(seen.payload)
        body = body.encode()
    held = body if seen.readable else b""
    return {
        "id": seen.pin_id,
        "creator": "15Lofqw6Kpa6P8WnTYXKvmPyw3UZvvQWrB" if seen.readable else "",
        "globalMetaId": seen.creator if seen.readable else "",
        "path": seen.path,
        "operation": "create",
        "status": -1 if seen.revoked else int(seen.modified),
        "genesisHeight": (seen.height or 100) if seen.confirmed else -1,
        "contentLength": len(body),
        "contentBody": base64.b64encode(held).decode() or None,
        "contentSummary": held.decode(errors="replace"),
        "modify_history": [seen.pin_id, id_of("the change")] if seen.modified else None,
    }


def reply(body, status=200, **headers):
    """Something to answer with: a function of the request's handler."""
    data = body if isinstance(body, bytes) else json.dumps(body).encode()

    def send(handler):
        handler.send_response(status)
        for name, value in {"Content-Length": len(data), **headers}.items():
            handler.send_header(name, value)
        handler.end_headers()
        handler.wfile.write(data)

    return send


def success(data):
    return reply({"code": 1, "message": "ok", "data": data})


def failure(code, message, status=200):
    return reply({"code": code, "message": message, "data": None}, status)


def page(records, next_cursor=""):
    rows = [
        record | {"contentBody": None, "contentSummary": _cut(record["contentSummary"])}
        for record in records
    ]
    return success({"list": rows or None, "total": 0, "nextCursor": next_cursor})


def _cut(summary):
    return summary.encode()[:SUMMARY_BYTES].decode(errors="replace")


class IndexerServer(ThreadingHTTPServer):
    """`script[route]` lists replies to give before the usual one. `asked` lists the requests."""

    request_queue_size = 32

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/api"
        self.records = {}
        self.script = {}
        self.asked = []
        self.longest_page = 100
        self.closing = threading.Event()

    def publish(self, seen, body=None, **fields):
        self.records[seen.pin_id] = record_of(seen, body) | fields
        return self.records[seen.pin_id]

    def answer(self, route, query):
        self.asked.append((route, query))
        if self.script.get(route):
            return self.script[route].pop(0)
        if route == LIST:
            return self._list(query)
        if route.startswith("/api/pin/"):
            record = self.records.get(route.removeprefix("/api/pin/"))
            return success(record) if record else failure(100, "no pin found", 404)
        if route.startswith("/pin/"):
            return reply(b"<!doctype html><title>Pin</title>")
        return reply(b"404 page not found", 404)

    def _list(self, query):
        if not {"path", "size"} <= query.keys():
            return failure(404, "request parameter error")
        size = int(query["size"]) if 1 <= int(query["size"]) <= 100 else 20
        rows = [row for row in reversed(self.records.values()) if row["path"] == query["path"]]
        rows.sort(key=lambda row: row["genesisHeight"] > 0)
        cursors = [f"{row['path']}&{row['genesisHeight']}&{row['id']}" for row in rows]
        cursor = query.get("cursor", "0")
        if cursor not in ("0", *cursors):
            return failure(100, "bad cursor")
        start = 0 if cursor == "0" else cursors.index(cursor) + 1
        shown = rows[start : start + min(size, self.longest_page)]
        return page(shown, cursors[start + len(shown) - 1] if shown else "")


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        target = urlsplit(self.path)
        self.server.answer(unquote(target.path), dict(parse_qsl(target.query)))(self)

    def log_message(self, *_):
        """Say nothing: `asked` is the log."""


@contextmanager
def serving(reported_pins=()):
    with IndexerServer() as server, mock.patch.dict(os.environ, no_proxy="*"):
        for seen in reported_pins:
            server.publish(seen)
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
