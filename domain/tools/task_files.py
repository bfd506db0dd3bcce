"""The checks that a task file offers, going by the names of its jobs."""

from collections.abc import Container, Iterator

from upheld.domain.evidence.record import Kind
from upheld.domain.tools.project import Folder, Proposal

# A name that promises to change nothing comes before one that does not.
_USUAL_JOBS = {
    Kind.TESTS: ("test", "tests", "test-unit", "test:unit", "unit"),
    Kind.LINT: ("lint-check", "lint:check", "lint", "flake8", "pylint"),
    Kind.TYPES: ("typecheck", "type-check", "types", "typing", "mypy"),
}


def job_proposals(
    folder: Folder, start: str, file: str, jobs: Container[str]
) -> Iterator[Proposal]:
    """`start` is the words that come before a job's name."""
    for kind, names in _USUAL_JOBS.items():
        for name in names:
            if name in jobs:
                run = f"{start} {name}"
                source = f"`{name}` in {folder.path_of(file)}"
                yield Proposal(start.split()[0], kind, run, fills_gap=True, source=source)
