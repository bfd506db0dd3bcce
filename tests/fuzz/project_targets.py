"""Fuzz targets for the task files and CI files that `init` drafts a contract from."""

from functools import partial
from typing import NamedTuple
from zlib import crc32

from tests.fuzz import seeds
from upheld.domain.contracts.parsing import parse_contract
from upheld.domain.draft import draft_contract
from upheld.domain.draft.ci_files import ci_jobs
from upheld.domain.draft.effects import behind
from upheld.domain.errors import InputError
from upheld.domain.tools.project import Folder
from upheld.domain.tools.tasks import Trace

DRAFT_EVERY = 20  # a whole draft asks every tool, which takes far longer than reading one file
GITHUB = {
    "on": "push",
    "jobs": {
        "a": {
            "strategy": {"matrix": {"v": ["1"], "include": [{"v": "2"}]}},
            "steps": [{"run": "pytest ${{ matrix.v }}", "env": {"A": "b"}, "if": "a"}],
        }
    },
}
CIRCLECI = {
    "commands": {
        "c": {"parameters": {"p": {"default": "-q"}}, "steps": [{"run": "tox << parameters.p >>"}]}
    },
    "jobs": {"a": {"steps": ["c"]}},
    "workflows": {"w": {"jobs": ["a"]}},
}
# By target: the file's path, a line that leads to it, and its seeds.
FILES = {
    "makefile": (
        "Makefile",
        "make test",
        b"T ?= pytest\ntest: a\n\t@$(T) -q \\\n x\na:\n\t-$(MAKE) b\nb: ; ruff check $@\n",
        b"ifdef A\nA += $(shell b)\nendif\n.PHONY: lint\nlint test:\n\tcd a && ${A} $$B\n",
    ),
    "package-json": (
        "package.json",
        "npm test",
        *seeds.as_json(
            {"scripts": {"pretest": "tsc", "test": "npm run a -- -x", "a": "jest"}},
            {"scripts": {"test": "run-s a:*", "a:b": "vitest"}, "packageManager": "pnpm@9"},
            {"workspaces": ["a/*"], "devDependencies": {"jest": "1"}, "name": "a"},
        ),
    ),
    "justfile": (
        "justfile",
        "just test",
        b'r := "pytest"\nalias t := test\n[a]\ntest *a="": b\n  @{{r}} {{a}}\nb:\n  -mypy\n',
    ),
    "mise": (
        "mise.toml",
        "mise run test",
        b'[tasks]\n"a:b" = "mypy"\ntest = {depends = ["a:*"], run = ["pytest"], alias = "t"}\n',
    ),
    "pyproject": (
        "pyproject.toml",
        "hatch run test",
        b'[tool.hatch.envs.default.scripts]\ntest = ["pytest {args:a}", "- b"]\nb = "mypy"\n',
        b'[tool.mypy]\nfiles = ["a"]\n[tool.uv.workspace]\nmembers = ["a/*"]\n[tool.tox]\n',
    ),
    "composer": (
        "composer.json",
        "composer test",
        b'{"scripts": {"test": ["@a"], "a": "phpunit"}}',
    ),
    "github-actions": (
        ".github/workflows/a.yml",
        "",
        *seeds.as_json(GITHUB),
        b"on: [push]\njobs:\n a:\n  steps:\n  - run: |\n     cd a\n     go test ./...\n",
        b"on: push\njobs:\n a:\n  steps:\n  - uses: coactions/setup-xvfb\n    with: {run: tox}\n",
    ),
    "gitlab-ci": (
        ".gitlab-ci.yml",
        "",
        b".a: &a\n  script: [pytest]\nb:\n  <<: *a\n  variables: {A: b}\n",
        *seeds.as_json({".a": {"script": ["tox"]}, "b": {"extends": [".a"], "services": ["c"]}}),
    ),
    "circleci": (".circleci/config.yml", "", *seeds.as_json(CIRCLECI)),
}


class OneFile(NamedTuple):
    path: str
    content: str

    def names(self, folder):
        start = "" if folder == "." else f"{folder}/"
        return [self.path[len(start) :].partition("/")[0]] if self.path.startswith(start) else []

    def text(self, path):
        return self.content if path == self.path else None


def project_file(path, line, data):
    project = OneFile(path, data.decode(errors="replace"))
    if line:
        Trace(line, ".", project.text)
    else:
        list(ci_jobs(Folder(project, partial(behind, project))))
    if crc32(data) % DRAFT_EVERY == 0 and (draft := draft_contract(project)):
        try:
            parse_contract(draft.encode())
        except InputError as error:
            raise AssertionError("Every draft must be a valid contract.") from error


TARGETS = {
    name: (partial(project_file, path, line), texts.copy)
    for name, (path, line, *texts) in FILES.items()
}
