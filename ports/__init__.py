"""What the engine needs from the world, and the values that cross that line."""

from upheld.domain.confinement import Confinement, Confiner, Reach
from upheld.domain.contracts.reviewer import Request, Reviewer
from upheld.domain.evidence.commands import Command, Ending
from upheld.domain.handoff.sightings import Sighting
from upheld.domain.ledger.pins import Head, Pin, Tip
from upheld.domain.trees import Change, Checkout, Entry, Variant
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
from upheld.ports.vault import Vault
from upheld.ports.work_trees import WorkTrees
from upheld.ports.workspace import Workspace

__all__ = [
    "Change",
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
    "Pin",
    "Reach",
    "Remote",
    "Request",
    "Reviewer",
    "Reviewers",
    "Sighting",
    "Signer",
    "Tip",
    "Variant",
    "Vault",
    "WorkTrees",
    "Workspace",
]
