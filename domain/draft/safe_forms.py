"""For a check that would rewrite the project's files, a line that does its job and does not.

A package's script is taken apart at its `&&`. A linter or a test runner loses the option that makes
it write, and any other step that writes is left out.
"""

import re
from collections.abc import Iterator, Sequence

from attrs import evolve

from upheld.domain.draft.effects import effects_of
from upheld.domain.draft.model import Draft, draft_of
from upheld.domain.draft.side_effects import rewrites
from upheld.domain.draft.workspaces import Package
from upheld.domain.evidence.record import Kind
from upheld.domain.tools import npm
from upheld.domain.tools.project import Folder, Project

_RUNS_A_SCRIPT = r"(?:p?npm|yarn|bun)(?: run(?:-script)?)?(?: -s| --silent)? ([\w:.-]+)"
_ONLY_CHECKING = (
    (r"(\b(?:prettier|oxfmt)\b.*) (?:--write|-w)(?!\S)", r"\1 --check"),
    (r" (?:--fix|--write|--unsafe|--apply(?:-unsafe)?|--update(?:Snapshot)?|-u)(?!\S)", ""),
)
# Such a step means something else outside its script.
_NOT_PORTABLE = r"[;|&<>$\n]|^cd "
_MOST_NESTED_SCRIPTS = 8


class _NoSafeFormError(Exception):
    pass


def made_safe(
    project: Project, draft: Draft, root: Folder, packages: Sequence[Package], *, is_needed: bool
) -> Draft:
    """The draft, or its safe form, or else the draft marked as one that `rewrites`.

    A build that no test needs is cheap to do without, so it does not get the benefit of a doubt.
    """
    folder, proposal = root.at(draft.folder), draft.proposal
    is_build = proposal.kind is Kind.BUILD
    fans_out = is_build and draft.effects.runs(npm.FANS_OUT)
    if fans_out and any(rewrites(project, each.folder, "npm run build") for each in packages):
        return evolve(draft, rewrites=True)
    safe: Draft | None = draft
    if rewrites(project, folder, proposal.run):
        safe = _safe_form(project, folder, draft)
    in_doubt = is_build and not is_needed
    if safe is None or rewrites(project, folder, safe.proposal.run, in_doubt=in_doubt):
        return evolve(draft, rewrites=True)
    return safe


def _safe_form(project: Project, folder: Folder, draft: Draft) -> Draft | None:
    proposal = draft.proposal
    try:
        line = " && ".join(_safe_steps(project, folder, proposal.kind, proposal.run, depth=0))
    except _NoSafeFormError:
        return None
    source = f"{proposal.source}, less what makes `{proposal.run}` rewrite your files"
    safe = draft_of(project, evolve(proposal, run=line, source=source), draft.folder)
    is_build = proposal.kind is Kind.BUILD
    return safe if (_builds(safe) if is_build else proposal.kind in safe.effects.kinds) else None


def _safe_steps(
    project: Project, folder: Folder, kind: Kind, step: str, depth: int
) -> Iterator[str]:
    if not rewrites(project, folder, step):
        if not step.isprintable() or re.search(_NOT_PORTABLE, step):
            raise _NoSafeFormError
        yield npm.outside_a_script(npm.manager_of(folder), step)
    elif (script := re.fullmatch(_RUNS_A_SCRIPT, step)) and depth < _MOST_NESTED_SCRIPTS:
        for text in npm.scripts_run_by(folder, script[1]):
            for inner in text.split("&&"):
                yield from _safe_steps(project, folder, kind, inner.strip(), depth + 1)
    elif depth == 0 or _hides_other_work(project, folder, step):
        raise _NoSafeFormError
    else:
        for pattern, replacement in _ONLY_CHECKING:
            step = re.sub(pattern, replacement, step)
        is_own_job = kind is Kind.LINT or kind in effects_of(project, step, folder.path).kinds
        if is_own_job and not rewrites(project, folder, step):
            yield from _safe_steps(project, folder, kind, step, depth)


def _hides_other_work(project: Project, folder: Folder, step: str) -> bool:
    """As `run-p build:*` does, which cannot be left out for the sake of one of its jobs."""
    return len(effects_of(project, step, folder.path).commands) > 1


def _builds(draft: Draft) -> bool:
    """What is left may only clean up, or check."""
    idle = r"(npx --no-install |pnpm exec |yarn |bun run )?(rimraf|del|del-cli|shx|premove)\b"
    busy = [command for command in draft.effects.commands if not re.match(idle, command)]
    return bool(busy) and draft.effects.kind is not Kind.LINT
