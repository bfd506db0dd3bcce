"""`doctor`: is everything in place, in the project and on the machine?"""

import re
import shlex
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from attrs import evolve, frozen

from upheld.domain.confinement import Confiner
from upheld.domain.contracts.model import CONTRACT_FILE, Check
from upheld.domain.contracts.run_line import NeededProgram, needed_programs
from upheld.domain.errors import InputError, LedgerError, UpheldError
from upheld.domain.ledger.audit import audit
from upheld.domain.machine import LEAST_GIT, LEAST_GIT_FOR_SYNC, Machine, dotted
from upheld.domain.wording import counted, listed, size_in_words
from upheld.engine.context import Context
from upheld.engine.contracts import accepted, contract_on_disk

_MOST_AUDITED = 200
# The project's folder is taken off the path first, so that none of its code is imported.
_FINDS_MODULE = (
    "import sys; sys.path = [each for each in sys.path if each]; "
    "from importlib.util import find_spec; sys.exit(find_spec(sys.argv[1]) is None)"
)


@frozen
class Diagnosis:
    """How one part of the set-up stands."""

    name: str
    ok: bool
    message: str
    is_note: bool = False  # something to know, which is no problem

    @classmethod
    def note(cls, name: str, message: str) -> "Diagnosis":
        return cls(name, True, message, is_note=True)


def diagnose(context: Context) -> Iterator[Diagnosis]:
    """Each part in turn, skipping those that an earlier fault would only repeat."""
    yield (repository := _probed("repository", partial(_repository, context)))
    yield (key := _probed("key", partial(_key, context)))
    if not repository.ok:
        return
    yield (ledger := _probed("ledger", partial(_ledger, context)))
    yield (contract := _probed("contract", partial(_contract, context)))
    if not contract.ok:
        return
    if key.ok and ledger.ok:
        yield _probed("acceptance", partial(_acceptance, context))
    on_disk = contract_on_disk(context)
    for check in on_disk.checks:
        found = is_installed(context, check)
        is_excused = not found.ok and check not in on_disk.required
        yield (
            Diagnosis.note(found.name, f"{found.message} It is not required.")
            if is_excused
            else found
        )


def is_installed(context: Context, check: Check) -> Diagnosis:
    """For `python -m mypy`, the module must be there as well as the program."""
    found = can_start(context, check)
    if found.ok and (module := re.match(r"(\S*python3?) -m (\w+)", check.run)):
        line = f"{module[1]} -c '{_FINDS_MODULE}' {module[2]}"
        lookup = evolve(check.command, line=line, timeout=10)
        if context.commands.run(lookup, lambda _: None).exit_code != 0:
            lack = f"`{module[1]}` has no module {module[2]}. Install it, or correct `run`."
            return Diagnosis(found.name, False, lack)
    return found


def can_start(context: Context, check: Check) -> Diagnosis:
    """Whether the shell finds the programs that the check starts. The check itself is not run."""
    return _probed(f"check {check.name}", partial(_programs, context, check))


def _probed(name: str, probe: Callable[[], str]) -> Diagnosis:
    try:
        return Diagnosis(name, True, probe())
    except UpheldError as error:
        return Diagnosis(name, False, str(error))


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
    for program in needed or [NeededProgram("sh", check.cwd)]:
        name, folder = program.name, program.folder
        lookup = evolve(
            check.command, line=f"command -v {shlex.quote(name)}", cwd=folder, timeout=10
        )
        ending = context.commands.run(lookup, lambda _: None)
        if ending.exit_code != 0:
            raise InputError(
                ending.error or f"`{name}` is not found. Install it, or correct `run`."
            )
    names = list(dict.fromkeys(f"`{program.name}`" for program in needed))
    if not names:
        return "Only a run can tell which programs it needs."
    return f"{listed(names)} {'is' if len(names) == 1 else 'are'} found."


def diagnose_machine(machine: Machine) -> Iterator[Diagnosis]:
    yield _git(machine)
    if machine.shares_ledger:
        yield Diagnosis.note(
            "storage",
            f"The ledger is on a shared file system ({machine.file_system}), where use from two "
            "machines or containers can damage it. Set UPHELD_LEDGER to a file on a local disk.",
        )
    if machine.has_wal_reset_bug:
        yield Diagnosis.note(
            "SQLite",
            f"Python's SQLite is {dotted(machine.sqlite)}. Before 3.51.3, a very rare race between "
            "writers can damage a database. `upheld sync` keeps a copy of the ledger.",
        )
    sizes = (f"{name} {size_in_words(size)}" for name, size in machine.stores.items())
    yield Diagnosis("disk", True, f"{', '.join(sizes) or 'Nothing is stored yet'}.")


def diagnose_confinement(confiner: Confiner) -> Diagnosis:
    if confiner.name:
        return Diagnosis("confinement", True, f"Experiments are confined by {confiner.name}.")
    if confiner.is_disposable:
        return Diagnosis.note(
            "confinement", "This machine is declared disposable, so nothing is confined."
        )
    lack = "Nothing here can confine a run, so no experiment is run, nor a sandboxed agent's check."
    return Diagnosis.note("confinement", f"{lack} {confiner.advice}")


def _git(machine: Machine) -> Diagnosis:
    found = f"This is git {dotted(machine.git)}"
    if machine.git < LEAST_GIT:
        return Diagnosis("git", False, f"{found}. Upgrade it to {dotted(LEAST_GIT)} or later.")
    if machine.git < LEAST_GIT_FOR_SYNC:
        return Diagnosis.note(
            "git", f"{found}, and `upheld sync` needs {dotted(LEAST_GIT_FOR_SYNC)}."
        )
    return Diagnosis("git", True, f"{found}.")
