"""Before and after a tool call."""

import os
from collections.abc import Iterator, Sequence

from upheld.domain.shell import guard
from upheld.domain.shell.line import Line, read_line
from upheld.engine.gate import briefing, tracking
from upheld.engine.gate.session import Place
from upheld.hooks import answers
from upheld.hooks.answers import Answer
from upheld.hooks.call import Call, inside
from upheld.hooks.places import settings_files
from upheld.wiring import own_paths

_FILE_TOOLS = {
    "Write": "file_path",
    "Edit": "file_path",
    "MultiEdit": "file_path",
    "NotebookEdit": "notebook_path",
}


def before_tool(call: Call) -> Answer:
    tool = call.text("tool_name")
    if tool in _FILE_TOOLS:
        return _before_edit(call, str(call.table("tool_input").get(_FILE_TOOLS[tool], "")))
    if tool in ("Bash", "Monitor"):
        return _before_command(call, _line(call, call.text("cwd")))
    if tool.startswith("mcp__") and call.here:
        tracking.before_call(call.here, call.speaker, call.text("tool_use_id"))
    return {}


def after_tool(call: Call) -> None:
    from upheld.hooks.results import goes_on, result_of

    call_id, is_shell = call.text("tool_use_id"), call.text("tool_name") == "Bash"
    opened = tracking.open_calls(call.context, call.speaker, call_id)
    for root, folder in opened.items():
        # `cwd` now follows the line's own `cd`, so the line is read from where it started.
        line = _line(call, folder) if is_shell else None
        if place := call.place(root):
            running = goes_on(call) or bool(line and line.detached)
            trees = tracking.after_call(place, call.speaker, call_id, goes_on=running)
            if trees and line and not running and (result := result_of(call)):
                from upheld.engine.gate.witnessing import record_call

                record_call(place, line, result, *trees)


def _before_edit(call: Call, path: str) -> Answer:
    path = os.path.join(call.text("cwd"), os.path.expanduser(path))
    guarded = _guarded(call)
    if any(guard.is_guarded(form(path), guarded) for form in (os.path.abspath, os.path.realpath)):
        return answers.deny(
            f"{path} holds Upheld's record, keys or hooks. Ask a person to change it."
        )
    place = call.place_around(path)
    relative = place and inside(place, path)
    if not place or not relative:
        tracking.note_elsewhere(call.context, call.speaker, [path])
        return {}
    tracking.before_edit(place, call.speaker, relative)
    warnings = briefing.unsaid(call.context, call.speaker, [*briefing.on_edits(place, [relative])])
    return answers.context("PreToolUse", warnings)


def _before_command(call: Call, line: Line) -> Answer:
    if reason := guard.refusal(line, _guarded(call)):
        return answers.deny(reason)
    if not line.could_write:
        return {}
    for place in _places_of(call, line):
        tracking.before_call(
            place,
            call.speaker,
            call.text("tool_use_id"),
            folder=os.path.realpath(call.text("cwd")),
            named=[name for path in line.file_names if (name := inside(place, path))],
            brings_history=line.brings_history,
        )
    if outside := [path for path in line.file_names if not path.startswith(call.root + os.sep)]:
        tracking.note_elsewhere(call.context, call.speaker, outside)
    return {}


def _places_of(call: Call, line: Line) -> Iterator[Place]:
    places = (call.here, *map(call.place_around, (line.folder, *line.file_names)))
    yield from {place.root: place for place in places if place}.values()


def _line(call: Call, folder: str) -> Line:
    command = str(call.table("tool_input").get("command", "")).encode(errors="replace").decode()
    return read_line(command, os.path.realpath(folder or call.root), os.path.expanduser("~"))


def _guarded(call: Call) -> Sequence[str]:
    project = os.environ.get("CLAUDE_PROJECT_DIR") or call.root
    paths = {*own_paths(call.workspace), *settings_files(call.root), *settings_files(project)}
    return sorted(paths | set(map(os.path.realpath, paths)))
