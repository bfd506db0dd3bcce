"""The limits on a command that Upheld starts by itself, and what enforces them.

A hook loads this on every tool call, so these are tuples, which need no library.
"""

from typing import NamedTuple


class Reach(NamedTuple):
    """What a confined command may use beyond the project and its own temporary folder."""

    paths: tuple[str, ...] = ()  # folders and files to write, and sockets to connect to
    ports: tuple[int, ...] = ()  # of servers on this machine
    network: bool = False

    def with_more(self, other: "Reach") -> "Reach":
        return Reach(
            (*self.paths, *other.paths), (*self.ports, *other.ports), self.network or other.network
        )


class Confinement(NamedTuple):
    """A path is absolute, or starts from `~` or from the project's root.

    In the work tree, `.git` is always read-only.
    """

    reach: Reach = Reach()
    writes_project: bool = True
    read_only: tuple[str, ...] = ()  # in the project; one that ends in `/` cannot be made either
    hidden: tuple[str, ...] = ()  # what cannot even be read

    def allowing(self, reach: Reach) -> "Confinement":
        return self._replace(reach=self.reach.with_more(reach))


class Confiner(NamedTuple):
    """What enforces a confinement on this machine, having passed its trial."""

    name: str = ""  # empty if nothing does
    advice: str = ""  # if nothing does: what to install or change
    is_disposable: bool = False  # the machine is declared to hold nothing that a test could harm
