from collections.abc import Mapping, Sequence
from typing import Protocol


class Environment(Protocol):
    """Where a check may get secrets from. They are read to be masked, and are never stored."""

    def variables(self) -> Mapping[str, str]:
        """Those that a check inherits."""

    def env_files(self) -> Sequence[bytes]:
        """The content of each `.env` file of the project that can be read, ignored ones too."""

    def is_committed(self, text: str, ref: str) -> bool:
        """Whether a file of that commit holds the text on one line. False if it cannot be told."""
