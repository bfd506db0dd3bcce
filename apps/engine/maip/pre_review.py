"""`maip pre-review`: REV's opinion on a proposed amendment (10.5)."""

from collections.abc import Mapping
from typing import Any

from attrs import frozen

from upheld.domain.canonical import escaped
from upheld.domain.errors import InputError
from upheld.domain.maip.admission import contract_of
from upheld.domain.maip.pins import OPINION
from upheld.domain.maip.pre_review import (
    Amendment,
    Recommendation,
    opinion_on,
    read_answers,
    read_proposal,
)
from upheld.domain.masking.nested import masked_throughout
from upheld.domain.verdicts import Verdict
from upheld.engine.context import Context
from upheld.engine.masking import masker_of


@frozen
class Opinion:
    """It is true unless it rejects the proposal."""

    document: dict[str, Any]  # in the authors' format
    pin: str | None

    def __bool__(self) -> bool:
        return bool(self.document["verdict"] != Recommendation.REJECTED)


def pre_review(
    context: Context,
    proposal: str,
    reviewer: str,
    attachments: Mapping[str, str],
    answers: Mapping[str, str],
) -> Opinion:
    def attachment(name: str) -> str:
        if name not in attachments:
            raise InputError(f"The proposal names {name[:200]!a}. Give its text in `attachments`.")
        return escaped(attachments[name])

    amendment = read_proposal(proposal, attachment)
    verdicts = read_answers([f"{item}={verdict}" for item, verdict in answers.items()])
    return give_opinion(context, amendment, reviewer, verdicts, record=True)


def give_opinion(
    context: Context,
    proposal: Amendment,
    reviewer: str,
    answers: Mapping[str, Verdict],
    *,
    record: bool,
) -> Opinion:
    """Unless it is recorded, this needs no repository and no key."""
    opinion = opinion_on(proposal, reviewer, answers, context.clock.now())
    opinion = masked_throughout(opinion, masker_of(context).mask_values)
    signed = opinion | {"contract": contract_of("REV")}  # the reviewer accepts it with its opinion
    return Opinion(opinion, context.record(OPINION, signed).id if record else None)
