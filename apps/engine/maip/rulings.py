"""The human's last word, and the suspension of a case."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, NamedTuple

from upheld.domain.canonical import timestamp
from upheld.domain.errors import IdentityError, InputError
from upheld.domain.maip.pins import (
    ASSENT,
    OPINION,
    OUTCOME,
    RESTORE,
    SEEN,
    THETA,
    StepError,
    assent_bytes,
    outcome_bytes,
)
from upheld.domain.maip.states import CaseState
from upheld.domain.maip.vocabulary import (
    AMENDMENT,
    DEFAULT_THRESHOLD,
    OVERTURNED_IN,
    SUPPORTING,
    VERDICTS,
)
from upheld.domain.wording import suggestion
from upheld.engine.context import Context
from upheld.engine.maip.case_writer import CaseWriter
from upheld.engine.maip.rounds import adjudicators_key
from upheld.engine.maip.standing import Standings
from upheld.engine.trust import human_signer, is_human


class Human(NamedTuple):
    name: str | None  # a local identity; None for the case's adjudicator, or the only human here
    passphrase: str


def pronounce(writer: CaseWriter, human: Human, msg_type: str, payload: dict[str, Any]) -> None:
    """File a ruling, a release or a revocation, signed with the adjudicator's own key."""
    name, sign = _as_adjudicator(writer, human)
    payload = writer.masked(payload) | {"human_signature": name}
    if msg_type == "ADJUDICATION":
        payload = _ruling(writer, payload)
    if appeal := writer.stored.overturned_in():
        if msg_type != "REVOKE":
            raise StepError("12.3", f"The ruling was overturned in {appeal}. Revoke it.")
        payload[OVERTURNED_IN] = appeal
    if msg_type == "RELEASE" and (
        obstacle := Standings(writer.context).obstacle_to_release(writer.stored)
    ):
        raise obstacle
    sender = (writer.stored.opening.adjudicator, "ADJ", "HUMAN")
    writer.file(writer.signed(writer.envelope(msg_type, sender, payload), name, sign))


def effective_time(text: str) -> str:
    """A date or a time as a ruling records it. One with no offset is in UTC."""
    try:
        moment = datetime.fromisoformat(text)
        return timestamp(moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC))
    except (ValueError, OverflowError):
        raise StepError("4.2.7", "Say when the ruling takes effect, as in 2027-03-01.") from None


def set_threshold(writer: CaseWriter, human: Human, theta: float) -> None:
    """Assent to a threshold, which only the first CALL can declare (§6.2)."""
    if theta != DEFAULT_THRESHOLD and writer.stored.case.round is None:
        _assent(writer, human, THETA, str(float(theta)))


def restore(writer: CaseWriter, human: Human, agent: str, reason: str) -> None:
    """Let a party that took a bait in this case be probed again (§8.2)."""
    stored = writer.stored
    hit = dict(stored.case.hits).get(agent)
    if hit is None or not reason.strip():
        raise StepError("8.2", "Name a party that took a bait in this case, and give a reason.")
    # Only a second bait bars every tier, and no ruling undoes that.
    Standings(writer.context).of(stored.enlisted()[agent]["key"]).require(agent, "HOT")
    _assent(writer, human, RESTORE, hit, reason=writer.masked(reason))


def mark_seen(writer: CaseWriter, human: Human) -> None:
    """Sign that the adjudicator has read the report on which the case converged (§10.2)."""
    if writer.stored.state is not CaseState.S5_CONVERGED:
        raise StepError("10.2", "This is for a case that has converged, and has no ruling yet.")
    _assent(writer, human, SEEN, writer.stored.of_type("CONVERGENCE_REPORT")[-1]["hash"])


def _assent(writer: CaseWriter, human: Human, act: str, subject: str, **notes: str) -> None:
    name, sign = _as_adjudicator(writer, human)
    case, key = writer.stored.id, writer.context.signer.public_key(name)
    signed = {"case": case, "act": act, "subject": subject, "key": key}
    writer.context.record(ASSENT, signed | notes | {"sig": sign(assent_bytes(case, act, subject))})
    writer.reload()


def _as_adjudicator(writer: CaseWriter, human: Human) -> tuple[str, Callable[[bytes], str]]:
    """The human's local name and a way to sign, if this is the case's adjudicator."""
    context, stored, adjudicator = writer.context, writer.stored, writer.stored.opening.adjudicator
    name = human.name or _the_human(context, adjudicator)
    sign, key = human_signer(context, name, human.passphrase), context.signer.public_key(name)
    known = {each.key for each in stored.sealed if each.agent == adjudicator}
    if stored.case.round is None:  # no CALL names the key yet
        known.add(adjudicators_key(stored) or key)
    if known - {key} or not stored.is_adjudicators(key):
        raise StepError(
            "10.4", f"The adjudicator of this case is {adjudicator}, whose key is another."
        )
    writer.take_office(adjudicator, "ADJ", name, sign)
    return name, sign


def _ruling(writer: CaseWriter, payload: dict[str, Any]) -> dict[str, Any]:
    """The payload, with what follows from the case."""
    has_reasons = bool(payload["basis"] and payload["basis"].strip())
    if writer.stored.case.amends_protocol:
        _enter_opinion(writer)
        if payload["verdict"] not in SUPPORTING and not has_reasons:
            raise StepError("10.5", "REV approved this amendment. Say why you do not, in --basis.")
        payload = payload | {"reserved_item": AMENDMENT}
    if proposed := writer.stored.opening.classification:
        payload = payload | {"classification": proposed}
    return payload if has_reasons else payload | {"basis": "The convergence report."}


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
    digests = filter(None, (stored.opening.unmasked_sha256, stored.opening.ledger_sha256))
    pins = (
        pin for each in digests for pin in context.ledger.find(OPINION, ("target_sha256", each))
    )
    pin = next((pin for pin in pins if pin.key in believed and pin.is_intact()), None)
    if pin is None:
        raise StepError(
            "10.5", "REV has given no opinion on this dossier. See `upheld maip pre-review`."
        )
    if pin.payload["verdict"] == "REJECTED":
        raise StepError("10.5", "REV rejected this amendment, so it cannot go to the adjudicator.")
    if stored.state is CaseState.S5_CONVERGED and not stored.sealed_now("REVIEW_OPINION"):
        writer.take_office("REV", "REV", context.identity)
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
