"""Writing envelopes, and getting them into a case's chain.

A message is first tried on a fold of its own. If it is illegal, a refusal is recorded instead. If
it is legal, the orchestrator's machine seals it into the chain, and any other machine records it as
a submission. The orchestrator collects those before each step that it takes.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from hashlib import sha256
from typing import Any, NoReturn

from upheld.domain.canonical import escaped, timestamp
from upheld.domain.errors import IdentityError, LedgerError
from upheld.domain.ledger.pins import text_in
from upheld.domain.maip.admission import contract_of
from upheld.domain.maip.findings import CaseFinding
from upheld.domain.maip.kept_numbers import sparing
from upheld.domain.maip.messages.seals import SignedMessage, authored_bytes, head_bytes, sealed
from upheld.domain.maip.orchestration import require_open
from upheld.domain.maip.pins import (
    MESSAGE,
    OFFICE,
    ORCHESTRATOR,
    REFUSAL,
    SUBMISSION,
    StepError,
    enlistment_bytes,
)
from upheld.domain.maip.reply import redacted
from upheld.domain.maip.states import TRANSITIONS
from upheld.domain.maip.vocabulary import DELEGATED_OFFICES, VERSION
from upheld.domain.trust.identities import checked_name
from upheld.engine.context import Context
from upheld.engine.masking import masker_of
from upheld.engine.stored_case import StoredCase

_LOCK_SECONDS = 60
_GRAVITY = {"L3": 2, "L2": 1}  # the codes that cost trust


@contextmanager
def writing_to(
    context: Context, case_id: str, earlier: StoredCase | None = None
) -> Iterator["CaseWriter"]:
    """The case, held against other steps, with what others have sent already taken in."""
    with context.ledger.lock(f"maip/{case_id}", _LOCK_SECONDS) as had:
        if not had:
            raise LedgerError(f"Another step of case {case_id} is still running. Try again.")
        writer = CaseWriter(context, escaped(case_id), earlier)
        writer.collect()
        yield writer


def identity_of(agent: str) -> str:
    """The local key under which a participant signs."""
    with suppress(IdentityError):
        if agent.isascii():  # the keys of other agents are on record under a hash
            return checked_name(agent)
    return f"agent-{sha256(agent.encode()).hexdigest()[:12]}"


class CaseWriter:
    def __init__(self, context: Context, case_id: str, earlier: StoredCase | None = None) -> None:
        self.context = context
        self.stored = StoredCase(context, case_id, earlier)

    def reload(self) -> None:
        self.stored = StoredCase(self.context, self.stored.id, self.stored)

    def masked(self, value: Any) -> Any:
        mask = partial(masker_of(self.context).mask, names=self.stored.names_to_mask())
        return redacted(value, sparing(self.stored.opening.kept_numbers, mask))

    def envelope(
        self, msg_type: str, sender: tuple[str, str, str], payload: dict[str, Any], **fields: Any
    ) -> dict[str, Any]:
        """A message, unsigned and unsealed. `sender` is the agent, its role and its tier."""
        stored = self.stored
        require_open(stored.state)
        number = fields.get("round", stored.round_number)
        return {
            "maip_version": VERSION,
            "msg_id": f"{stored.id}-r{number}-{self.context.entropy.token(4)}",
            "msg_type": msg_type,
            "case_id": stored.id,
            "round": number,
            "from": dict(zip(("agent_id", "role", "tier"), sender, strict=True)),
            "to": ["*"],
            "in_reply_to": None,
            "issued_at": timestamp(stored.now()),
            "ledger_sha256": stored.opening.ledger_sha256,
            "payload": payload,
        } | fields

    def signed(
        self, message: dict[str, Any], identity: str, sign: Callable[[bytes], str] | None = None
    ) -> SignedMessage:
        sign = sign or partial(self.context.signer.sign, identity)
        try:
            authored = authored_bytes(message)
        except ValueError:
            sentence = "A message cannot hold NaN, an infinity or text that is not UTF-8."
            raise StepError("4.1", sentence) from None
        return SignedMessage(message, self.context.signer.public_key(identity), sign(authored))

    def take_office(
        self, agent: str, role: str, identity: str, sign: Callable[[bytes], str] | None = None
    ) -> None:
        """Sign an office's behaviour contract, as its holder must before it first acts (§3)."""
        signer = self.context.signer
        holder = {"agent_id": agent, "key": signer.public_key(identity)}
        if self.stored.offices().get(role) != holder:
            terms = {"case": self.stored.id, "role": role, "tier": "HUMAN", **holder}
            signed = terms | {"contract": contract_of(role)}
            sig = (sign or partial(signer.sign, identity))(enlistment_bytes(signed))
            self.context.record(OFFICE, signed | {"sig": sig})
            self.reload()

    def holder_of(self, role: str) -> tuple[str, str]:
        """The agent and the local identity that act in an office, which must be held here."""
        holder = self.stored.offices().get(role) if role in DELEGATED_OFFICES else None
        if holder is None or holder["key"] == self.stored.orchestrator:
            self.require_orchestrator()
            return ORCHESTRATOR, self.context.identity
        signer, identity = self.context.signer, identity_of(holder["agent_id"])
        if identity not in signer.names() or signer.public_key(identity) != holder["key"]:
            raise StepError("2.3", f"This step is for {holder['agent_id']}, the case's {role}.")
        return holder["agent_id"], identity

    @property
    def orchestrators_role(self) -> str:
        return "ORC-VAL" if self.stored.opening.classification else "ORC-EVT"

    def announce(
        self, msg_type: str, payload: dict[str, Any], role: str | None = None, **fields: Any
    ) -> dict[str, Any]:
        """A message from an office. The orchestrator's carries any penalties that are due."""
        role = role or self.orchestrators_role
        agent, identity = self.holder_of(role)
        self.take_office(agent, role, identity)
        if agent == ORCHESTRATOR and role != "REC" and (penalties := self.stored.penalties_due()):
            payload = payload | {"penalties": penalties}
        message = self.envelope(msg_type, (agent, role, "HUMAN"), payload, **fields)
        return self.file(self.signed(message, identity))

    def file(self, signed: SignedMessage, salt: str = "") -> dict[str, Any]:
        """Seal a legal message into the chain or, away from the orchestrator, send it there."""
        message = self.vet(signed)
        if self.stored.is_ours:
            count = len(self.stored.sealed) + 1
            head = head_bytes(self.stored.id, message["ledger_sha256"], count, message["hash"])
            head_sig = self.context.signer.sign(self.context.identity, head)
            signed = signed._replace(message=message, head=head_sig)
            self.context.record(MESSAGE, signed.to_payload())
            self.stored.sealed.append(signed)
            self.stored.case.admit(message)
        else:
            self.context.record(SUBMISSION, signed.to_payload() | {"salt": salt})
        return signed.message

    def vet(self, signed: SignedMessage) -> dict[str, Any]:
        """The message as it would be sealed. An illegal one is refused, and that is recorded."""
        stored = self.stored
        message = sealed(signed.message, stored.messages[-1]["hash"] if stored.sealed else None)
        findings = stored.replayed().admit(message)
        if violations := [finding for finding in findings if finding.severity == "violation"]:
            self._refuse(signed, violations)
        return message

    def collect(self) -> None:
        """File what other machines have submitted. Positions wait for the broadcast."""
        if not self.stored.is_ours:
            return
        for signed, _ in self.stored.waiting():
            if signed.message.get("msg_type") != "POSITION" and self.may_sign(signed):
                with suppress(StepError):  # the refusal is on record, for its sender to see
                    self.file(signed)
        self._suspend_for_another_dossier()

    def may_sign(self, signed: SignedMessage) -> bool:
        """Whether the message's key is the one that its sender has in this case."""
        if signed.agent == self.stored.opening.adjudicator:
            return self.stored.is_adjudicators(signed.key)
        if (role := text_in(signed.message.get("from"), "role")) in DELEGATED_OFFICES:
            return self.stored.offices().get(role) == {"agent_id": signed.agent, "key": signed.key}
        return bool(self.stored.enlisted().get(signed.agent, {}).get("key") == signed.key)

    def require_orchestrator(self) -> None:
        if not self.stored.is_ours:
            raise StepError("3.2", "Only the key that opened the case can take this step.")

    def note_refusal(self, agent: str, clause: str, reason: str, **fields: Any) -> None:
        refusal = {"case": self.stored.id, "agent": agent, "clause": clause, "reason": reason}
        self.context.record(REFUSAL, refusal | fields)
        self.reload()

    def _refuse(self, signed: SignedMessage, violations: Sequence[CaseFinding]) -> NoReturn:
        worst = max(violations, key=lambda finding: _GRAVITY.get(finding.code, 0))
        others = [f"§{each.clause}: {each.msg}" for each in violations if each is not worst]
        if signed.agent != ORCHESTRATOR:
            level, clause, reason = worst.code, worst.clause, self.masked(worst.msg)
            # A finding on a blind reply, even its clause, could give the verdict away.
            if signed.message["msg_type"] == "POSITION" or self.stored.is_blind():
                reason = "A blind reply was refused."
                if level not in ("L2", "L3"):
                    level, clause = "L1", "4.2"
            msg_id = signed.message["msg_id"]
            self.note_refusal(signed.agent, clause, reason, level=level, msg_id=msg_id)
        self._suspend_for_another_dossier()
        raise StepError(worst.clause, " ".join([worst.msg, *others]))

    def _suspend_for_another_dossier(self) -> None:
        """Suspend the case if anyone, on any machine, has worked from another dossier."""
        stored = self.stored
        if not stored.is_ours or (stored.state, "suspend") not in TRANSITIONS:
            return
        if agents := [each["agent"] for each in stored.penalties_due() if each["level"] == "L3"]:
            reason = f"{agents[0]} worked from another dossier than this case's."
            self.announce("SUSPEND", {"reason": reason, "cause": "fingerprint"})
