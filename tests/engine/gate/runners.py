"""A project on the fakes whose suite speaks as each runner does. `app.py` lists what is broken."""

from typing import NamedTuple

from tests.engine.project import Project

TESTS = ("legacy", "total", "refund")


def pytest_output(passed, *failing):
    lines = ["=== short test summary info ===", *(f"FAILED {test} - boom" for test in failing)]
    failed = f"{len(failing)} failed, " if failing else ""
    return "\n".join([*(lines if failing else ()), f"{failed}{passed} passed in 0.01s\n"])


def _pytest(passed, failing):
    return pytest_output(len(passed), *(f"test_cart.py::{name}" for name in failing))


def _unittest(passed, failing):
    rule = "-" * 70
    failures = (f"{'=' * 70}\nFAIL: {name} (test_cart.Cart.{name})\n{rule}\n" for name in failing)
    result = f"FAILED (failures={len(failing)})" if failing else "OK"
    return f"{''.join(failures)}{rule}\nRan {len(passed + failing)} tests in 0.001s\n\n{result}\n"


def _node(passed, failing):
    lines = [*(f"✔ {name} (1.0ms)" for name in passed), *(f"✖ {name} (1.0ms)" for name in failing)]
    totals = {
        "tests": len(passed + failing),
        "suites": 0,
        "pass": len(passed),
        "fail": len(failing),
    }
    totals |= {"cancelled": 0, "skipped": 0, "todo": 0, "duration_ms": 9}
    lines += (f"ℹ {word} {number}" for word, number in totals.items())
    if failing:
        lines += ["", "✖ failing tests:", ""]
        lines += (f"test at cart.test.js:1:1\n✖ {name} (1.0ms)" for name in failing)
    return "\n".join(lines) + "\n"


def _go(passed, failing):
    results = [*(("PASS", name) for name in passed), *(("FAIL", name) for name in failing)]
    lines = [f"=== RUN   {name}\n--- {result}: {name} (0.00s)\n" for result, name in results]
    end = "FAIL\nFAIL\tshop/cart\t0.005s\nFAIL" if failing else "PASS\nok  \tshop/cart\t0.005s"
    return "".join(lines) + end + "\n"


def _cargo(passed, failing):
    listed = "".join(f"    tests::{name}\n" for name in failing)
    return (
        f"running {len(passed + failing)} tests\n"
        + "".join(f"test tests::{name} ... FAILED\n" for name in failing)
        + (f"\nfailures:\n\nfailures:\n{listed}\n" if failing else "")
        + f"test result: {'FAILED' if failing else 'ok'}. {len(passed)} passed; {len(failing)} "
        "failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s\n"
    )


def _jest(passed, failing):
    failures = "".join(f"  ● cart › {name}\n\n    boom\n\n" for name in failing)
    failed = f"{len(failing)} failed, " if failing else ""
    return (
        f"{'FAIL' if failing else 'PASS'} cart.test.js\n{failures}"
        f"Test Suites: 1 {'failed' if failing else 'passed'}, 1 total\n"
        f"Tests:       {failed}{len(passed)} passed, {len(passed + failing)} total\n"
    )


class Runner(NamedTuple):
    command: str
    name: object  # of a test, from its subject
    output: object


RUNNERS = {
    "pytest": Runner("pytest", "test_{}".format, _pytest),
    "unittest": Runner("python -m unittest", "test_{}".format, _unittest),
    "node": Runner("node --test", "keeps the {}".format, _node),
    "go": Runner("go test -v ./...", lambda subject: f"Test{subject.title()}", _go),
    "cargo": Runner("cargo test", "keeps_{}".format, _cargo),
    "jest": Runner("jest", "keeps the {}".format, _jest),
}


class Shop(Project):
    def __init__(self, runner, settings=""):
        super().__init__(f'[checks.tests]\nrun = "{runner.command}"\n{settings}')
        self.runner = runner
        self.commands.respond(runner.command, lambda _: self.result())

    def result(self):
        broken = self.files.contents["app.py"].decode()
        passed = [self.runner.name(test) for test in TESTS if test not in broken]
        failing = [self.runner.name(test) for test in TESTS if test in broken]
        return int(bool(failing)), self.runner.output(passed, failing)

    def worded(self, text):
        """`{total}` becomes that test's name."""
        return text.format(**{test: f"`{self.runner.name(test)}`" for test in TESTS})

    def run_by(self, agent):
        exit_code, output = self.result()
        agent.shell(self.runner.command, output, exit_code)
