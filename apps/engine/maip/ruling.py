"""The human's last word, and the suspension of a case."""

from typing import Any, NamedTuple

from upheld.domain.errors import IdentityError
from upheld.domain.maip.records import StepError
from upheld.engine.context import Context
from upheld.engine.humans import human_signer, is_human
from upheld.engine.maip.clerk import Clerk


class Human(NamedTuple):
    name: str | None  # a local identity; None for the case's adjudicator, or the only human here
    passphrase: str


def pronounce(clerk: Clerk, human: Human, msg_type: str, payload: dict[str, Any]) -> None:
    context, adjudicator = clerk.context, clerk.docket.opening.adjudicator
    name = human.name or _the_human(context, adjudicator)
    sign = human_signer(context, name, human.passphrase)
    payload = clerk.masked(payload) | {"human_signature": name}
    signed = clerk.signed(
        clerk.envelope(msg_type, (adjudicator, "ADJ", "HUMAN"), payload), name, sign
    )
    earlier = {each.key for each in clerk.docket.sealed if each.agent == adjudicator}
    if not clerk.may_sign(signed) or earlier - {signed.key}:
        raise StepError(
            "10.4", f"The adjudicator of this case is {adjudicator}, whose key is another."
        )
    clerk.file(signed)


def suspend(clerk: Clerk, cause: str, reason: str) -> None:
    clerk.announce("SUSPEND", {"cause": cause, "reason": clerk.masked(reason)})


def resume(clerk: Clerk, reason: str) -> None:
    if clerk.docket.case.suspension is None:
        raise StepError("5.2", "The case is not suspended.")
    clerk.announce(
        "SUSPEND", {"lifts": clerk.docket.case.suspension, "reason": clerk.masked(reason)}
    )


def _the_human(context: Context, adjudicator: str) -> str:
    signer = context.signer
    humans = [name for name in signer.names() if is_human(context, signer.public_key(name))]
    if adjudicator in humans or len(humans) == 1:
        return adjudicator if adjudicator in humans else humans[0]
    raise IdentityError(
        "§10.1: this step needs a human's key. Make one with `upheld trust new NAME --human`, "
        "and name it with --as if there are several."
    )
