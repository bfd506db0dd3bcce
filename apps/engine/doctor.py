"""`doctor`: is everything in place?"""

import re
import shlex
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from attrs import evolve, frozen

from upheld.domain.contracts.model import CONTRACT_FILE, Check
from upheld.domain.contracts.run_line import needed_programs
from upheld.domain.errors import InputError, LedgerError, UpheldError
from upheld.domain.ledger.audit import audit
from upheld.domain.wording import counted, listed
from upheld.engine.context import Context
from upheld.engine.contracts import accepted, contract_on_disk

_MOST_AUDITED = 200
# The project's folder is taken off the path first, so that none of its code is imported.
_FINDS_MODULE = (
    "import sys; sys.path = [each for each in sys.path if each]; "
    "from importlib.util import find_spec; sys.exit(find_spec(sys.argv[1]) is None)"
)


@frozen
class Finding:
    name: str
    ok: bool
    message: str


@frozen
class Note(Finding):
    """Something to know, which is no problem."""

    @classmethod
    def of(cls, name: str, message: str) -> "Note":
        return cls(name, True, message)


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
    on_disk = contract_on_disk(context)
    for check in on_disk.checks:
        found = is_installed(context, check)
        is_excused = not found.ok and check not in on_disk.required
        yield Note.of(found.name, f"{found.message} It is not required.") if is_excused else found


def is_installed(context: Context, check: Check) -> Finding:
    """For `python -m mypy`, the module must be there as well as the program."""
    found = can_start(context, check)
    if found.ok and (module := re.match(r"(\S*python3?) -m (\w+)", check.run)):
        line = f"{module[1]} -c '{_FINDS_MODULE}' {module[2]}"
        lookup = evolve(check.command, line=line, timeout=10)
        if context.commands.run(lookup, lambda _: None).exit_code != 0:
            lack = f"`{module[1]}` has no module {module[2]}. Install it, or correct `run`."
            return Finding(found.name, False, lack)
    return found


def can_start(context: Context, check: Check) -> Finding:
    """Whether the shell finds the programs that the check starts. The check itself is not run."""
    return _finding(f"check {check.name}", partial(_programs, context, check))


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
    """A large ledger is checked only at its newest end, so that this stays quick."""
    heads = context.ledger.heads()
    pins = list(islice(context.ledger.find(), _MOST_AUDITED + 1))
    is_whole = len(pins) <= _MOST_AUDITED
    result = audit(pins, heads) if is_whole else audit(pins[:_MOST_AUDITED], ())
    if not result.ok:
        raise LedgerError(f"{counted(len(result.problems), 'problem')}. See `upheld audit`.")
    if is_whole:
        return f"{counted(result.pins, 'record')}, all intact."
    if not all(context.ledger.starting_with(head.id) for head in heads):
        raise LedgerError("The newest record of a writer is missing. See `upheld audit`.")
    return f"The newest {_MOST_AUDITED} records are intact. `upheld audit` checks them all."


def _contract(context: Context) -> str:
    required = contract_on_disk(context).required
    if not required:
        raise InputError(f"{CONTRACT_FILE} requires no check. Add one.")
    return f"{CONTRACT_FILE} requires {counted(len(required), 'check')}."


def _acceptance(context: Context) -> str:
    if accepted(context) != contract_on_disk(context).digest:
        raise InputError(f"{CONTRACT_FILE} as it stands is not accepted. Run `upheld accept`.")
    return "The contract on disk is the accepted one."


def _programs(context: Context, check: Check) -> str:
    needed = dict.fromkeys(needed_programs(check))
    # Even with none to look for, the check's folder must be there.
    for name, folder in needed or [("sh", check.cwd)]:
        lookup = evolve(
            check.command, line=f"command -v {shlex.quote(name)}", cwd=folder, timeout=10
        )
        ending = context.commands.run(lookup, lambda _: None)
        if ending.exit_code != 0:
            raise InputError(
                ending.error or f"`{name}` is not found. Install it, or correct `run`."
            )
    names = list(dict.fromkeys(f"`{name}`" for name, _ in needed))
    if not names:
        return "Only a run can tell which programs it needs."
    return f"{listed(names)} {'is' if len(names) == 1 else 'are'} found."
