"""Evidence: one run of one command on one tree."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any, Self

from attrs import asdict, evolve, fields, fields_dict, frozen

from upheld.domain.evidence.commands import Ending
from upheld.domain.verdicts import Grade

EVIDENCE = "/upheld/evidence"
TAIL_LINES = 40
TAIL_LINES_OF_A_PASS = 4  # its summary; it is kept for good, and the rest explains nothing
TAIL_CHARS = 4000
MAX_FAILING_IDS = 200
IN_PACKAGE = " » "  # in a failing id, after the name of a workspace's package
MAX_EXPLAINED = 24  # failures whose assertion and place are kept


class Kind(StrEnum):
    """What a check, or the tool behind it, tells of the work."""

    TESTS = "tests"
    BUILD = "build"
    LINT = "lint"
    TYPES = "types"
    OTHER = "other"


@frozen
class Failure:
    """Why and where one test failed. What its runner did not print is empty."""

    id: str  # as in `Counts.failing`
    assertion: str = ""  # on one line
    place: str = ""  # `file:line`, with the file as the runner gave it


@frozen(kw_only=True)
class Counts:
    """What test runners say that they did: totals over every summary in one run."""

    runner: str  # a runner's name, such as pytest or cargo, or junit; several joined by "+"
    passed: int = 0
    failed: int = 0  # errors included, and files or packages that could not be loaded
    skipped: int = 0  # todo and expected failures included
    deselected: int = 0  # left out by a filter
    failing: tuple[str, ...] = ()  # the first MAX_FAILING_IDS, as the runner names them
    unit: str = "tests"  # or "packages" for `go test` without -v, or "assertions" for tape
    failures: tuple[
        Failure, ...
    ] = ()  # the first MAX_EXPLAINED of `failing` of which more is known
    flaky: int = 0  # those among `passed` that passed on a retry
    unfinished: bool = False  # a runner began, and never gave its summary
    found_none: bool = False  # a runner found no test, which it may take for a failure
    unreadable: bool = False  # a report that it wrote is damaged, and may hide a failure

    @property
    def executed(self) -> int:
        return self.passed + self.failed

    @classmethod
    def from_payload(cls, payload: Mapping[str, Any]) -> Self:
        failures = (Failure(**_known(Failure, each)) for each in payload.get("failures", ()))
        parts: dict[str, Any] = {"failures": tuple(failures)}
        return cls(**_known(cls, payload) | parts)


@frozen(kw_only=True)
class Evidence:
    """Facts only: what they prove is for a verdict to say. Every text in it has been masked.

    The tail and the assertions are private text. They are empty in a run from another machine.
    """

    subject: str  # a digest of `invocation` and `inputs`, by which a check finds its runs
    invocation: str  # a digest of the command, directory and env, before masking
    inputs: str  # a digest of the files that `patterns` select; `tree` if there are no patterns
    patterns: tuple[str, ...] = ()
    tree: str  # as the run left it
    check: str = ""  # a label, never used for matching
    kind: str = "other"
    command: str
    cwd: str = "."
    env: tuple[str, ...] = ()  # names, without values
    place: str = ""  # the clone that keeps the stamp of its surroundings
    grade: Grade = Grade.E1
    confined: bool = False  # so a failure may be the confinement's doing
    was_refused: bool = (
        False  # it failed, and its private text tells of a refused write or the like
    )
    ending: Ending
    timeout: float | None = None
    output_digest: str = ""  # of the private text, which names the whole output too
    output_bytes: int = 0
    tail: str = ""
    junit: str | None = None  # the report that it was to write
    counts: Counts | None = None
    replayed: bool = False  # its tool took some result from a cache, in place of a run
    changed: tuple[str, ...] = ()  # the first few of its own inputs that the run changed
    writes: tuple[str, ...] = ()  # the patterns that allowed all those changes, if any did
    found: str = ""  # the tree before it, if it changed any file, be it an input or not
    rewrote: tuple[str, ...] = ()  # the first few that it altered or removed, undeclared first

    @property
    def is_opaque(self) -> bool:
        """Whether only its output could tell what failed, and that stayed on another machine."""
        has_failed = bool(self.ending.exit_code or self.ending.signal)
        return has_failed and self.counts is None and self.output_bytes > 0 and not self.tail

    def to_payload(self) -> dict[str, Any]:
        """All but the private text."""
        private = fields(Evidence).tail, fields(Failure).assertion
        return asdict(self, filter=lambda field, _: field not in private)

    def private_text(self) -> dict[str, Any]:
        failures = self.counts.failures if self.counts else ()
        return {"tail": self.tail, "assertions": {each.id: each.assertion for each in failures}}

    def with_text(self, private: Mapping[str, Any]) -> Self:
        counts, said = self.counts, private["assertions"]
        if counts:
            failures = (evolve(each, assertion=said.get(each.id, "")) for each in counts.failures)
            counts = evolve(counts, failures=tuple(failures))
        return evolve(self, tail=private["tail"], counts=counts)

    @classmethod
    def from_payload(cls, payload: Mapping[str, Any]) -> Self:
        """Raises KeyError, TypeError, ValueError or AttributeError for any other shape."""
        counts = payload.get("counts")
        parts: dict[str, Any] = {
            "grade": Grade(payload["grade"]),
            "ending": Ending(**_known(Ending, payload["ending"])),
            "counts": Counts.from_payload(counts) if counts else None,
        }
        return cls(**_known(cls, payload) | parts)


def _known(kind: type, payload: Mapping[str, Any]) -> dict[str, Any]:
    """Drops the fields of later releases, so that a team need not upgrade at once."""
    names = fields_dict(kind)
    return {k: tuple(v) if isinstance(v, list) else v for k, v in payload.items() if k in names}
