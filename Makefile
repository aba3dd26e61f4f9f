PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: setup test lint demo bench clean

setup: .venv/.ready  ## Build .venv with the training and development tools

.venv/.ready: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(PIP) --editable ".[train,render,play,dev]"
	touch $@

.venv/.peers: .venv/.ready
	$(PIP) --editable ".[bench]"
	touch $@

test: setup  ## Run the tests
	$(BIN)/pytest

lint: setup  ## Check style, types and layering
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

demo: setup  ## Train for two minutes, then play the scripted bots
	$(BIN)/planets-train space_pirates_advanced --minutes 2 --out runs/demo-$$(date +%Y%m%d-%H%M%S)

bench: .venv/.peers  ## Measure speed beside PettingZoo, OpenSpiel and Pgx
	$(BIN)/python -m benchmarks.speed

clean:  ## Remove .venv and the compiled code
	rm -rf .venv
	find . -name __pycache__ -prune -exec rm -rf {} +
