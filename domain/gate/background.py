"""Which background commands are sure to end, and so to wake the agent that waits for them."""

from upheld.domain.contracts.model import Contract
from upheld.domain.shell.line import read_line
from upheld.domain.shell.wrappers import bare_name

_OWN_RUNS = (("upheld", "run"), ("upheld", "verify"), ("upheld", "prove"))


def runs_a_check(command: str, contract: Contract) -> bool:
    """Whole or in part. One that watches the files never ends."""
    lines = (_steps(text) for check in contract.checks for text in (check.run, *check.also))
    checks = [*_OWN_RUNS, *(steps[-1] for steps in lines if steps)]
    return "watch" not in command and any(
        step[: len(check)] == check for step in _steps(command) for check in checks
    )


def _steps(line: str) -> list[tuple[str, ...]]:
    """The words of each, without the options that come last."""
    steps = []
    for step in read_line(line, "/", "/").steps:
        words = [bare_name(step.program), *step.words[1:]]
        while len(words) > 1 and words[-1].startswith("-"):
            words.pop()
        steps.append(tuple(words))
    return steps
