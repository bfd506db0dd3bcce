"""A session that was begun by a release with no journal, which kept its state as one JSON value."""

from collections.abc import Callable, Mapping
from typing import Any

from upheld.domain.gate.session import Displaced, Edit, Session, SessionEdits
from upheld.domain.journal.entries import CallBegan

FORMAT_1 = "session/1/"  # before a session's id, its name in the ledger's private store


def from_format_1(old: Mapping[str, Any], time_after: Callable[[int], float]) -> Session:
    """`time_after` gives a time just after the pin of some order was written."""
    return Session(
        began=old["began"],
        turn_began=old["turn_began"],
        turn=old["turn"],
        model=old["model"],
        is_followed=True,
        has_edited=old["changed"],
        refusals=old["refusals"],
        said=old["said"],
        elsewhere=old["elsewhere"],
        last_root=old["last_place"],
        trees={
            root: _edits(root, work, old["turn_began"], time_after)
            for root, work in old["places"].items()
        },
    )


def _edits(
    root: str, work: Mapping[str, Any], time: float, time_after: Callable[[int], float]
) -> SessionEdits:
    incidental = set(work["incidental"])
    first_edit = time_after(work["mark"]) if work["baseline"] else None
    return SessionEdits(
        files={
            path: Edit(tree, work["recent"].get(path), [time], deliberate=path not in incidental)
            for path, tree in work["edits"].items()
        },
        head=work["head"],
        baseline=work["baseline"],
        baseline_time=first_edit,
        last_judged=work["left"],
        resumed_on=work["resumed"],
        resumed_time=first_edit or 0,
        admitted=work["disclosed"],
        open_calls={
            call_id: CallBegan(root=root, call_id=call_id, **call)
            for call_id, call in work["open_calls"].items()
        },
        turn_start=work["turn_tree"],
        from_git=set(work["brought"]),
        displaced={path: Displaced(*trees) for path, trees in work["parked"].items()},
        editors=set(work["editors"]),
    )
