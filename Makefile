PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP ?= $(BIN)/python -m pip install
INSTALL = VIRTUAL_ENV=$(VENV) $(PIP) --quiet --editable

.PHONY: demo view test smoke lint benchmark

demo: $(VENV)/.has-package
	$(BIN)/glancesim run rear-end

view: $(VENV)/.has-view
	$(BIN)/glancesim view rear-end

# The engine is compiled first, or each worker would compile its own.
test: $(VENV)/.has-dev
	$(BIN)/python -c "import glancesim as gs; gs.replay(gs.run('rear-end', runs=1), 0)"
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup

smoke: VENV := .venv-smoke
smoke:
	$(MAKE) VENV=$(VENV) $(VENV)/.has-test
	$(VENV)/bin/pytest -m smoke -p no:cacheprovider

lint: $(VENV)/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmark: $(VENV)/.has-benchmark
	for name in speed commands calls analysis inference sweeps; do $(BIN)/python benchmarks/$$name.py || exit; done

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-package: pyproject.toml | $(BIN)/python
	$(INSTALL) .
	@touch $@

$(VENV)/.has-%: pyproject.toml | $(BIN)/python
	$(INSTALL) ".[$*]"
	@touch $@ $(VENV)/.has-package
