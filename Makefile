PYTHON ?= python3
VENV ?= .venv
SECONDS_EACH ?= 60
BIN := $(VENV)/bin
# There is a worker for each core, so more threads would only compete.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n auto --dist worksteal

.PHONY: demo test verify fuzz lint bench wheel-check

demo: $(VENV)/.installed
	$(BIN)/python examples/demo.py

test: $(VENV)/.installed-dev
	$(PYTEST)

verify: $(VENV)/.installed-dev
	$(PYTEST) -m verify

fuzz: $(VENV)/.installed-dev
	$(BIN)/python -m pip install --quiet atheris
	for target in pbn lin acpc phh sites json lists moves specs tables experiments formulas fits; do \
	  $(BIN)/python -m tests.fuzz $$target -max_total_time=$(SECONDS_EACH) || exit; \
	done

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.installed-dev
	$(BIN)/python -m benchmarks

wheel-check: $(VENV)/.installed-dev
	PYTHON=$(PYTHON) bash .ci/check-install $(BIN)/python

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ $(VENV)/.installed
