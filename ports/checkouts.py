from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from upheld.domain.confinement import Confiner
from upheld.domain.evidence.commands import Command, Ending
from upheld.domain.trees import Variant
from upheld.ports.files import Files


class Copy(Protocol):
    """The project in another place, with its environment. Nothing in it is the user's own."""

    @property
    def files(self) -> Files:
        """Its files as they are now, such as a report that a run wrote."""

    def fill(self, variant: Variant) -> None:
        """Make it hold this variant, and the work tree's ignored files unless that is clean.

        What an earlier run left behind is ended or removed, apart from tools' caches.
        """

    def run(self, command: Command, on_output: Callable[[bytes], None]) -> Ending:
        """As `Commands.run`, in the copy. The output reads as if it came from the work tree.

        A confined command may write anywhere in the copy, and nowhere in the work tree.
        """


class Checkouts(Protocol):
    """Private copies of one work tree, in which any tree can be run. They are kept between calls.

    Whatever keeps a copy from being made or used raises CheckoutError, which says what to do.
    """

    def confiner(self) -> Confiner:
        """What would enforce the confinement of a command in a copy."""

    def ignored(self) -> Sequence[str]:
        """The files that a clean checkout would lack, apart from dependencies and caches."""

    def open(
        self,
        number: int = 0,
        *,
        seconds: float | None = None,
        on_progress: Callable[[int, int], None] = ...,
        on_waiting: Callable[[], None] = ...,
    ) -> AbstractContextManager[Copy]:
        """One of the copies, for the caller alone. Leaving the block ends what still runs in it.

        Waiting for it, and filling it, give up once `seconds` have passed. While much is being
        copied, `on_progress` hears how many bytes are done, and of how many. `on_waiting` hears
        once if another caller has the copy.
        """

    def remove(self) -> None:
        """Delete the copies that nobody is using."""
