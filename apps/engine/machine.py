"""What `doctor` says of the machine: its git, its SQLite, and the stores' place and size."""

from collections.abc import Iterator

from upheld.domain.confinement import Confiner
from upheld.domain.machine import LEAST_GIT, LEAST_GIT_FOR_SYNC, Machine, dotted
from upheld.domain.wording import size_in_words
from upheld.engine.doctor import Finding, Note


def machine_findings(machine: Machine) -> Iterator[Finding]:
    yield _git(machine)
    if machine.shares_ledger:
        yield Note.of(
            "storage",
            f"The ledger is on a shared file system ({machine.file_system}), where use from two "
            "machines or containers can damage it. Set UPHELD_LEDGER to a file on a local disk.",
        )
    if machine.has_wal_reset_bug:
        yield Note.of(
            "SQLite",
            f"Python's SQLite is {dotted(machine.sqlite)}. Before 3.51.3, a very rare race between "
            "writers can damage a database. `upheld sync` keeps a copy of the ledger.",
        )
    sizes = (f"{name} {size_in_words(size)}" for name, size in machine.stores.items())
    yield Finding("disk", True, f"{', '.join(sizes) or 'Nothing is stored yet'}.")


def confinement_finding(confiner: Confiner) -> Finding:
    if confiner.name:
        return Finding("confinement", True, f"Experiments are confined by {confiner.name}.")
    if confiner.is_disposable:
        return Note.of(
            "confinement", "This machine is declared disposable, so nothing is confined."
        )
    lack = "Nothing here can confine a run, so no experiment is run, nor a sandboxed agent's check."
    return Note.of("confinement", f"{lack} {confiner.advice}")


def _git(machine: Machine) -> Finding:
    found = f"This is git {dotted(machine.git)}"
    if machine.git < LEAST_GIT:
        return Finding("git", False, f"{found}. Upgrade it to {dotted(LEAST_GIT)} or later.")
    if machine.git < LEAST_GIT_FOR_SYNC:
        return Note.of("git", f"{found}, and `upheld sync` needs {dotted(LEAST_GIT_FOR_SYNC)}.")
    return Finding("git", True, f"{found}.")
