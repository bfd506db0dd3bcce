"""What the gate knows of the agent whose runs it judges."""

from datetime import datetime

from attrs import frozen


@frozen
class AgentAtWork:
    """Times are in seconds since 1970."""

    since: float
    last_wrote: float  # when it last began a command or an edit that could write

    def was_there(self, time: datetime) -> bool:
        return time.timestamp() >= self.since

    def may_have_written_since(self, time: float) -> bool:
        """Before its session began, anyone may have."""
        return time < max(self.since, self.last_wrote)
