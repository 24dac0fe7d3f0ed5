PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
# Modules are compiled on first use, and kept: most of those installed are never imported.
export PYTHONDONTWRITEBYTECODE :=

.PHONY: install demo test lint benchmark

install: $(READY)

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --constraint constraints.txt --editable '.[local,dev]'
	touch $@

demo: $(READY)
	@PATH="$(CURDIR)/$(BIN):$$PATH" sh examples/demo.sh

# The real models take every core, so they run after the rest.
test: $(READY)
	$(BIN)/pytest -q -rs -n auto --maxprocesses 8 -m "not model"
	$(BIN)/pytest -q -rs -m model

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: $(READY)
	$(BIN)/python benchmarks/overhead.py
