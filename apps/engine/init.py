"""`init` and `accept`."""

import json
from typing import TYPE_CHECKING

from attrs import evolve, frozen

from upheld.domain.contracts.model import CONTRACT_FILE, Check
from upheld.domain.contracts.parsing import parse_contract
from upheld.domain.documents import parse_toml
from upheld.domain.evidence.record import Kind
from upheld.engine import contracts
from upheld.engine.contents import ProjectFiles
from upheld.engine.context import Context
from upheld.engine.doctor import is_installed

if TYPE_CHECKING:
    from upheld.domain.contracts.draft.model import Draft

_MANIFESTS = ("package.json", "composer.json", "pyproject.toml", "Cargo.toml")
_BLANK_CONTRACT = """\
# No check was found in this project. Name one, then run `upheld accept`:
#
# [checks.tests]
# run = "./run-tests"
"""


@frozen(kw_only=True)
class Accepted:
    contract: str  # its digest
    checks: dict[str, str]  # each check's command, by name
    required: tuple[str, ...]
    pin: str
    created: bool = False  # whether this call wrote the file
    notes: tuple[str, ...] = ()  # on what it then drafted


def init(context: Context) -> Accepted:
    """Whatever can be refused is refused before anything is written."""
    from upheld.domain.contracts.draft import draft_checks
    from upheld.domain.contracts.draft.text import contract_text

    def can_start(line: str, folder: str) -> bool:
        return is_installed(context, Check(name="draft", run=line, cwd=folder or ".")).ok

    existing = contracts.contract_text(context)
    if existing is not None:
        parse_contract(existing)
    context.ledger.heads()
    context.signer.create(context.identity)
    if existing is not None:
        return accept(context)
    drafts = draft_checks(ProjectFiles(context.files), can_start)
    text = _notes_on_malformed(ProjectFiles(context.files))
    text += contract_text(drafts) if drafts else _BLANK_CONTRACT
    context.files.write(CONTRACT_FILE, _requiring_what_starts(context, text).encode())
    notes = tuple(_on_rewriting(draft) for draft in drafts if draft.rewrites)
    return evolve(accept(context), created=True, notes=notes)


def _on_rewriting(draft: "Draft") -> str:
    where = "" if draft.folder == "." else f" in {draft.folder}"
    risk = f"`{draft.proposal.run}`{where} may rewrite your files"
    if draft.is_left_out:
        return f"{risk}, so it is only a comment in {CONTRACT_FILE}."
    return f"{risk}. Change that `run`, or the gate will stop starting it once it has."


def accept(context: Context) -> Accepted:
    contract, pin = contracts.accept(context)
    checks = {check.name: check.run for check in contract.checks}
    required = tuple(check.name for check in contract.required)
    return Accepted(contract=contract.digest, checks=checks, required=required, pin=pin.id)


def _notes_on_malformed(files: ProjectFiles) -> str:
    """The draft passes over such a manifest, so it would lack checks for no reason in sight."""
    notes = []
    for name in _MANIFESTS:
        try:
            if text := files.text(name):
                json.loads(text) if name.endswith(".json") else parse_toml(text)
        except (ValueError, RecursionError):
            notes.append(f"# {name} is malformed, so no check was taken from it.\n")
    return "".join(notes)


def _requiring_what_starts(context: Context, draft: str) -> str:
    """Projects often configure a linter that only their CI installs.

    Tests are never excused, and neither is a build that they need.
    """
    checks = parse_contract(draft.encode()).checks
    needed = {need.name for check in checks if check.kind is Kind.TESTS for need in check.needs}
    optional = [c for c in checks if c.kind is not Kind.TESTS and c.name not in needed]
    absent = [check.name for check in optional if not is_installed(context, check).ok]
    required = [check.name for check in checks if check.name not in absent]
    if not absent or not required:
        return draft
    return (
        f"{draft}\n[contract]\n"
        f"# Not installed here, so not required: {', '.join(absent)}.\n"
        f"require = {json.dumps(required)}\n"
    )
