from datetime import datetime
from typing import Protocol


class Clock(Protocol):
    """Dates pins and ages evidence. It never decides which pin is newer."""

    def now(self) -> datetime:
        """The time, in UTC."""
