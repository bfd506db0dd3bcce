"""`maip pre-review`: REV's opinion on a proposed amendment (10.5)."""

from collections.abc import Mapping
from typing import Any

from upheld.domain.maip.admission import contract_of
from upheld.domain.maip.pins import OPINION
from upheld.domain.maip.pre_review import Amendment, opinion_on
from upheld.domain.masking.nested import masked_throughout
from upheld.domain.verdicts import Verdict
from upheld.engine.context import Context
from upheld.engine.masking import masker_of


def give_opinion(
    context: Context,
    proposal: Amendment,
    reviewer: str,
    answers: Mapping[str, Verdict],
    *,
    record: bool,
) -> tuple[dict[str, Any], str | None]:
    """The opinion, and its pin's id. Unless it is recorded, this needs no repository and no key."""
    opinion = opinion_on(proposal, reviewer, answers, context.clock.now())
    opinion = masked_throughout(opinion, masker_of(context).mask_values)
    signed = opinion | {"contract": contract_of("REV")}  # the reviewer accepts it with its opinion
    return opinion, context.record(OPINION, signed).id if record else None
