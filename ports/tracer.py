from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Protocol

from upheld.domain.change.trace.model import Trace


class Watch(Protocol):
    """The probes of one run."""

    @property
    def variables(self) -> Mapping[str, str]:
        """What the command must be given, on top of those that it has."""

    @property
    def folder(self) -> str:
        """Where its probes write, which a confined command must be allowed."""

    def seen(self) -> Trace:
        """Once the command has ended. It lacks the files that no runtime was there to watch."""


class Tracer(Protocol):
    """Learns what a command runs and opens. Nothing is installed, and no file is edited."""

    def watching(
        self, files: Mapping[str, bytes], variables: Mapping[str, str]
    ) -> AbstractContextManager[Watch]:
        """`files` are as the tree has them, and `variables` are all that the command would get.

        The command may run in the work tree or in a copy of it.
        """
