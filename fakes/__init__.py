"""An in-memory twin of each port, for tests that use no disk, process or real clock.

world = World({"upheld.toml": '[checks.tests]\\nrun = "pytest"'})
world.commands.on("pytest", output="3 passed in 0.1s")
engine = upheld.Engine(**world.ports)
"""

from upheld.fakes.checkouts import FakeCheckouts
from upheld.fakes.clock import FakeClock
from upheld.fakes.commands import FakeCommands
from upheld.fakes.deadlines import FakeDeadlines
from upheld.fakes.entropy import FakeEntropy
from upheld.fakes.environment import FakeEnvironment
from upheld.fakes.files import FakeFiles
from upheld.fakes.indexer import FakeIndexer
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
from upheld.fakes.world import World

__all__ = [
    "FakeCheckouts",
    "FakeClock",
    "FakeCommands",
    "FakeDeadlines",
    "FakeEntropy",
    "FakeEnvironment",
    "FakeFiles",
    "FakeIndexer",
    "FakeJournal",
    "FakeLedger",
    "FakeRemote",
    "FakeReviewers",
    "FakeSigner",
    "FakeSurroundings",
    "FakeTaps",
    "FakeTracer",
    "FakeVault",
    "FakeWorkTrees",
    "FakeWorkspace",
    "World",
]
