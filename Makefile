# Each target sets up what it needs in .venv. Only Python 3.11+, git and make are required.
PYTHON ?= python3
BIN := .venv/bin
PINNED := -c .ci/constraints.txt
PYTEST := $(BIN)/python -m pytest -q -n auto --maxprocesses 8 --dist worksteal

.PHONY: demo test test-slow test-all bytecode lint docs bench fuzz faults

demo: .venv/.runs
	@$(BIN)/upheld demo

test: bytecode
	$(PYTEST) -m "not slow"

# Real clients, a browser, Node and storms of faults. A test whose tool is missing says so, and skips.
test-slow: bytecode
	.ci/install-tools
	PATH="$$PATH:$(CURDIR)/.ci/tools/actionlint/bin" $(PYTEST) -m slow

test-all: test test-slow

# Tests start the program over and over, and PYTHONDONTWRITEBYTECODE would make each compile it.
bytecode: .venv/.tests
	$(BIN)/python -m compileall -q adapters apps domain fakes ports

lint: .venv/.lints
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=.ci/view $(BIN)/lint-imports --no-logo --no-cache

docs: .venv/.tests
	$(BIN)/python -m tests.support.generated_pages

# On a wheel, since an editable install's import hook would be timed too.
bench: $(BIN)/pip
	rm -rf build
	$(PYTHON) -m venv --clear .ci/tools/bench
	.ci/tools/bench/bin/pip install -q $(PINNED) . pytest
	.ci/tools/bench/bin/python -m tests.benchmarks

WRITER_KILLS ?= 10000
HOOK_KILLS ?= 500
faults: .venv/.tests
	$(BIN)/python -m pytest -q tests/faults
	$(BIN)/python -m tests.faults.storm --kills $(WRITER_KILLS)
	$(BIN)/python -m tests.faults.hook_storm --kills $(HOOK_KILLS)

# Apart from .venv, since atheris is not built for every platform. Findings land in the corpus.
FUZZ_SECONDS ?= 10
FUZZ_INPUTS ?= 100000
fuzz:
	$(PYTHON) -m venv .ci/tools/fuzz
	.ci/tools/fuzz/bin/pip install -q $(PINNED) -e . atheris
	PYTHONPATH=.ci/view .ci/tools/fuzz/bin/python -m tests.fuzz $(FUZZ_SECONDS) .ci/tools/corpus $(TARGETS)
	.ci/tools/fuzz/bin/python -m tests.fuzz.unguided $(FUZZ_INPUTS) .ci/tools/corpus $(TARGETS)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.runs: EXTRAS :=
.venv/.tests: EXTRAS := [test]
.venv/.lints: EXTRAS := [test,lint]
.venv/.runs .venv/.tests .venv/.lints: pyproject.toml .ci/constraints.txt | $(BIN)/pip
	$(BIN)/pip install -q $(PINNED) -e '.$(EXTRAS)'
	@touch $@
