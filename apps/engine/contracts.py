"""Finding the contract that applies: on disk, in a commit, or as a person accepted it."""

from attrs import evolve

from upheld.domain.contracts.acceptance import ACCEPTANCE, acceptance, accepted_digest
from upheld.domain.contracts.model import CONTRACT_FILE, Contract
from upheld.domain.contracts.parsing import MAX_CONTRACT_BYTES, parse_contract
from upheld.domain.errors import ContractError, InputError
from upheld.domain.ledger.pins import Pin
from upheld.domain.private_state import ACCEPTED_CONTRACT
from upheld.engine.context import Context


def contract_text(context: Context) -> bytes | None:
    return context.files.read(CONTRACT_FILE, MAX_CONTRACT_BYTES)


def contract_on_disk(context: Context) -> Contract:
    return parse_contract(_required_text(context))


def contract_to_run(context: Context) -> Contract:
    """A person runs the contract as it is on disk. An agent could have edited that."""
    if not context.is_for_an_agent:
        return contract_on_disk(context)
    if (contract := accepted_contract(context)) is None:
        raise ContractError(
            f"No person has accepted {CONTRACT_FILE} here, so nothing is run. "
            "Ask them to read it, and to run `upheld init`."
        )
    return contract


def differs_on_disk(context: Context, contract: Contract) -> bool:
    try:
        return contract_on_disk(context).digest != contract.digest
    except InputError:
        return True


def contract_if_any(context: Context) -> Contract:
    text = contract_text(context)
    return Contract() if text is None else parse_contract(text)


def contract_at(context: Context, ref: str) -> Contract:
    """If `ref` has none, the branch that adds one is judged by its own, less the keys it names."""
    if (content := committed_text(context, ref)) is not None:
        return parse_contract(content, f"{ref}:{CONTRACT_FILE}")
    if contract_text(context) is None:
        raise ContractError(
            f"Neither {ref} nor this branch has {CONTRACT_FILE}. Run `upheld init`."
        )
    return evolve(contract_to_run(context), keys={}, signed_by=())


def committed_text(context: Context, ref: str) -> bytes | None:
    return context.workspace.read(context.workspace.tree_of(ref), CONTRACT_FILE)


def accepted(context: Context) -> str | None:
    """The digest of the contract that the user accepted for this work tree."""
    checkout = context.workspace.checkout()
    pins = context.ledger.find(ACCEPTANCE, ("repository", checkout.repository))
    return accepted_digest(pins, context.user().key, checkout)


def accepted_contract(context: Context) -> Contract | None:
    """The contract as the user accepted it, whatever is on disk now. It is all that hooks obey."""
    pins = context.ledger.find(ACCEPTANCE)
    if next(pins, None) is None or (digest := accepted(context)) is None:
        return None
    content = context.private(ACCEPTED_CONTRACT, digest).get() or contract_text(context)
    contract = parse_contract(content or b"")
    return contract if contract.digest == digest else None


def accept(context: Context) -> tuple[Contract, Pin]:
    content = _required_text(context)
    contract = parse_contract(content)
    context.user()  # a missing key is reported before anything is stored
    context.private(ACCEPTED_CONTRACT, contract.digest).put(content)
    pin = context.record(ACCEPTANCE, acceptance(contract, context.workspace.checkout()))
    if context.journal:
        context.journal.write_note(b"")  # what the hooks had noted of the last contract
    return contract, pin


def _required_text(context: Context) -> bytes:
    content = contract_text(context)
    if content is None:
        raise ContractError(f"This repository has no {CONTRACT_FILE}. Run `upheld init`.")
    return content
