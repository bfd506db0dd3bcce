"""What every use case works with: the ports, and who is acting."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from attrs import field, frozen

from upheld.domain import private_text
from upheld.domain.canonical import timestamp
from upheld.domain.confinement import Confinement
from upheld.domain.evidence.history import Run, read_run
from upheld.domain.ledger.pins import Pin, Tip, seal
from upheld.domain.private_state import SEALED_TEXT, StateKey, Value
from upheld.domain.surroundings.agent import AgentAtWork
from upheld.domain.trust.identities import DEFAULT_IDENTITY, Identity
from upheld.domain.trust.keys import TRUST, Purpose, Trust, trust_of
from upheld.engine.private_state import PrivateValue

if TYPE_CHECKING:
    from upheld.ports import (
        Checkouts,
        Clock,
        Commands,
        Deadlines,
        Entropy,
        Environment,
        Files,
        Indexer,
        Journal,
        Ledger,
        Remote,
        Reviewers,
        Signer,
        Surroundings,
        Taps,
        Tracer,
        Vault,
        Workspace,
        WorkTrees,
    )


@frozen(kw_only=True)
class Context:
    """Its first fields are those of `Ports`."""

    commands: Commands
    files: Files
    workspace: Workspace
    signer: Signer
    clock: Clock
    entropy: Entropy
    ledger: Ledger
    environment: Environment | None = None
    indexer: Indexer | None = None
    vault: Vault | None = None
    reviewers: Reviewers | None = None
    remote: Remote | None = None
    journal: Journal | None = None
    work_trees: WorkTrees | None = None
    taps: Taps | None = None
    checkouts: Checkouts | None = None
    deadlines: Deadlines | None = None
    surroundings: Surroundings | None = None
    tracer: Tracer | None = None
    identity: str = DEFAULT_IDENTITY
    team: Mapping[str, str] = field(factory=dict)  # keys from a base commit, by name
    signers: frozenset[str] = frozenset()  # if any, no other key's evidence counts
    is_for_an_agent: bool = False  # then only the contract that a person accepted is run
    agent: AgentAtWork | None = None  # at the gate
    sandbox: Confinement | None = None  # that of the agent whose code is run
    edited_by_others: Callable[[], Collection[str]] = tuple  # since this call began, where known

    def user(self) -> Identity:
        return Identity(self.identity, self.signer.public_key(self.identity))

    def trust(self) -> Trust:
        return trust_of(self.user(), self.ledger.find(TRUST)).with_team(self.team)

    def evidence_keys(self) -> frozenset[str]:
        """The keys whose runs decide verdicts."""
        believed = self.trust().believed(Purpose.EVIDENCE)
        return believed & self.signers if self.signers else believed

    def record(self, path: str, payload: Mapping[str, Any]) -> Pin:
        """Sign a payload and append it to the ledger."""
        return self.recorder()(path, payload)

    def private(self, key: StateKey[Value], *parts: object) -> PrivateValue[Value]:
        """A place in the private store. The key's entry in its table says what `parts` are."""
        return PrivateValue(self.ledger, key, key.name(*parts))

    def keep_private(self, fields: Mapping[str, Any]) -> str:
        """Store text that must not leave this machine, and give the digest that a pin may hold."""
        digest, stored = private_text.sealed(fields, key=self.entropy.token(16))
        self.private(SEALED_TEXT, digest).put(stored)
        return digest

    def read_run(self, pin: Pin) -> Run | None:
        return read_run(pin, self.ledger.recall)

    def recorder(self) -> Callable[[str, Mapping[str, Any]], Pin]:
        """`record`, for many pins in a row."""
        key, trusted = self.user().key, self.trust().believed()

        def sealed(path: str, payload: Mapping[str, Any], tip: Tip) -> Pin:
            return seal(
                path,
                payload,
                key=key,
                time=timestamp(self.clock.now()),
                tip=tip,
                new_writer=partial(self.entropy.token, 16),
                sign=partial(self.signer.sign, self.identity),
            )

        return lambda *content: self.ledger.append(key, trusted, partial(sealed, *content))
