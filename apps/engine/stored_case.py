"""All that the ledger holds on one MAIP case, read once and folded.

The orchestrator is the key that opened the case. Only its pins extend the chain of sealed messages,
which is all that the protocol's fold reads. Around that chain stand:

- enlistments, in which participants accept their seats, and the like for each office;
- assents, which the adjudicator signs on matters short of a ruling;
- commitments, the salted hashes of blind positions, whose text stays private until the broadcast;
- submissions, signed on other machines, which wait for the orchestrator to seal them;
- refusals of illegal steps, whose penalties the orchestrator's next message announces.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

from attrs import fields_dict

from upheld.domain.errors import InputError, UpheldError
from upheld.domain.ledger.pins import MALFORMED, Pin, text_in
from upheld.domain.ledger.signatures import signature_holds
from upheld.domain.maip.case import Case
from upheld.domain.maip.messages.seals import SignedMessage
from upheld.domain.maip.orchestration import CaseFacts
from upheld.domain.maip.pins import (
    ASSENT,
    COMMITMENT,
    ENLISTMENT,
    MESSAGE,
    OFFICE,
    OPENING,
    ORCHESTRATOR,
    REFUSAL,
    SUBMISSION,
    BrokenChainError,
    Opening,
    assent_bytes,
    enlistment_bytes,
)
from upheld.domain.maip.states import CaseState
from upheld.domain.private_state import DOSSIER, NAMES_TO_MASK
from upheld.domain.trust.keys import Purpose
from upheld.engine.context import Context


def case_names(context: Context) -> list[str]:
    """The name of every case in the ledger, newest first."""
    names = (text_in(pin.payload, "case") for pin in context.ledger.find(OPENING))
    return list(dict.fromkeys(filter(None, names)))


class StoredCase:
    """One reading of a case. A pin that is recorded later needs a new one."""

    def __init__(self, context: Context, case_id: str, earlier: "StoredCase | None" = None) -> None:
        """Read the case. Signatures that an `earlier` reading has checked are not checked again."""
        self.context = context
        self.id = case_id
        self._believed = context.trust().believed() | {context.user().key}
        self._pins = list(context.ledger.find(None, ("case", case_id)))[::-1]
        checked = {pin.id: pin for pin in earlier._pins} if earlier else {}
        unchecked = (pin for pin in self._pins if checked.get(pin.id) != pin)
        if altered := [pin.id for pin in unchecked if not pin.is_intact()]:
            raise BrokenChainError(
                f"§11.3: pin {altered[0][:12]} of case {case_id} was altered, so the case is "
                "suspended. See `upheld audit`."
            )
        self._accepted: list[dict[str, Any]] = earlier._accepted if earlier else []
        self.orchestrator, self.opening = self._opening()
        self.sealed = [SignedMessage.read(pin.payload) for pin in self.chain_pins()]
        self._require_unbroken()
        self.case = self.replayed()

    @property
    def messages(self) -> list[dict[str, Any]]:
        return [signed.message for signed in self.sealed]

    @property
    def state(self) -> CaseState:
        return self.case.state if self.opening.ledger_sha256 else CaseState.S0_DRAFT

    @property
    def is_ours(self) -> bool:
        return self.orchestrator == self.context.user().key

    @property
    def round_number(self) -> int:
        return self.case.round.number if self.case.round else 0

    @property
    def has_standing_ruling(self) -> bool:
        """Whether it has been ruled on, and is not revoked, suspended or overturned."""
        is_ruled = self.state in (CaseState.S6_ADJUDICATED, CaseState.S7_PUBLISHED)
        return is_ruled and not self.overturned_in()

    def appeals(self) -> Iterator[str]:
        """The names of the cases that appeal this one."""
        for pin in list(self.context.ledger.find(OPENING)):
            with suppress(*MALFORMED):
                is_believed = pin.key in self._believed or pin.key == self.orchestrator
                if is_believed and text_in(pin.payload["appeal_of"], "case_id") == self.id:
                    yield text_in(pin.payload, "case")

    def overturned_in(self) -> str | None:
        """The appeal in which a human ruled FAIL on this case's ruling, while that stands."""
        for name in self.appeals() if self.case.ruling else ():
            with suppress(UpheldError):
                appeal = StoredCase(self.context, name)
                rulings = appeal.rulings_by(self.context.trust().believed(Purpose.RULINGS))
                is_lost = bool(rulings) and rulings[-1]["payload"].get("verdict") == "FAIL"
                if is_lost and appeal.has_standing_ruling:
                    return name
        return None

    def now(self) -> datetime:
        """The time, but never before our own last pin: a clock set back reopens no deadline."""
        key = self.context.user().key
        signed = (datetime.fromisoformat(pin.time) for pin in self._pins if pin.key == key)
        return max([self.context.clock.now(), *signed])

    def is_blind(self) -> bool:
        return bool(self.unbroadcast()) or self.case.is_blind(self.now())

    def facts(self) -> CaseFacts:
        return CaseFacts(
            opening=self.opening,
            case=self.case,
            state=self.state,
            now=self.now(),
            enlisted=self.enlisted(),
            filed=self.commitments().keys(),
            awaited=self.awaited(),
            unbroadcast=self.unbroadcast(),
        )

    def pins(self, path: str) -> list[Pin]:
        """The case's pins of one kind, oldest first."""
        return [pin for pin in self._pins if pin.path == path]

    def chain_pins(self) -> list[Pin]:
        """The pins of the sealed messages."""
        return [pin for pin in self.pins(MESSAGE) if pin.key == self.orchestrator]

    def of_type(self, msg_type: str) -> list[dict[str, Any]]:
        return [message for message in self.messages if message["msg_type"] == msg_type]

    def replayed(self) -> Case:
        """A fold of its own, on which a step can be tried."""
        case = Case(self.id, self.opening.ledger_sha256 or "")
        for message in self.messages:
            case.admit(message)
        return case

    def enlisted(self) -> dict[str, dict[str, Any]]:
        """Each agent's seat, if the orchestrator or a trusted key has relayed it."""
        found: dict[str, dict[str, Any]] = {}
        for terms in self._believed_payloads(ENLISTMENT):
            with suppress(*MALFORMED):
                if self._is_accepted(terms):
                    entry = {name: terms[name] for name in ("agent_id", "role", "tier", "key")}
                    found.setdefault(terms["agent_id"], entry)
        return found

    def offices(self) -> dict[str, dict[str, Any]]:
        """Who has accepted each office's contract, by role. The latest holds it."""
        found = {}
        for terms in self._believed_payloads(OFFICE):
            with suppress(*MALFORMED):
                if self._is_accepted(terms):
                    found[terms["role"]] = {name: terms[name] for name in ("agent_id", "key")}
        return found

    def assent(self, act: str, subject: str) -> dict[str, str] | None:
        """The `key` and `sig` with which the adjudicator assented to this, if that was done."""
        signed = assent_bytes(self.id, act, subject)
        for payload in self._believed_payloads(ASSENT):
            key, sig = text_in(payload, "key"), text_in(payload, "sig")
            if signature_holds(key, signed, sig) and self.is_adjudicators(key):
                return {"key": key, "sig": sig}
        return None

    def is_adjudicators(self, key: str) -> bool:
        """Whether it is a human's key, and the one that the CALL names if that names any."""
        named = self.case.round.call.get("adjudicator_key", key) if self.case.round else key
        return key == named and key in self.context.trust().believed(Purpose.RULINGS)

    def roster(self) -> dict[str, dict[str, Any]]:
        """Those who were called to the present round."""
        called = self.case.round.call["participants"] if self.case.round else ()
        return {entry["agent_id"]: entry for entry in called}

    def commitments(self) -> dict[str, str]:
        """The hash of each position that was filed in this round, by agent."""
        found: dict[str, str] = {}
        withdrawn = [each["withdraws"] for each in self.refusals() if "withdraws" in each]
        for each in self._believed_payloads(COMMITMENT):
            if each.get("digest") in withdrawn:
                continue
            if each.get("round") == self.round_number and str(each.get("agent")) in self.roster():
                found.setdefault(each["agent"], each.get("digest"))
        return found

    def awaited(self) -> list[str]:
        """Who has yet to file a position in this round, and still has time to."""
        if self.case.round is None or self.now() > self.case.round.deadline:
            return []
        done = self.commitments().keys() | self.case.departed
        return [agent for agent in self.roster() if agent not in done]

    def unbroadcast(self) -> list[str]:
        """Who has filed a position that is not yet in the chain."""
        seen = {each.agent for each in self.sealed_now("POSITION")}
        voided = (each for each in self.refusals() if each.get("voids") == self.round_number)
        dropped = {refusal.get("agent") for refusal in voided}
        return [agent for agent in self.commitments() if agent not in seen | dropped]

    def holds_all_positions(self) -> bool:
        """Whether no position of this round has left the machine on which it was filed."""
        sent = (signed.message.get("msg_type") for signed, _ in self.waiting())
        return not self.sealed_now("POSITION") and "POSITION" not in sent

    def sealed_now(self, msg_type: str) -> list[SignedMessage]:
        """The present round's messages of one type."""
        wanted = (msg_type, self.round_number)
        return [s for s in self.sealed if (s.message["msg_type"], s.message["round"]) == wanted]

    def rulings_by(self, humans: Collection[str]) -> list[dict[str, Any]]:
        """The rulings that one of these keys has really signed."""
        rulings = self.sealed_now("ADJUDICATION")
        return [each.message for each in rulings if each.key in humans and each.is_authentic()]

    def visible(self) -> list[dict[str, Any]]:
        """The chain, short of the positions of a broadcast that was interrupted."""
        positions = self.sealed_now("POSITION") if self.unbroadcast() else []
        return self.messages[: self.sealed.index(positions[0])] if positions else self.messages

    def waiting(self) -> Sequence[tuple[SignedMessage, str]]:
        """Submissions from other machines that the orchestrator has yet to take, with salts."""
        done = {each.get("msg_id") for each in (*self.messages, *self.refusals())}
        found = {}
        for payload in self._believed_payloads(SUBMISSION):
            with suppress(*MALFORMED):
                signed = SignedMessage.read(payload)
                if signed.message["msg_id"] not in done and signed.agent and signed.is_authentic():
                    found[signed.message["msg_id"]] = signed, str(payload.get("salt", ""))
        return sorted(found.values(), key=lambda each: str(each[0].message.get("issued_at")))

    def dossier(self) -> str | None:
        """The evidence in full. Only the machine that opened the case has it."""
        return self.context.private(DOSSIER, self.opening.ledger_sha256).get()

    def names_to_mask(self) -> list[str]:
        """The names to redact. The list is itself personal data, so it is kept private."""
        return list(self.context.private(NAMES_TO_MASK, self.id).get() or ())

    def refusals(self) -> list[dict[str, Any]]:
        return list(self._believed_payloads(REFUSAL))

    def penalties_due(self) -> list[dict[str, Any]]:
        """The penalties for refused steps that no message in the chain has announced yet."""
        own = (each.message["payload"] for each in self.sealed if each.agent == ORCHESTRATOR)
        told = {each.get("msg_id") for payload in own for each in payload.get("penalties", ())}
        fields = ("agent", "level", "clause", "reason", "msg_id")
        return [
            {name: refusal.get(name) for name in fields}
            for refusal in self.refusals()
            if refusal.get("level") in ("L2", "L3") and refusal.get("msg_id") not in told
        ]

    def _believed_payloads(self, path: str) -> Iterator[Any]:
        keys = self._believed | {self.orchestrator}
        return (pin.payload for pin in self.pins(path) if pin.key in keys)

    def _opening(self) -> tuple[str, Opening]:
        """The orchestrator's key, and the terms on which it last opened the case."""
        openings = self.pins(OPENING)
        if not openings:
            raise InputError(f"There is no case {self.id!r}. See `upheld maip status`.")
        # Should two users pick one name, a believed key's case is the one meant.
        first = next((pin for pin in openings if pin.key in self._believed), openings[0])
        last = [pin for pin in openings if pin.key == first.key][-1]
        try:
            known = {k: v for k, v in last.payload.items() if k in fields_dict(Opening)}
            return first.key, Opening(**known)
        except TypeError:
            raise InputError(f"The opening of case {self.id!r} cannot be read.") from None

    def _is_accepted(self, terms: dict[str, Any]) -> bool:
        """Whether the participant signed these terms. Every step asks, so the answer is kept."""
        if terms not in self._accepted:
            if not signature_holds(terms["key"], enlistment_bytes(terms), terms["sig"]):
                return False
            self._accepted.append(terms)
        return True

    def _require_unbroken(self) -> None:
        hashes = [None, *(message["hash"] for message in self.messages)]
        for before, message in zip(hashes, self.messages, strict=False):
            if message["prev_hash"] != before:
                raise BrokenChainError(
                    f"§11.3: the chain of case {self.id} breaks before {message['msg_id']}, so the "
                    "case is suspended. Sync or restore the ledger; see `upheld audit`."
                )
