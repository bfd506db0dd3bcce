"""From what a person names to the pins that are offered."""

from collections.abc import Iterator, Sequence
from posixpath import normpath

from upheld.domain.canonical import escaped
from upheld.domain.errors import InputError
from upheld.domain.handoff.deliveries import EXPECTATION, NOTE, is_in_tree, note_text
from upheld.domain.pins import Pin
from upheld.engine.context import Context
from upheld.engine.contracts import contract_if_any
from upheld.engine.handoff.offering import file_as_it_is, pin_files, worktree_key
from upheld.engine.reading import pin_named
from upheld.engine.standing import Standing


def gather(
    context: Context,
    *,
    files: Sequence[str],
    pins: Sequence[str],
    notes: Sequence[str],
    evidence: bool,
) -> list[Pin]:
    """Whatever can be refused is refused before anything is recorded."""
    named = [pin_named(context, prefix) for prefix in pins]
    if altered := [pin.id for pin in named if not pin.is_intact()]:
        raise InputError(f"Pin {altered[0][:12]} was altered. See `upheld audit`.")
    texts = [note_text(text) for text in notes]
    payloads = [file_as_it_is(context, path) for path in _expanded(context, files)]
    runs = _current_evidence(context) if evidence else []
    noted = [context.record(NOTE, {"text": text}) for text in texts]
    return [*named, *runs, *pin_files(context, payloads), *noted]


def leave_note(context: Context, text: str) -> Pin:
    return context.record(NOTE, {"text": note_text(text), "checkout": worktree_key(context)})


def expect(
    context: Context, files: Sequence[str], checks: Sequence[str], pins: Sequence[str]
) -> Pin:
    if not (files or checks or pins):
        raise InputError("Name the files, checks or pins that the handoff should deliver.")
    payload = {
        "files": sorted(set(map(escaped, _expected(context, files)))),
        "checks": sorted(set(map(escaped, checks))),
        "pins": sorted({pin_named(context, prefix).id for prefix in pins}),
    }
    return context.record(EXPECTATION, payload)


def _current_evidence(context: Context) -> list[Pin]:
    contract, standing = contract_if_any(context), Standing(context)
    tree = context.workspace.fingerprint(contract.reports)
    deciding = (standing.judge(check, tree).pin for check in contract.checks)
    return [pin for pin_id in deciding if pin_id for pin in context.ledger.starting_with(pin_id)]


def _expected(context: Context, names: Sequence[str]) -> Iterator[str]:
    """A folder stands for the files that it holds now. Any other may be yet to be written."""
    for name in map(normpath, names):
        if name == "." or context.files.names(_checked(name)):
            yield from filter(context.files.stamp, _expanded(context, [name]))
        else:
            yield name


def _expanded(context: Context, names: Sequence[str]) -> list[str]:
    """A folder stands for its files. A tracked file that is gone is handed over as absent."""
    workspace = context.workspace
    known: set[str] = set()
    paths: dict[str, None] = {}
    for name in map(normpath, names):
        if name != "." and context.files.stamp(_checked(name)):
            paths[name] = None
            continue
        if not known:
            trees = (workspace.fingerprint(), workspace.tree_of("HEAD"))
            known = {e.path for tree in trees for e in workspace.entries(tree) if e.is_file}
        within = [path for path in known if name == "." or f"{path}/".startswith(f"{name}/")]
        if not within:
            raise InputError(f"There is no file {name} in this work tree.")
        paths |= dict.fromkeys(sorted(within))
    return list(paths)


def _checked(name: str) -> str:
    if not is_in_tree(path := normpath(name)):
        raise InputError(f"{name} is not in the work tree. Only its files can be handed over.")
    return path
