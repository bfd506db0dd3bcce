"""Following a session's tool calls, to learn which changes are its own."""

from collections.abc import Collection
from typing import Any

from upheld.domain.evidence.record import EVIDENCE
from upheld.engine.context import Context
from upheld.engine.gate.editors import edited_by_others, note_edits
from upheld.engine.gate.session import Place, Session, Speaker, recall, update

_ELSEWHERE_KEPT = 200


def begin_turn(context: Context, speaker: Speaker, *, by_person: bool) -> None:
    """A prompt that is not a person's reports background work, and the turn goes on."""

    def change(session: Session) -> None:
        if not by_person:
            session.changed = any(work.recent for work in session.places.values())
            return
        session.turn += 1
        session.turn_began = context.clock.now().timestamp()
        session.changed, session.refusals = False, {}
        for work in session.places.values():
            work.open_calls = {}  # from here on, a change could as well be the person's

    update(context, speaker, change)


def before_edit(place: Place, speaker: Speaker, path: str) -> None:
    """A tool is about to write one file. If it then does not, the file will show no change."""
    origin = recall(place.context, speaker).work(place.root).recent.get(path)
    _note_head(place, speaker)
    attribute(place, speaker, origin or _fingerprint(place), own=[path])


def note_elsewhere(context: Context, speaker: Speaker, paths: Collection[str]) -> None:
    def change(session: Session) -> None:
        session.elsewhere = [*dict.fromkeys([*session.elsewhere, *paths])][-_ELSEWHERE_KEPT:]

    update(context, speaker, change)


def before_call(
    place: Place,
    speaker: Speaker,
    call_id: str,
    *,
    folder: str = "",
    named: Collection[str] = (),
    brings_history: bool = False,
) -> None:
    """A call that could write anything is about to start. `named` are the paths that it names."""
    _note_head(place, speaker)
    call = {
        "time": place.context.clock.now().timestamp(),
        "tree": _fingerprint(place),
        "folder": folder,
        "named": list(named),
        "brings_history": brings_history,
        "subagent": speaker.subagent,
    }
    update(place.context, speaker, lambda s: s.work(place.root).open_calls.update({call_id: call}))


def open_calls(context: Context, speaker: Speaker, call_id: str) -> dict[str, str]:
    """For each work tree that a call was followed in, the folder in which it started."""
    return {
        root: work.open_calls[call_id]["folder"]
        for root, work in recall(context, speaker).places.items()
        if call_id in work.open_calls
    }


def after_call(
    place: Place, speaker: Speaker, call_id: str, *, goes_on: bool = False
) -> tuple[str, str] | None:
    """Attribute what the call changed. Returns the trees before and after it, if it was seen."""
    call = recall(place.context, speaker).work(place.root).open_calls.get(call_id)
    if call is None:
        return None
    tree = _fingerprint(place)
    _settle(place, speaker, call, tree)
    if not goes_on:
        update(place.context, speaker, lambda s: s.work(place.root).open_calls.pop(call_id, None))
    return call["tree"], tree


def settle_open_calls(place: Place, speaker: Speaker, session: Session) -> None:
    """A call that went into the background never reports its end."""
    if calls := session.work(place.root).open_calls:
        tree = _fingerprint(place)
        for call in calls.values():
            _settle(place, speaker._replace(subagent=call["subagent"]), call, tree)


def attribute(
    place: Place,
    speaker: Speaker,
    before: str,
    *,
    own: Collection[str],
    incidental: Collection[str] = (),
    brought: Collection[str] = (),
    after: str = "",
    returned: Collection[str] = (),
) -> None:
    """Put down changes made to the tree `before`. What was `brought` came with the tree `after`.

    The `returned` among it are the session's own edits, which a checkout had displaced.
    """
    mark = _newest_run(place)

    def change(session: Session) -> None:
        work = session.work(place.root)
        if work.baseline is None:
            work.baseline, work.mark = before, mark
        work.turn_tree = work.turn_tree or before
        if own and not work.recent and before != work.left:
            work.resumed = before
        for path in work.recent.keys() & brought:
            work.parked.setdefault(path, [before, work.edits[path], work.recent[path]])
        # A rebase or a merge carries the session's edits along, so they still need judging.
        for origins in (work.edits, work.recent):
            origins.update(dict.fromkeys(origins.keys() & brought, after))
        for path in work.parked.keys() & returned:
            _, work.edits[path], work.recent[path] = work.parked.pop(path)
        work.brought = sorted({*work.brought, *brought})
        deliberate = {*work.edits} - {*work.incidental} | {*own} - {*incidental}
        work.edits = dict.fromkeys(own, before) | work.edits
        work.recent = dict.fromkeys(own, before) | work.recent
        work.incidental = sorted({*work.edits} - deliberate)
        if own:
            session.changed = True
            session.last_place[speaker.subagent] = place.root
            work.editors = sorted({*work.editors, speaker.subagent})

    update(place.context, speaker, change)
    if own:
        note_edits(place, speaker, set(own))


def _settle(place: Place, speaker: Speaker, call: dict[str, Any], tree: str) -> None:
    if tree == call["tree"]:
        return
    workspace = place.context.workspace
    changed = {change.path for change in workspace.diff(call["tree"], tree)}
    unnamed = changed - set(call["named"])
    theirs = unnamed & edited_by_others(place, speaker, since=call["time"])
    brought: set[str] = set()
    if call["brings_history"]:
        uncommitted = {change.path for change in workspace.diff(workspace.tree_of("HEAD"), tree)}
        brought = unnamed - uncommitted
    own = changed - theirs - brought
    attribute(
        place,
        speaker,
        call["tree"],
        own=own,
        incidental=own & unnamed,
        brought=brought,
        after=tree,
        returned=_returned(place, speaker, brought, tree),
    )


def _returned(place: Place, speaker: Speaker, brought: set[str], tree: str) -> set[str]:
    """Those that are again as the session had them, as when it merges its own branch."""
    parked = recall(place.context, speaker).work(place.root).parked if brought else {}
    trees = {path: parked[path][0] for path in brought & parked.keys()}
    differing = {old: dict(place.context.workspace.diff(old, tree)) for old in {*trees.values()}}
    return {path for path, old in trees.items() if path not in differing[old]}


def _newest_run(place: Place) -> int:
    """The order of the last trusted run of any check."""
    ledger, trusted = place.context.ledger, place.context.witnesses()
    histories = (ledger.find(EVIDENCE, ("invocation", c.invocation)) for c in place.contract.checks)
    return max(
        (next((p.order for p in runs if p.key in trusted), 0) for runs in histories), default=0
    )


def _note_head(place: Place, speaker: Speaker) -> None:
    if recall(place.context, speaker).work(place.root).head is None:
        head = place.context.workspace.commit_of("HEAD") or ""
        update(place.context, speaker, lambda s: setattr(s.work(place.root), "head", head))


def _fingerprint(place: Place) -> str:
    return place.context.workspace.fingerprint(place.contract.reports)
