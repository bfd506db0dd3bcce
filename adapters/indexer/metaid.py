"""The two reads of the port: one pin, and every pin at a path with its body."""

import base64
import re
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple, TypeVar

import anyio
import httpx
from anyio.from_thread import start_blocking_portal

from upheld.adapters.indexer.replies import Conversation, Limits, NotFoundError, quoted
from upheld.domain.errors import IndexerError, InputError
from upheld.domain.handoff.fields import normal_id
from upheld.domain.handoff.reported_pins import ReportedPin
from upheld.domain.wording import counted, duration

_PAGE_SIZE = 100  # Some versions silently turn anything larger into 20.
_PORTS = range(2**16)
_PIN_ID = re.compile(r"[0-9a-f]{64}i[0-9]{1,10}")
_MODIFIED = 1
_REVOKED = -1

T = TypeVar("T")


class MetaIdIndexer:
    """`base_url` includes any prefix, such as `/api`. Safe to share between threads."""

    def __init__(self, base_url: str, limits: Limits | None = None) -> None:
        self._url = _checked_url(base_url)
        self._limits = limits or Limits()
        self._tls = httpx.create_ssl_context()

    def pin(self, pin_id: str) -> ReportedPin | None:
        pin_id = normal_id(pin_id)
        # Ids come from other people's pins: nothing but an id may become part of a URL.
        if not _PIN_ID.fullmatch(pin_id):
            return None
        return self._read(lambda conversation: _pin(conversation, pin_id))

    def pins_at(self, path: str) -> list[ReportedPin]:
        async def read(conversation: Conversation) -> list[ReportedPin]:
            listed = await _walk(conversation, path, self._limits.pages)
            return await _with_bodies(conversation, listed, self._limits.connections)

        return self._read(read)

    def _read(self, read: Callable[[Conversation], Awaitable[T]]) -> T:
        """Async inside, where a deadline can cancel; in a thread, as the caller may run a loop."""

        async def converse() -> T:
            with anyio.move_on_after(self._limits.read_seconds):
                async with self._client() as client:
                    return await read(Conversation(client, self._limits))
            raise IndexerError(f"it took over {duration(self._limits.read_seconds)}")

        try:
            with start_blocking_portal() as portal:
                return portal.call(converse)
        except IndexerError as error:
            place = self._url.copy_with(userinfo=b"")
            raise IndexerError(f"Cannot read the indexer at {place}: {error}.") from error

    def _client(self) -> httpx.AsyncClient:
        try:
            return httpx.AsyncClient(base_url=self._url, verify=self._tls, follow_redirects=False)
        except (ImportError, ValueError, httpx.InvalidURL) as error:
            raise IndexerError(
                "HTTP_PROXY, HTTPS_PROXY, ALL_PROXY or NO_PROXY is set to something unusable"
            ) from error


def _checked_url(text: str) -> httpx.URL:
    advice = "Give the base of the indexer's API, such as https://indexer.example/api."
    try:
        url = httpx.URL(text.strip())
        has_place = bool(url.host) and (url.port or 0) in _PORTS
    except (httpx.InvalidURL, UnicodeError) as error:
        raise InputError(f"The indexer's URL is malformed. {advice}") from error
    if url.scheme not in ("http", "https") or not has_place:
        raise InputError(f"The indexer's URL needs http:// or https:// and a valid host. {advice}")
    if "?" in text or "#" in text:
        raise InputError(f"The indexer's URL cannot have a query or a fragment. {advice}")
    return url


async def _pin(conversation: Conversation, pin_id: str) -> ReportedPin | None:
    try:
        return _reported_in(await conversation.ask(f"pin/{pin_id}"))
    except NotFoundError:
        return None


async def _walk(conversation: Conversation, path: str, most_pages: int) -> list[ReportedPin]:
    """Only an empty cursor ends a list. Neither a short page nor `total` shows that it is whole."""
    listed: dict[str, ReportedPin] = {}
    cursor = "0"
    followed = set()
    for _ in range(most_pages):
        followed.add(cursor)
        query = {"path": path, "size": str(_PAGE_SIZE), "cursor": cursor}
        page = _page_in(await conversation.ask("pin/path/list", query))
        for row in page.listed:
            # A pin that is mined during the walk appears twice.
            if row.confirmed or row.pin_id not in listed:
                listed[row.pin_id] = row
        cursor = page.next_cursor
        if not cursor:
            return list(listed.values())
        if cursor in followed:
            raise IndexerError(f"its pages of {path} go round in a loop")
    raise IndexerError(f"{path} does not end within {counted(most_pages, 'page')}")


async def _with_bodies(
    conversation: Conversation, listed: list[ReportedPin], connections: int
) -> list[ReportedPin]:
    waiting = iter(listed)
    fetched: dict[str, ReportedPin] = {}

    async def fetch_waiting() -> None:
        for row in waiting:
            fetched[row.pin_id] = await _with_body(conversation, row)

    try:
        async with anyio.create_task_group() as workers:
            for _ in range(connections):
                workers.start_soon(fetch_waiting)
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
    return [fetched[row.pin_id] for row in listed]


async def _with_body(conversation: Conversation, row: ReportedPin) -> ReportedPin:
    """A pin whose body the node lacks stays unreadable, and the derivation weighs that (H-9)."""
    reported = await _pin(conversation, row.pin_id) or row
    if reported.pin_id != row.pin_id:
        raise IndexerError(f"asked for {row.pin_id}, it sent {reported.pin_id}")
    if row.confirmed and not reported.confirmed:
        raise IndexerError(f"it calls {row.pin_id} both confirmed and unconfirmed")
    return reported


# What pins and pages say. A field of the wrong type is refused, never guessed at.


class _Page(NamedTuple):
    listed: list[ReportedPin]  # none readable: lists hold only summaries, which may be cut
    next_cursor: str


def _page_in(data: Any) -> _Page:
    next_cursor = _field(data, "nextCursor", str)
    if "list" not in data:
        raise IndexerError("its reply has no `list`")
    return _Page([_without_body(row) for row in _nullable(data, "list", list)], next_cursor)


def _reported_in(record: Any) -> ReportedPin:
    reported = _without_body(record)
    try:
        body = base64.b64decode(_nullable(record, "contentBody", str), validate=True)
    except ValueError:
        return reported
    is_whole = len(body) == _field(record, "contentLength", int)
    # A modify replaces the body, and the stated length may still be that of the first.
    is_replacement = reported.modified and bool(body)
    if not (is_whole or is_replacement):
        return reported
    return reported._replace(payload=_text_of(body), readable=True)


def _without_body(record: Any) -> ReportedPin:
    pin_id = normal_id(_field(record, "id", str))
    if not _PIN_ID.fullmatch(pin_id):
        raise IndexerError(f"it gave {quoted(pin_id)} as a pin's id")
    status = _field(record, "status", int)
    height = _field(record, "genesisHeight", int)
    history = _nullable(record, "modify_history", list)
    return ReportedPin(
        pin_id=pin_id,
        creator=_nullable(record, "globalMetaId", str),
        path=_field(record, "path", str),
        payload=None,
        confirmed=height > 0,
        modified=status == _MODIFIED or bool(history),  # the status holds only the latest event
        revoked=status == _REVOKED,
        readable=False,
        height=height if height > 0 else None,
    )


def _text_of(body: bytes) -> str:
    """Anyone can publish bytes that are no text. That is a malformed pin, not a failed read."""
    try:
        return body.decode()
    except UnicodeDecodeError:
        return ""


def _field(record: Any, name: str, kind: type[T]) -> T:
    value = record.get(name) if isinstance(record, dict) else None
    if type(value) is not kind:
        raise IndexerError(f"its reply has no usable `{name}`")
    return value


def _nullable(record: dict[str, Any], name: str, kind: type[T]) -> T:
    """Go writes an empty list, or empty bytes, as null."""
    return kind() if record.get(name) is None else _field(record, name, kind)
