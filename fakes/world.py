from collections.abc import Mapping
from typing import cast

from upheld.domain.trees import Checkout
from upheld.fakes.checkouts import FakeCheckouts
from upheld.fakes.clock import FakeClock
from upheld.fakes.commands import FakeCommands
from upheld.fakes.deadlines import FakeDeadlines
from upheld.fakes.entropy import FakeEntropy
from upheld.fakes.environment import FakeEnvironment
from upheld.fakes.files import FakeFiles
from upheld.fakes.journal import FakeJournal
from upheld.fakes.ledger import FakeLedger
from upheld.fakes.remote import FakeRemote
from upheld.fakes.reviewers import FakeReviewers
from upheld.fakes.signer import FakeSigner
from upheld.fakes.surroundings import FakeSurroundings
from upheld.fakes.taps import FakeTaps
from upheld.fakes.tracer import FakeTracer
from upheld.fakes.vault import FakeVault
from upheld.fakes.work_trees import FakeWorkTrees
from upheld.fakes.workspace import FakeWorkspace
from upheld.ports import Ports


class World:
    """One user's machine: every fake, joined up. Another `seed` is another user."""

    def __init__(self, files: Mapping[str, bytes | str] | None = None, *, seed: int = 0) -> None:
        self.files = FakeFiles(files)
        self.workspace = FakeWorkspace(self.files, Checkout(f"{seed:032x}", worktree=""))
        self.clock = FakeClock()
        self.commands = FakeCommands(clock=self.clock)
        self.deadlines = FakeDeadlines(self.clock)
        self.signer = FakeSigner(seed=str(seed))
        self.entropy = FakeEntropy(seed)
        self.environment = FakeEnvironment(self.files, self.workspace)
        self.surroundings = FakeSurroundings(self.files, self.clock)
        self.tracer = FakeTracer()
        self.ledger = FakeLedger()
        self.vault = FakeVault()
        self.reviewers = FakeReviewers()
        self.remote = FakeRemote()
        self.journal = FakeJournal()
        self.work_trees = FakeWorkTrees()
        self.taps = FakeTaps()
        self.checkouts = FakeCheckouts(self.files, self.workspace, self.commands)

    @property
    def ports(self) -> Ports:
        """The keyword arguments of `upheld.Engine`."""
        ports = {name: port for name, port in vars(self).items() if name in Ports.__annotations__}
        return cast(Ports, ports)
