"""The real tracer under `go test`."""

import os
import shutil
import subprocess

import pytest

from upheld.adapters.tracer.folder_tracer import FolderTracer
from upheld.domain.change.trace.model import Spot

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("go"), reason="needs go")]

WATCHED = {
    "api/shop.go": "package shop\nfunc Price(n int) int {\n if n < 0 { return 0 }\n return n\n}\n",
    "api/rate.go": "package shop\nvar Rate = 2\n",
    "api/unused/shop.go": "package unused\nvar Rate = 3\n",
    "api/cli/main.go": "package main\nfunc main() {\n println()\n}\n",
}
OTHERS = {
    "api/go.mod": "module example.com/shop\ngo 1.21\n",
    "api/shop_test.go": """package shop
        import "testing"
        func TestPrice(t *testing.T) { Price(1) }
    """,
    "api/whole/cli_test.go": """package whole
        import ("os/exec"; "testing")
        func TestRun(t *testing.T) {
            program := t.TempDir() + "/cli"
            exec.Command("go", "build", "-o", program, "../cli").Run()
            if out, _ := exec.Command(program).CombinedOutput(); string(out) != "\\n" {
                t.Fatal(string(out))
            }
        }
    """,
}


@pytest.fixture
def trace(tmp_path):
    def run(command):
        for path, text in (WATCHED | OTHERS).items():
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / path).write_text(text)
        files = {path: text.encode() for path, text in WATCHED.items()}
        with FolderTracer().watching(files, os.environ) as watch:
            env = os.environ | watch.variables
            subprocess.run(command, shell=True, cwd=tmp_path / "api", env=env, check=True)
            return watch.seen()

    return run


@pytest.mark.parametrize(
    "command",
    [
        "go vet ./... && go build ./... && go test . && go test ./whole",
        "go test -coverprofile=c ./...",
    ],
)
def test_it_tells_which_packages_tests_ran_each_statement(trace, tmp_path, command):
    seen = trace(command)
    tests = {(str(tmp_path.resolve() / "api/shop_test.go"), "")}
    assert seen["api/shop.go"].ran == {Spot(3): tests, Spot(4): tests}
    assert seen["api/rate.go"].ran.keys() == {Spot(2)}
    assert seen["api/cli/main.go"].ran.keys() == {Spot(3)}
    assert not seen["api/unused/shop.go"].is_reached


def test_a_command_that_runs_no_test_shows_nothing(trace):
    assert trace("go build ./...") == {}


def test_a_file_that_the_command_leaves_uncovered_is_not_called_unrun(trace):
    assert "api/shop.go" not in trace("go test -coverpkg=./unused .")
