"""`doctor`: is everything in place?"""

import re
import shlex
from collections.abc import Callable, Iterator
from functools import partial

from attrs import evolve, frozen

from upheld.domain.contracts.model import CONTRACT_FILE, Check
from upheld.domain.errors import InputError, LedgerError, UpheldError
from upheld.domain.ledger.audit import audit
from upheld.domain.wording import counted
from upheld.engine.context import Context
from upheld.engine.contracts import accepted, contract_on_disk


@frozen
class Finding:
    name: str
    ok: bool
    message: str


def diagnose(context: Context) -> Iterator[Finding]:
    """Each finding in turn, skipping those that an earlier fault would only repeat."""
    yield (repository := _finding("repository", partial(_repository, context)))
    yield (key := _finding("key", partial(_key, context)))
    if not repository.ok:
        return
    yield (ledger := _finding("ledger", partial(_ledger, context)))
    yield (contract := _finding("contract", partial(_contract, context)))
    if not contract.ok:
        return
    if key.ok and ledger.ok:
        yield _finding("acceptance", partial(_acceptance, context))
    for check in contract_on_disk(context).checks:
        yield can_start(context, check)


def can_start(context: Context, check: Check) -> Finding:
    """Whether the shell finds the check's first program. The check itself is not run."""
    return _finding(f"check {check.name}", partial(_program, context, check))


def _finding(name: str, probe: Callable[[], str]) -> Finding:
    try:
        return Finding(name, True, probe())
    except UpheldError as error:
        return Finding(name, False, str(error))


def _repository(context: Context) -> str:
    return f"The work tree's fingerprint is {context.workspace.fingerprint()[:12]}."


def _key(context: Context) -> str:
    user = context.user()
    return f"Signing as {user.name} ({user.id})."


def _ledger(context: Context) -> str:
    heads = context.ledger.heads()
    result = audit(context.ledger.find(), heads)
    if not result.ok:
        raise LedgerError(f"{counted(len(result.problems), 'problem')}. See `upheld audit`.")
    return f"{counted(result.pins, 'pin')}, all intact."


def _contract(context: Context) -> str:
    required = contract_on_disk(context).required
    if not required:
        raise InputError(f"{CONTRACT_FILE} requires no check. Add one.")
    return f"{CONTRACT_FILE} requires {counted(len(required), 'check')}."


def _acceptance(context: Context) -> str:
    if accepted(context) != contract_on_disk(context).digest:
        raise InputError(f"{CONTRACT_FILE} as it stands is not accepted. Run `upheld accept`.")
    return "The contract on disk is the accepted one."


def _program(context: Context, check: Check) -> str:
    first = re.match(r"(?:\w+=[\w./:,-]*\s+)*([\w./+-]+)(?:\s|$)", check.run)
    program = first[1] if first else "sh"
    lookup = evolve(check.command, line=f"command -v {shlex.quote(program)}", timeout=10)
    ending = context.commands.run(lookup, lambda _: None)
    if ending.exit_code != 0:
        raise InputError(ending.error or f"`{program}` is not found. Install it, or correct `run`.")
    return f"`{program}` is found."
