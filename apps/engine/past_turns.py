"""Keeping what turns found, and recalling it for their branch. It stays in the private store."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

from upheld.domain.assessment.assess import Assessment
from upheld.domain.assessment.facts import Facts
from upheld.domain.errors import InputError, TreeGoneError
from upheld.domain.findings import Finding
from upheld.domain.gate.lasting import PastTurn, as_recalled, is_still_true, lasting
from upheld.domain.masking.masker import Masker
from upheld.domain.masking.nested import masked_throughout
from upheld.domain.private_state import TURN_FINDINGS
from upheld.engine.context import Context
from upheld.engine.private_state import PrivateValue

_TURNS_KEPT = 100


def keep_turn(context: Context, assessment: Assessment, masker: Masker) -> None:
    workspace = context.workspace
    turn = PastTurn(
        branch=workspace.names()[1],
        head=workspace.commit_of("HEAD") or "",
        tree=assessment.tree,
        changed=assessment.changed,
        findings=masked_throughout(lasting(assessment.findings), masker.mask_values),
    )
    kept = _kept(context)
    kept.put([*(kept.get() or ()), turn.to_json()][-_TURNS_KEPT:])


def found_by_turns(context: Context, base: str, facts: Facts) -> Iterator[Finding]:
    """What is still true of it, and is not in the branch's diff as well."""
    workspace, stored = context.workspace, _kept(context).get()
    commits = workspace.commits_since(base) if stored else ()
    told = {(each.file, each.test) for each in facts.in_diff if each.test}
    found: dict[object, Finding] = {}
    for turn in map(PastTurn.from_json, stored or ()):
        with suppress(TreeGoneError, InputError):  # its tree or its commit has been pruned
            since = {each.path for each in workspace.diff(turn.tree, facts.tree)}
            if not (
                turn.head in commits or _led_here(context, base, turn, {*facts.changed} - since)
            ):
                continue
            for each in (f for f in turn.findings if (f.file, f.test) not in told):
                content = workspace.read(facts.tree, each.file) if each.file else None
                if is_still_true(each, commits=commits, since=since, content=content):
                    found[each.kind, each.file, each.test, each.names] = as_recalled(each)
    yield from found.values()


def _led_here(context: Context, base: str, turn: PastTurn, as_it_left: Collection[str]) -> bool:
    """For a turn before the branch's first commit, or one whose commit has been rewritten."""
    workspace = context.workspace
    if turn.head != workspace.fork_point(base) and workspace.fork_point(turn.head) == turn.head:
        return False  # its work is in the base by now
    return turn.branch == workspace.names()[1] or any(path in as_it_left for path in turn.changed)


def _kept(context: Context) -> PrivateValue[Any]:
    return context.private(TURN_FINDINGS, context.workspace.checkout().worktree)
