"""The shell steps in a project's CI files: GitHub Actions, GitLab CI and CircleCI."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from itertools import islice, product
from typing import Any

import yaml
from attrs import evolve, field, frozen

from upheld.domain.tools.project import Folder

MAX_FILE_CHARS = 200_000
MAX_WORKFLOWS = 60
MAX_STEPS = 300  # of one job
MAX_OPEN_BRACKETS = 32
_MAX_VARIANTS = 24  # of one matrix
_MAX_NESTING = 4  # of lists, and of what one definition takes from another

_WORKFLOWS = ".github/workflows"
_ON_EVERY_CHANGE = ("push", "pull_request", "merge_group", "workflow_call")
_EXPRESSION = r"\$\{\{([^{}]*(?:\{\d\}[^{}]*)*)\}\}|<< *((?:parameters|pipeline)\.[\w.-]+) *>>"
_OTHER_SYSTEM = r"(?i)(==|contains\(|startswith\()[^&|]*(windows|macos)"
# Actions that only start a command. The braces name their inputs.
_ACTIONS = {
    "actions-rs/cargo": "cargo {command} {args}",
    "astral-sh/ruff-action": "ruff check .",
    "coactions/setup-xvfb": "{run}",
    "golangci/golangci-lint-action": "golangci-lint run",
    "gradle/gradle-build-action": "./gradlew {arguments}",
    "nick-fields/retry": "{command}",
}

Table = Mapping[str, Any]


@frozen
class CiStep:
    script: str  # what only CI could fill in reads as a shell variable that is not set
    folder: str = "."
    env: Mapping[str, str] = field(factory=dict)
    is_conditional: bool = False
    variants: tuple["CiStep", ...] = ()  # the same, with each row of the job's matrix filled in


@frozen
class CiJob:
    file: str
    name: str
    steps: list[CiStep]
    has_services: bool = False
    is_for_windows: bool = False
    checkout: str = "."  # where the project lies, from the folder in which steps start


class _Loader(yaml.BaseLoader):
    def fetch_more_tokens(self) -> None:
        """For each token, the scanner looks at every bracket that is open."""
        if self.flow_level > MAX_OPEN_BRACKETS:
            raise yaml.YAMLError
        super().fetch_more_tokens()


def ci_jobs(root: Folder) -> Iterator[CiJob]:
    """Those that judge an ordinary change. A file that is too long or malformed has none."""
    names = sorted(name for name in root.names(_WORKFLOWS) if name.endswith((".yml", ".yaml")))
    for name in names[:MAX_WORKFLOWS]:
        yield from _github_jobs(root, f"{_WORKFLOWS}/{name}")
    yield from _gitlab_jobs(root, ".gitlab-ci.yml")
    yield from _circleci_jobs(root, ".circleci/config.yml")


def read_yaml(root: Folder, path: str) -> Table:
    """Every scalar stays text, so `on` is no boolean and `3.10` no number. Tags build nothing."""
    text = root.text(path)
    try:
        return _table(yaml.load(text, _Loader)) if len(text) <= MAX_FILE_CHARS else {}
    except (yaml.YAMLError, RecursionError, ValueError):
        return {}


def texts_in(value: object) -> list[str]:
    """A text, or those in a list, which aliases may have nested."""
    items = [value]
    for _ in range(_MAX_NESTING):
        flat = (each for item in items for each in (item if isinstance(item, list) else [item]))
        items = list(islice(flat, MAX_STEPS))
    return [item for item in items if isinstance(item, str)]


def _github_jobs(root: Folder, file: str) -> Iterator[CiJob]:
    workflow = read_yaml(root, file)
    if not _runs_on_changes(workflow.get("on")):
        return
    for name in _table(workflow.get("jobs")):
        job = _table(workflow, "jobs", name)
        steps = _with_local_actions(root, _tables(job.get("steps")))
        checkout = _own_checkout(steps)
        if checkout is None or job.get("continue-on-error") == "true":
            continue
        defaults = {**_table(workflow, "defaults", "run"), **_table(job, "defaults", "run")}
        env = _variables(workflow.get("env")) | _variables(job.get("env"))
        rows = _matrix_rows(_table(job, "strategy", "matrix"))
        yield CiJob(
            file,
            name,
            [
                _github_step({**defaults, **step}, env, rows)
                for step in steps
                if step.get("continue-on-error") != "true"
                and not re.search(_OTHER_SYSTEM, _text(step.get("if")))
            ],
            has_services="services" in job,
            is_for_windows="windows" in _text(job.get("runs-on")),
            checkout=_filled(checkout, _known_values(env)),
        )


def _runs_on_changes(triggers: object) -> bool:
    events = set(texts_in(triggers)) | set(_table(triggers))
    push = _table(triggers, "push")
    if "tags" in push and "branches" not in push:
        events.discard("push")
    return not events.isdisjoint(_ON_EVERY_CHANGE)


def _with_local_actions(root: Folder, steps: list[Table]) -> list[Table]:
    spelt_out: list[Table] = []
    for step in steps:
        if (action := _text(step.get("uses"))).startswith("./") and ".." not in action:
            found = read_yaml(root, f"{action}/action.yml") or read_yaml(
                root, f"{action}/action.yaml"
            )
            spelt_out += _tables(_table(found, "runs").get("steps"))
        else:
            spelt_out.append(step)
    return spelt_out[:MAX_STEPS]


def _own_checkout(steps: list[Table]) -> str | None:
    """Where a job puts this project. None if it checks out only others."""
    checkouts = [
        _variables(step.get("with"))
        for step in steps
        if _text(step.get("uses")).startswith("actions/checkout")
    ]
    own = [each for each in checkouts if "github." in each.get("repository", "github.")]
    return own[0].get("path", ".") if own else None if checkouts else "."


def _github_step(step: Table, job_env: Mapping[str, str], rows: list[dict[str, str]]) -> CiStep:
    inputs = _variables(step.get("with"))
    action = _ACTIONS.get(_text(step.get("uses")).partition("@")[0], "")
    script = _text(step.get("run")) or re.sub(r"{(\w+)}", lambda m: inputs.get(m[1], ""), action)
    folder = inputs.get("working-directory") or _text(step.get("working-directory"))
    env = {**job_env, **_variables(step.get("env"))}
    fixed, known = _fixed(env), _known_values(env)

    def filled(values: Mapping[str, str]) -> CiStep:
        place = posixpath.normpath(_filled(folder, values))
        return CiStep(_filled(script, values), place, fixed, "if" in step)

    varies = "matrix." in script + folder
    return evolve(filled(known), variants=tuple(filled(known | row) for row in rows if varies))


def _fixed(env: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in env.items() if "$" not in value}


def _known_values(env: Mapping[str, str]) -> dict[str, str]:
    return {"github.workspace": ".", **{f"env.{k}": v for k, v in _fixed(env).items()}}


def _matrix_rows(matrix: Table) -> list[dict[str, str]]:
    axes = {
        name: values
        for name, values in matrix.items()
        if isinstance(values, list) and name not in ("include", "exclude")
    }
    crossed = islice(product(*axes.values()), _MAX_VARIANTS) if axes else ()
    rows = [
        *(dict(zip(axes, row, strict=True)) for row in crossed),
        *_tables(matrix.get("include")),
    ]
    return [
        {f"matrix.{name}": value for name, value in _variables(row).items()}
        | {f"matrix.{name}.{k}": v for name in row for k, v in _variables(row[name]).items()}
        for row in rows[:_MAX_VARIANTS]
    ]


def _filled(text: str, values: Mapping[str, str]) -> str:
    def value(use: re.Match[str]) -> str:
        name = (use[1] or use[2] or "").strip()
        return values.get(name, "${CI_" + re.sub(r"\W", "_", name, flags=re.ASCII) + "}")

    return re.sub(_EXPRESSION, value, text)


def _gitlab_jobs(root: Folder, file: str) -> Iterator[CiJob]:
    pipeline = read_yaml(root, file)
    for name in pipeline:
        job = {**_table(pipeline, "default"), **_extended(pipeline, name)}
        is_optional = job.get("when") == "manual" or job.get("allow_failure") == "true"
        if name.startswith(".") or "script" not in job or is_optional or "environment" in job:
            continue
        # Both lists run in one shell, so a `cd` in the first holds for the second.
        before = job.get("before_script", pipeline.get("before_script"))
        script = "\n".join(texts_in([before, job["script"]]))
        env = _variables(pipeline.get("variables")) | _variables(job.get("variables"))
        step = CiStep(script, env={**env, "CI_PROJECT_DIR": "."})
        yield CiJob(file, name, [step], has_services="services" in job or "services" in pipeline)


def _extended(pipeline: Table, name: str, depth: int = 0) -> Table:
    job = _table(pipeline, name)
    bases = texts_in(job.get("extends"))[:_MAX_NESTING] if depth < _MAX_NESTING else []
    inherited = (_extended(pipeline, base, depth + 1) for base in bases)
    return {key: value for each in (*inherited, job) for key, value in each.items()}


def _circleci_jobs(root: Folder, file: str) -> Iterator[CiJob]:
    config = read_yaml(root, file)
    for name in _table(config, "jobs"):
        job = _table(config, "jobs", name)
        steps = []
        for step in _circleci_steps(config, job)[:MAX_STEPS]:
            run = _table(step, "run") or {"command": step.get("run")}
            env = _variables(job.get("environment")) | _variables(run.get("environment"))
            top = _text(job.get("working_directory")) or "~/project"
            folder = _text(run.get("working_directory")).removeprefix(top).lstrip("/") or "."
            steps.append(CiStep(_filled(_text(run.get("command")), {}), folder, env))
        yield CiJob(file, name, steps, has_services=len(_tables(job.get("docker"))) > 1)


def _circleci_steps(config: Table, job: Table) -> list[Table]:
    """A step may be the name of one of the file's own commands, which has steps in turn."""
    steps: list[Table] = []
    for step in _list(job.get("steps")):
        name = _text(step) or next(iter(_table(step)), "")
        steps += _tables(_table(config, "commands", name).get("steps")) or [_table(step)]
    return steps


def _table(value: object, *keys: str) -> Table:
    """The mapping that `keys` lead to, with what `<<` merges into it. Empty if there is none."""
    if not isinstance(value, dict):
        return {}
    bases = [each for each in (value.get("<<"), *_list(value.get("<<"))) if isinstance(each, dict)]
    merged = {key: item for each in (*reversed(bases), value) for key, item in each.items()}
    merged.pop("<<", None)
    return _table(merged.get(keys[0]), *keys[1:]) if keys else merged


def _list(value: object) -> list[Any]:
    return value[:MAX_STEPS] if isinstance(value, list) else []


def _tables(value: object) -> list[Table]:
    return [_table(each) for each in _list(value)]


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""


def _variables(value: object) -> dict[str, str]:
    return {name: text for name, text in _table(value).items() if isinstance(text, str)}
