# Each target sets up what it needs in .venv. Only Python 3.11+, git and make are required.
PYTHON ?= python3
BIN := .venv/bin
PINNED := -c .ci/constraints.txt

.PHONY: demo test lint bench

demo: .venv/.runs
	@$(BIN)/upheld demo

test: .venv/.tests
	$(BIN)/python -m pytest -q -n auto --maxprocesses 8

lint: .venv/.lints
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=.ci/view $(BIN)/lint-imports --no-logo --no-cache

# On a wheel, since an editable install's import hook would be timed too.
bench: $(BIN)/pip
	rm -rf build
	$(PYTHON) -m venv --clear .ci/tools/bench
	.ci/tools/bench/bin/pip install -q $(PINNED) .
	.ci/tools/bench/bin/python -m tests.benchmarks

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.runs: EXTRAS :=
.venv/.tests: EXTRAS := [test]
.venv/.lints: EXTRAS := [test,lint]
.venv/.runs .venv/.tests .venv/.lints: pyproject.toml .ci/constraints.txt | $(BIN)/pip
	$(BIN)/pip install -q $(PINNED) -e '.$(EXTRAS)'
	@touch $@
