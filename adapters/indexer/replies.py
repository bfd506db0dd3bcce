"""Asking an indexer: bounded requests, their retries, and the envelope around each reply."""

import json
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

import anyio
import httpx
from attrs import frozen

from upheld.domain.errors import IndexerError
from upheld.domain.wording import counted, duration

_MEBIBYTE = 2**20
_SUCCESS = 1
_NO_RESULT = 100  # With HTTP 404, an unknown pin. With HTTP 200, a failure of storage.
_QUOTED_LENGTH = 200

# Replies are read as they are sent, so that none can unpack past the limit of size.
_HEADERS = {"Accept": "application/json", "Accept-Encoding": "identity"}


@frozen(kw_only=True)
class Limits:
    """What an indexer may cost. A read is one call of the port, and may take many replies."""

    reply_seconds: float = 15
    reply_bytes: int = 32 * _MEBIBYTE
    read_seconds: float = 600
    read_bytes: int = 512 * _MEBIBYTE
    pages: int = 200
    attempts: int = 3
    first_pause_seconds: float = 0.5  # doubles before each further attempt
    connections: int = 4


class NotFoundError(IndexerError):
    """The indexer itself, and not some server in front of it, says that it has no such thing."""


class _PassingError(IndexerError):
    """A failure that another attempt may not meet."""


class Conversation:
    """The requests of one read, which share its connections and its allowance of bytes."""

    def __init__(self, client: httpx.AsyncClient, limits: Limits) -> None:
        self._client = client
        self._limits = limits
        self._received = 0

    async def ask(self, route: str, query: Mapping[str, str | int] | None = None) -> Any:
        """The `data` of a successful reply."""
        attempt = 1
        while True:
            try:
                return _data_in(*await self._fetch(route, query))
            except _PassingError as error:
                if attempt >= self._limits.attempts:
                    raise IndexerError(f"{error}, after {counted(attempt, 'attempt')}") from error
            await anyio.sleep(self._limits.first_pause_seconds * 2 ** (attempt - 1))
            attempt += 1

    async def _fetch(self, route: str, query: Mapping[str, str | int] | None) -> tuple[int, bytes]:
        seconds = self._limits.reply_seconds
        try:
            # httpx's own timeouts start again at each byte, so a drip would never meet them.
            with anyio.fail_after(seconds):
                async with self._client.stream(
                    "GET", route, params=query, headers=_HEADERS, timeout=None
                ) as response:
                    _check_status(response)
                    return response.status_code, await self._body_of(response)
        except TimeoutError as error:
            raise _PassingError(f"it gave no whole reply in {duration(seconds)}") from error
        except (httpx.HTTPError, OSError) as error:
            cause = str(error) or type(error).__name__
            raise _PassingError(f"the connection failed: {quoted(cause)}") from error
        except (httpx.InvalidURL, UnicodeError) as error:
            raise IndexerError("it sent a cursor or an address that cannot go in a URL") from error

    async def _body_of(self, response: httpx.Response) -> bytes:
        body = bytearray()
        async for chunk in response.aiter_raw():
            body += chunk
            self._received += len(chunk)
            if len(body) > self._limits.reply_bytes:
                raise IndexerError(f"a reply is over {self._limits.reply_bytes:,} bytes")
            if self._received > self._limits.read_bytes:
                raise IndexerError(f"its replies come to over {self._limits.read_bytes:,} bytes")
        return bytes(body)


def quoted(value: object) -> str:
    """The start of something that the indexer said, as one line of harmless text."""
    return repr(str(value)[:_QUOTED_LENGTH])


def _check_status(response: httpx.Response) -> None:
    status = response.status_code
    if response.has_redirect_location:
        target = quoted(response.headers["Location"])
        raise IndexerError(f"it redirects to {target}, and redirects are not followed")
    if response.is_server_error or status == HTTPStatus.TOO_MANY_REQUESTS:
        raise _PassingError(f"it answered HTTP {status}")
    if status not in (HTTPStatus.OK, HTTPStatus.NOT_FOUND):
        raise IndexerError(f"it answered HTTP {status}")


def _data_in(status: int, body: bytes) -> Any:
    try:
        envelope = json.loads(body)
    except (ValueError, RecursionError):
        envelope = None
    if not isinstance(envelope, dict) or type(envelope.get("code")) is not int:
        raise IndexerError(
            f"its reply (HTTP {status}) is not an indexer's JSON. "
            "Check the URL: a local node's ends in /api"
        )
    code = envelope["code"]
    if (status, code) == (HTTPStatus.OK, _SUCCESS):
        return envelope.get("data")
    complaint = f"it reported error {code}, {quoted(envelope.get('message', ''))}"
    if code != _NO_RESULT:
        raise IndexerError(complaint)
    if status == HTTPStatus.NOT_FOUND:
        raise NotFoundError(complaint)
    raise _PassingError(complaint)
