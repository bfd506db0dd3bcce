"""`init` and `accept`."""

import json

from attrs import frozen

from upheld.domain.contracts.model import CONTRACT_FILE, Check
from upheld.domain.contracts.parsing import parse_contract
from upheld.domain.documents import parse_toml
from upheld.domain.draft import draft_contract
from upheld.domain.evidence.record import Kind
from upheld.domain.files import MANIFESTS
from upheld.engine import contracts
from upheld.engine.contents import ProjectFiles
from upheld.engine.context import Context
from upheld.engine.doctor import is_installed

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


def init(context: Context) -> Accepted:
    """Whatever can be refused is refused before anything is written."""

    def can_start(line: str, folder: str) -> bool:
        return is_installed(context, Check(name="draft", run=line, cwd=folder or ".")).ok

    existing = contracts.contract_text(context)
    if existing is not None:
        parse_contract(existing)
    context.ledger.heads()
    context.signer.create(context.identity)
    if existing is None:
        workspace = context.workspace
        committed = [entry.path for entry in workspace.entries(workspace.tree_of("HEAD"))]
        draft = draft_contract(ProjectFiles(context.files), can_start, committed) or _BLANK_CONTRACT
        draft = _notes_on_malformed(ProjectFiles(context.files)) + draft
        context.files.write(CONTRACT_FILE, _requiring_what_starts(context, draft).encode())
    return accept(context, created=existing is None)


def accept(context: Context, *, created: bool = False) -> Accepted:
    contract, pin = contracts.accept(context)
    checks = {check.name: check.run for check in contract.checks}
    required = tuple(check.name for check in contract.required)
    return Accepted(
        contract=contract.digest, checks=checks, required=required, pin=pin.id, created=created
    )


def _notes_on_malformed(files: ProjectFiles) -> str:
    """The draft passes over such a manifest, so it would lack checks for no reason in sight."""
    notes = []
    for name in (each for each in MANIFESTS if each.endswith((".json", ".toml"))):
        try:
            if text := files.text(name):
                json.loads(text) if name.endswith(".json") else parse_toml(text)
        except (ValueError, RecursionError):
            notes.append(f"# {name} is malformed, so no check was taken from it.\n")
    return "".join(notes)


def _requiring_what_starts(context: Context, draft: str) -> str:
    """Projects often configure a linter that only CI installs, or a build that rewrites files.

    Tests are never excused, and neither is a build that they need.
    """
    checks = parse_contract(draft.encode()).checks
    needed = {need.name for check in checks if check.kind is Kind.TESTS for need in check.needs}
    optional = [c for c in checks if c.kind is not Kind.TESTS and c.name not in needed]
    excused = {
        "Not installed here": [c.name for c in optional if not is_installed(context, c).ok],
        "May rewrite your files": [c.name for c in optional if not c.unasked],
    }
    required = [c.name for c in checks if not any(c.name in names for names in excused.values())]
    if len(required) in (0, len(checks)):
        return draft
    comments = (f"# {why}, so not required: {', '.join(x)}.\n" for why, x in excused.items() if x)
    return f"{draft}\n[contract]\n{''.join(comments)}require = {json.dumps(required)}\n"
