"""The system's clock, and its source of randomness."""

import os
from datetime import UTC, datetime


class SystemClock:
    def now(self) -> datetime:
        return datetime.now(UTC)


class SystemEntropy:
    def token(self, size: int) -> str:
        return os.urandom(size).hex()
