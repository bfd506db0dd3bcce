"""What the engine needs from the world, and the values that cross that line."""

from typing import NotRequired, TypedDict

from upheld.domain.confinement import Confinement, Confiner, Reach
from upheld.domain.contracts.reviewer import Request, Reviewer
from upheld.domain.evidence.commands import Command, Ending
from upheld.domain.handoff.reported_pins import ReportedPin
from upheld.domain.ledger.pins import Head, Pin, Tip
from upheld.domain.surroundings.stamp import Part, PartKind
from upheld.domain.trees import ChangedPath, Checkout, Entry, Variant
from upheld.ports.checkouts import Checkouts, Copy
from upheld.ports.clock import Clock
from upheld.ports.commands import Commands
from upheld.ports.deadlines import Deadlines
from upheld.ports.entropy import Entropy
from upheld.ports.environment import Environment
from upheld.ports.files import Files
from upheld.ports.indexer import Indexer
from upheld.ports.journal import Journal
from upheld.ports.ledger import Ledger
from upheld.ports.remote import Connection, Remote
from upheld.ports.reviewers import Reviewers
from upheld.ports.signer import Signer
from upheld.ports.surroundings import Surroundings
from upheld.ports.taps import Taps
from upheld.ports.tracer import Tracer, Watch
from upheld.ports.vault import Vault
from upheld.ports.work_trees import WorkTrees
from upheld.ports.workspace import Workspace

__all__ = [
    "ChangedPath",
    "Checkout",
    "Checkouts",
    "Clock",
    "Command",
    "Commands",
    "Confinement",
    "Confiner",
    "Connection",
    "Copy",
    "Deadlines",
    "Ending",
    "Entropy",
    "Entry",
    "Environment",
    "Files",
    "Head",
    "Indexer",
    "Journal",
    "Ledger",
    "Overrides",
    "Part",
    "PartKind",
    "Pin",
    "Ports",
    "Reach",
    "Remote",
    "ReportedPin",
    "Request",
    "Reviewer",
    "Reviewers",
    "Signer",
    "Surroundings",
    "Taps",
    "Tip",
    "Tracer",
    "Variant",
    "Vault",
    "Watch",
    "WorkTrees",
    "Workspace",
]


class Ports(TypedDict):
    """The keyword arguments of `upheld.Engine`. Without an optional one, it lacks that feature."""

    commands: Commands
    files: Files
    workspace: Workspace
    signer: Signer
    clock: Clock
    entropy: Entropy
    ledger: Ledger
    checkouts: NotRequired[Checkouts | None]  # experiments
    deadlines: NotRequired[Deadlines | None]  # an end to a parse that takes too long
    environment: NotRequired[Environment | None]  # masking secrets by value
    indexer: NotRequired[Indexer | None]  # handoffs on a public chain
    journal: NotRequired[Journal | None]  # the gate, with `work_trees`
    remote: NotRequired[Remote | None]  # sync
    reviewers: NotRequired[Reviewers | None]  # reviewers that are commands
    surroundings: NotRequired[Surroundings | None]  # evidence that goes stale with its packages
    taps: NotRequired[Taps | None]  # seeing an agent's own runs from inside its shell
    tracer: NotRequired[Tracer | None]  # which changed code the tests run
    vault: NotRequired[Vault | None]  # baits
    work_trees: NotRequired[WorkTrees | None]


class Overrides(TypedDict, total=False):
    """The ports that `upheld.open` takes, besides its `ledger`. None turns an optional one off."""

    commands: Commands
    files: Files
    workspace: Workspace
    signer: Signer
    clock: Clock
    entropy: Entropy
    checkouts: Checkouts | None
    deadlines: Deadlines | None
    environment: Environment | None
    indexer: Indexer | None
    journal: Journal | None
    remote: Remote | None
    reviewers: Reviewers | None
    surroundings: Surroundings | None
    taps: Taps | None
    tracer: Tracer | None
    vault: Vault | None
    work_trees: WorkTrees | None
