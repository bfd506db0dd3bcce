"""A contract: the checks that must pass, and where changes may fall."""

import posixpath
import shlex
from collections.abc import Mapping

from attrs import field, frozen

from upheld.domain.canonical import digest, escaped
from upheld.domain.confinement import Reach
from upheld.domain.contracts.reviewer import Reviewer
from upheld.domain.errors import InputError
from upheld.domain.evidence.commands import Command
from upheld.domain.evidence.record import Kind
from upheld.domain.wording import suggestion

CONTRACT_FILE = "upheld.toml"
CONTRACT_VERSION = 1


@frozen(kw_only=True)
class Check:
    """A command whose passing is evidence. One that no contract names has an empty name."""

    name: str
    run: str
    kind: Kind = Kind.OTHER
    cwd: str = "."
    env: Mapping[str, str] = field(factory=dict)
    timeout: float | None = 3600
    junit: str | None = None  # a file, a folder or a pattern, from `cwd`
    max_age: float | None = None
    inputs: tuple[str, ...] = ()  # none: the whole tree
    writes: tuple[str, ...] = ()
    unasked: bool = True  # whether the gate and an agent's tools may start it
    run_files: str | None = None  # a line that runs only some test files, which are `{files}`
    also: tuple[str, ...] = ()  # other lines that an agent may type for it
    # The checks that build what it loads, at any remove, in the order in which they must run.
    needs: tuple["Check", ...] = field(default=(), eq=False, repr=False)
    is_needed: bool = False  # by another check

    @property
    def command(self) -> Command:
        return Command(self.run, self.cwd, self.env, self.timeout)

    @property
    def typed(self) -> str:
        """The line that runs it from the root, as someone would type it."""
        steps = [] if self.cwd == "." else [f"cd {shlex.quote(self.cwd)}"]
        steps += (f"export {name}={shlex.quote(value)}" for name, value in self.env.items())
        return " && ".join([*steps, self.run])

    @property
    def invocation(self) -> str:
        """The same for any two checks that run the same thing, whatever they are called."""
        return digest([escaped(self.run), escaped(self.cwd), dict(self.env)])

    @property
    def junit_path(self) -> str | None:
        return self.junit and posixpath.normpath(posixpath.join(self.cwd, self.junit))


@frozen(kw_only=True)
class Contract:
    digest: str = ""  # of the settings, so comments and layout do not alter it
    checks: tuple[Check, ...] = ()
    require: tuple[str, ...] | None = None  # None: every check
    scope: tuple[str, ...] = ()  # none: anywhere
    protect: tuple[str, ...] = ()
    gate: str = "block"
    gate_budget: float = 60
    tap: bool = True
    receipt: str = "always"  # or "problems", which hides those that say PASS
    prove: bool | None = None  # whether the gate runs experiments; None: where they are confined
    reach: Reach = field(factory=Reach)  # what confined checks may use all the same
    reviewers: tuple[Reviewer, ...] = ()
    keys: Mapping[str, str] = field(factory=dict)  # the team's, by name
    signed_by: tuple[str, ...] = ()  # if any, only these keys' evidence counts

    @property
    def required(self) -> tuple[Check, ...]:
        """Those that `require` names, and those that they need."""
        if self.require is None:
            return self.checks
        named = [check for check in self.checks if check.name in self.require]
        names = {each.name for check in named for each in (check, *check.needs)}
        return tuple(check for check in self.checks if check.name in names)

    @property
    def test_checks(self) -> tuple[Check, ...]:
        """The required checks that run tests."""
        return tuple(check for check in self.required if check.kind is Kind.TESTS)

    @property
    def signers(self) -> frozenset[str]:
        return frozenset(self.keys[name] for name in self.signed_by)

    @property
    def reports(self) -> frozenset[str]:
        """Where checks write reports for Upheld to read. Those are no part of the work."""
        return frozenset(check.junit_path for check in self.checks if check.junit_path)

    def check(self, name: str) -> Check:
        by_name = {check.name: check for check in self.checks}
        if name not in by_name:
            raise InputError(f"{CONTRACT_FILE} has no check {name!r}. {suggestion(name, by_name)}")
        return by_name[name]
