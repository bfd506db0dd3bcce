from attrs import frozen

MEBIBYTE = 2**20


@frozen(kw_only=True)
class Limits:
    """What an indexer may cost. A read is one call of the port, and may take many replies."""

    reply_seconds: float = 15
    reply_bytes: int = 32 * MEBIBYTE
    read_seconds: float = 600
    read_bytes: int = 512 * MEBIBYTE
    pages: int = 200
    attempts: int = 3
    first_pause_seconds: float = 0.5  # doubles before each further attempt
    connections: int = 4
