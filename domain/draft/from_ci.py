"""The checks that a project's CI runs: of all its commands, the plainest of each kind."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import takewhile

from attrs import frozen

from upheld.domain.draft.ci_files import CiJob, CiStep, ci_jobs
from upheld.domain.draft.effects import effects_of
from upheld.domain.draft.model import Draft
from upheld.domain.draft.portable import portable_line
from upheld.domain.evidence.record import Kind
from upheld.domain.shell.steps import Step, sole_step, steps_of
from upheld.domain.shell.syntax import TooComplexError
from upheld.domain.shell.words import is_literal, unknown
from upheld.domain.shell.wrappers import bare_name, is_shell
from upheld.domain.tools import maven, npm
from upheld.domain.tools.commands import checker_among, invocation_of, layers_of
from upheld.domain.tools.project import Folder, Project, Proposal
from upheld.domain.tools.python import environment_of
from upheld.domain.tools.python_tasks import lints_by_hooks
from upheld.domain.tools.registry import BY_PROGRAM
from upheld.domain.tools.tasks import is_chore, script_paths

MAX_COMMANDS = 1500  # looked at, in all of a project's CI
_TOP = "/top"  # stands for the folder in which steps start, so that a `cd ..` out of it shows
_SETS_UP = frozenset({"install", "add", "require", "remove", "update", "sync", "get", "download"})
# Tests mean something else without these. Other variables serve CI, and may hold its secrets.
_MATTERS = r"[A-Z]+_ENV|PYTHONPATH|DJANGO_SETTINGS_MODULE|NODE_OPTIONS|TZ"
# Words that name a side line of testing, in a command, a job or a file.
_SIDE_LINE = (
    r"(?i)(?<![a-z])(e2e|integration|bench\w*|perf|fuzz\w*|miri|nightly|downstream|smoke|examples?"
    r"|browsers?|wasm\w*|msrv|min(imal|imum)?|old|lowest|sanitizers?|release|publish|deploy|docs?)"
    r"(?![a-z])"
)


@frozen
class _Candidate:
    draft: Draft
    job: CiJob
    is_conditional: bool

    @property
    def is_plain(self) -> bool:
        effects = self.draft.effects
        return not (self.needs_service or effects.installs or self.is_side_line)

    @property
    def needs_service(self) -> bool:
        return _has_services(self.job) or self.draft.effects.needs_service

    @property
    def is_side_line(self) -> bool:
        run = re.sub(r"(-c|--configuration) \w+|--release", "", self.draft.proposal.run)
        return re.search(_SIDE_LINE, run) is not None

    @property
    def rank(self) -> tuple[bool, ...]:
        """The least comes first. Among equals, the order of the files decides."""
        return (
            self.is_side_line,
            self.needs_service,
            self.draft.effects.installs_on_machine,
            re.search(_SIDE_LINE, self.job.name) is not None,
            re.search(_SIDE_LINE, self.job.file) is not None,
            self.job.is_for_windows,
            _is_narrowed(self.draft),
            re.search(r"(?i)cov", f"{self.job.file} {self.job.name}") is not None,
            self.is_conditional,
            re.search(r"\btests?:\w", self.draft.proposal.run) is not None,
        )


def drafts_from_ci(project: Project, root: Folder) -> list[Draft]:
    chosen: list[_Candidate] = []
    for candidate in sorted(_candidates(project, root), key=lambda each: each.rank):
        if all(_adds_to(candidate, earlier) for earlier in chosen):
            chosen.append(candidate)
    return [each.draft for each in chosen]


def _adds_to(candidate: _Candidate, earlier: _Candidate) -> bool:
    """CI runs one suite in many ways, for versions, systems and features. One way is enough."""
    new, old = candidate.draft, earlier.draft
    if new.proposal.kind is not old.proposal.kind:
        return True
    if new.folder != old.folder or not new.shares_ecosystem(old):
        return not candidate.is_side_line
    if set(new.effects.commands) <= set(old.effects.commands):
        return False
    tools, old_tools = new.effects.tools, old.effects.tools
    if new.proposal.kind is not Kind.TESTS:
        return bool(tools - old_tools)
    is_another_job = not new.invocation.is_direct and bool(tools)
    is_beside = candidate.job is earlier.job and candidate.is_plain and not candidate.is_conditional
    packages, old_packages = _named_packages(new), _named_packages(old)
    is_another_package = bool(old_packages and packages - old_packages)
    return is_beside and (is_another_job or is_another_package or bool(tools - old_tools))


def _named_packages(draft: Draft) -> set[str]:
    """Those of a Cargo workspace to which its command is confined."""
    return set(draft.invocation.values_of("-p|--package") if draft.ecosystem == "rust" else ())


def _candidates(project: Project, root: Folder) -> Iterator[_Candidate]:
    looked_at = 0
    for job in ci_jobs(root):
        for step in job.steps:
            found = list(_in_step(project, root, job, step))
            for variant in () if found else step.variants:
                found += _in_step(project, root, job, variant)
            yield from found
            looked_at += (1 + step.script.count("\n")) * (1 + len(step.variants))
            if looked_at > MAX_COMMANDS:
                return


def _in_step(project: Project, root: Folder, job: CiJob, step: CiStep) -> Iterator[_Candidate]:
    source = f"{job.file}, job `{job.name}`"
    source += ", which also starts services" if _has_services(job) else ""
    for command in _commands(step):
        place = posixpath.relpath(command.folder, f"{_TOP}/{job.checkout}")
        if root.holds_product(place) and (
            draft := _draft(project, root.at(place), command, source)
        ):
            yield _Candidate(draft, job, step.is_conditional or command.nested)


def _draft(project: Project, folder: Folder, command: Step, source: str) -> Draft | None:
    """Builds are left to the tools' own offers, which know where the output goes."""
    goals = maven.default_goals(folder, invocation_of(command.words))
    line = portable_line(command._replace(words=(*command.words, *goals)))
    step = sole_step(line) if line and line.isprintable() else None
    if line is None or step is None or not _may_be_check(step.words, folder):
        return None
    line = _without_installing_targets(project, environment_of(folder).adopted(line), folder)
    effects = effects_of(project, line, folder.path)
    kind = effects.kind
    if kind is None or kind is Kind.BUILD or effects.is_unfit or effects.rewrites:
        return None
    env = {k: v for k, v in command.env.items() if re.fullmatch(_MATTERS, k) and _is_fixed(v)}
    proposal = Proposal(effects.ecosystem or "ci", kind, line, env=env, source=source)
    if effects.ecosystem == "node":
        proposal = npm.with_side_effects(folder, proposal)
    return None if lints_by_hooks(folder, proposal) else Draft(proposal, folder.path, effects)


def _without_installing_targets(project: Project, line: str, folder: Folder) -> str:
    """`make deps lint` becomes `make lint`."""
    if not re.fullmatch(r"make( \w[\w-]*){2,8}", line):
        return line
    targets = {name: effects_of(project, f"make {name}", folder.path) for name in line.split()[1:]}
    kept = [name for name, each in targets.items() if each.kind or not each.installs]
    return " ".join(["make", *kept]) if kept else line


def _commands(step: CiStep) -> list[Step]:
    """Those whose failure fails the step. CI's shells stop at the first."""
    variables = [f"{k}={shlex.quote(v)}" for k, v in step.env.items() if k.isidentifier()]
    script = "\n".join(["set -eo pipefail", *variables, step.script])
    try:
        steps = steps_of(script, f"{_TOP}/{step.folder}".removesuffix("/."), unknown("$HOME"))
    except TooComplexError:
        return []
    placed = takewhile(lambda each: not _loses_the_way(each), steps)
    return [each for each in placed if not (is_chore(each.words) or each.masked_by)]


def _loses_the_way(step: Step) -> bool:
    return step.program in ("cd", "pushd") and not is_literal(*step.words)


def _may_be_check(words: Sequence[str], folder: Folder) -> bool:
    """Whether a known tool or one of the project's own scripts is started, and not to set up."""
    program = bare_name(words[0])
    sets_up = _SETS_UP.intersection(words[:4])
    if sets_up or program.startswith("docker") or words[0].startswith(("/", "../")):
        return False
    files = script_paths(layers_of(words)[0], ".")
    if any(map(folder.text, files)):
        return True
    is_task = bool(files) and "/" not in words[0]
    return (
        program in BY_PROGRAM
        and not is_shell(program)
        and not (is_task and not checker_among(words))
    )


def _is_fixed(value: str) -> bool:
    return is_literal(value) and value.isprintable() and "$" not in value


def _has_services(job: CiJob) -> bool:
    starts = r"docker[ -]compose\b.* up\b|docker run .*(-d|--detach)\b"
    return job.has_services or any(re.search(starts, step.script) for step in job.steps)


def _is_narrowed(draft: Draft) -> bool:
    selects = "--(group|filter|test|doc|lib|package|no-default-features)|-k|-run|-tags"
    checker = checker_among(draft.invocation.words)
    return checker is not None and any(re.fullmatch(selects, a.option) for a in checker.arguments)
