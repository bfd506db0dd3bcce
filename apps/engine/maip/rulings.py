"""The human's last word, and the suspension of a case."""

from typing import Any, NamedTuple

from upheld.domain.errors import IdentityError, InputError
from upheld.domain.maip.pins import OPINION, OUTCOME, StepError, outcome_bytes
from upheld.domain.maip.states import CaseState
from upheld.domain.maip.vocabulary import AMENDMENT, VERDICTS
from upheld.domain.wording import suggestion
from upheld.engine.context import Context
from upheld.engine.maip.case_writer import CaseWriter
from upheld.engine.trust import human_signer, is_human


class Human(NamedTuple):
    name: str | None  # a local identity; None for the case's adjudicator, or the only human here
    passphrase: str


def pronounce(writer: CaseWriter, human: Human, msg_type: str, payload: dict[str, Any]) -> None:
    """File a ruling, a release or a revocation, signed with the adjudicator's own key."""
    context, adjudicator = writer.context, writer.stored.opening.adjudicator
    name = human.name or _the_human(context, adjudicator)
    sign = human_signer(context, name, human.passphrase)
    payload = writer.masked(payload) | {"human_signature": name}
    if msg_type == "ADJUDICATION" and writer.stored.case.amends_protocol:
        _enter_opinion(writer)
        payload["reserved_item"] = AMENDMENT
    signed = writer.signed(
        writer.envelope(msg_type, (adjudicator, "ADJ", "HUMAN"), payload), name, sign
    )
    earlier = {each.key for each in writer.stored.sealed if each.agent == adjudicator}
    if not writer.may_sign(signed) or earlier - {signed.key}:
        raise StepError(
            "10.4", f"The adjudicator of this case is {adjudicator}, whose key is another."
        )
    writer.file(signed)


def record_outcome(writer: CaseWriter, human: Human, verdict: str) -> None:
    """Record how a case came out, for the ranking. It is no ruling, and moves the case nowhere."""
    context, stored = writer.context, writer.stored
    if verdict not in VERDICTS:
        raise InputError(f"{verdict[:80]!r} is no verdict. {suggestion(verdict[:80], VERDICTS)}")
    current = stored.case.round
    has_converged = stored.state is CaseState.S5_CONVERGED or stored.case.ruling
    if current is None or not current.reported or has_converged:
        raise StepError("5.2", "This is for a case whose last round ended without converging.")
    name = human.name or _the_human(context, stored.opening.adjudicator)
    head = stored.messages[-1]["hash"]
    sig = human_signer(context, name, human.passphrase)(outcome_bytes(stored.id, head, verdict))
    word = {"case": stored.id, "head": head, "verdict": verdict}
    context.record(OUTCOME, word | {"key": context.signer.public_key(name), "sig": sig})


def suspend(writer: CaseWriter, cause: str, reason: str) -> None:
    writer.announce("SUSPEND", {"cause": cause, "reason": writer.masked(reason)})


def resume(writer: CaseWriter, reason: str) -> None:
    if writer.stored.case.suspension is None:
        raise StepError("5.2", "The case is not suspended.")
    writer.announce(
        "SUSPEND", {"lifts": writer.stored.case.suspension, "reason": writer.masked(reason)}
    )


def _enter_opinion(writer: CaseWriter) -> None:
    """Put REV's opinion on this very text into the chain, as a ruling on it needs (§10.5)."""
    context, stored = writer.context, writer.stored
    believed = context.trust().believed()
    pins = context.ledger.find(OPINION, ("target_sha256", stored.opening.ledger_sha256 or ""))
    pin = next((pin for pin in pins if pin.key in believed and pin.is_intact()), None)
    if pin is None:
        raise StepError(
            "10.5", "REV has given no opinion on this dossier. See `upheld maip pre-review`."
        )
    if pin.payload["verdict"] == "REJECTED":
        raise StepError("10.5", "REV rejected this amendment, so it cannot go to the adjudicator.")
    if stored.state is CaseState.S5_CONVERGED and not stored.sealed_now("REVIEW_OPINION"):
        message = writer.envelope(
            "REVIEW_OPINION", ("REV", "REV", "HUMAN"), writer.masked(pin.payload)
        )
        writer.file(writer.signed(message, context.identity))


def _the_human(context: Context, adjudicator: str) -> str:
    signer = context.signer
    humans = [name for name in signer.names() if is_human(context, signer.public_key(name))]
    if adjudicator in humans:
        return adjudicator
    if len(humans) == 1:
        return humans[0]
    raise IdentityError(
        "§10.1: this step needs a human's key. Make one with `upheld trust new NAME --human`, "
        "and name it with --as if there are several."
    )
