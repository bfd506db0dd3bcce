"""Which use case each event calls. A handler imports what only it needs."""

import signal
from collections.abc import Callable, Mapping
from types import FrameType
from typing import Any

from upheld.adapters.git.workspace import GitWorkspace
from upheld.engine.contracts import contract_text
from upheld.hooks import answers
from upheld.hooks.answers import Answer
from upheld.hooks.call import Call

# The client ends a Stop hook at 600 s without a word, so the gate must give up first.
_SECONDS_FOR_CHECKS = 570


def answer(event: Mapping[str, Any], root: str, workspace: GitWorkspace) -> Answer:
    handler = _HANDLERS.get(str(event.get("hook_event_name")))
    if handler is None:
        return {}
    signal.signal(signal.SIGTERM, _unwind)
    call = Call(event, root, workspace)
    with call.context.ledger.kept_open():
        return handler(call) if call.here or contract_text(call.context) is not None else {}


def _session_start(call: Call) -> Answer:
    from upheld.engine.gate import briefing, heartbeat, session
    from upheld.engine.gate.taking_over import take_over

    if call.here is None:
        return _not_accepted(call)
    heartbeat.beat(call.here)
    session.update(call.context, call.speaker, lambda _: None)
    session.forget_old_sessions(call.context)
    remarks = list(briefing.on_contract(call.context, call.here.contract))
    notices = briefing.unsaid(call.context, call.speaker, remarks)
    texts = filter(None, [take_over(call.here, call.speaker), briefing.introduction(call.here)])
    return answers.context("SessionStart", list(texts)) | answers.notice(notices)


def _before_compaction(call: Call) -> Answer:
    from upheld.engine.gate.stopping import before_compaction

    if call.here:
        before_compaction(call.here, call.speaker, call.place)
    return {}


def _subagent_start(call: Call) -> Answer:
    from upheld.engine.gate.briefing import introduction

    return answers.context("SubagentStart", [introduction(call.here)] if call.here else [])


def _prompt(call: Call) -> Answer:
    from upheld.engine.gate.tracking import begin_turn

    by_person = not call.text("prompt").lstrip().startswith("<task-notification>")
    begin_turn(call.context, call.speaker, by_person=by_person)
    return {}


def _before_tool(call: Call) -> Answer:
    from upheld.hooks.tools import before_tool

    return before_tool(call)


def _after_tool(call: Call) -> Answer:
    from upheld.hooks.tools import after_tool

    after_tool(call)
    return {}


def _stop(call: Call) -> Answer:
    from upheld.domain.claims.reading import read_goal, read_message
    from upheld.engine.gate.stopping import Occasion, at_stop

    name = call.text("hook_event_name")
    if name == "SubagentStop" and not call.text("agent_type"):  # the summariser of a compaction
        return {}
    if call.here is None:
        return _not_accepted(call)
    if name == "TaskCompleted":
        message = read_goal(f"{call.text('task_subject')}\n\n{call.text('task_description')}")
    else:
        message = read_message(call.text("last_assistant_message"))
    occasion = Occasion.WAITING if _is_waiting(call) else Occasion.TURN_ENDS
    decision = at_stop(
        call.here,
        call.speaker,
        message,
        occasion if name == "Stop" else Occasion.PART_ENDS,
        open_place=call.place,
        seconds=_SECONDS_FOR_CHECKS,
    )
    return answers.block(decision.refusal) | answers.notice(decision.notices)


def _is_waiting(call: Call) -> bool:
    tasks = call.event.get("background_tasks")
    return isinstance(tasks, list) and any(
        isinstance(task, dict) and task.get("status", "running") in ("running", "pending")
        for task in tasks
    )


def _not_accepted(call: Call) -> Answer:
    from upheld.engine.gate.briefing import NOT_ACCEPTED, unsaid

    return answers.notice(unsaid(call.context, call.speaker, [NOT_ACCEPTED]))


def _unwind(number: int, frame: FrameType | None) -> None:
    """Leave by an exception, so that a running check's process group is ended too."""
    raise KeyboardInterrupt("the client ended the hook.")


_HANDLERS: Mapping[str, Callable[[Call], Answer]] = {
    "SessionStart": _session_start,
    "SubagentStart": _subagent_start,
    "UserPromptSubmit": _prompt,
    "PreToolUse": _before_tool,
    "PostToolUse": _after_tool,
    "PostToolUseFailure": _after_tool,
    "PreCompact": _before_compaction,
    "Stop": _stop,
    "SubagentStop": _stop,
    "TaskCompleted": _stop,
}
