# Every target sets up what it needs in .venv. PYTHON must be 3.11 or newer.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-integrations lint schema benchmark

demo: .venv/with-report
	rm -rf runs/demo
	$(BIN)/envsched train --strategy uniform --strategy envsched+ --log-dir runs/demo
	$(BIN)/envsched report runs/demo

test: .venv/with-test
	$(BIN)/pytest -q -n auto

# The version of torch is the one that the trainers are tested with.
test-integrations: .venv/with-torch .venv/with-test-integrations
	$(BIN)/pytest -q -rs tests/integrations

lint: .venv/with-lint .venv/with-test .venv/with-mcp
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

schema: .venv/with-test
	$(BIN)/python -m envsched_gym.spec.editor_schema

benchmark: .venv/with-test
	$(BIN)/python -m benchmarks

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/with-torch: | $(BIN)/pip
	$(BIN)/pip install -q torch==2.13.0
	touch $@

.venv/with-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e ".[$*]"
	touch $@
