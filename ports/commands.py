from collections.abc import Callable
from typing import Protocol

from upheld.domain.confinement import Confiner
from upheld.domain.evidence.commands import Command, Ending


class Commands(Protocol):
    """Runs shell lines in the work tree."""

    def run(self, command: Command, on_output: Callable[[bytes], None]) -> Ending:
        """Run `command` with no input, and pass on its output, both streams merged, as it comes.

        A command that cannot start or that times out is an `Ending`, not an exception. A timeout
        ends the command with all its children. So does any exception, such as KeyboardInterrupt
        or one from `on_output`, which is then raised again, and so does the caller's death.

        A command with a `confinement` runs within it, or does not start.
        """

    def confiner(self) -> Confiner:
        """What would enforce a command's confinement."""
