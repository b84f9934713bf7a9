PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
PACKAGES := client daemon drivers models

.PHONY: demo test lint types

demo: .venv/.installed
	$(BIN)/kinact demo

test: .venv/.dev
	$(BIN)/pytest -n 2 --dist loadfile

lint: .venv/.dev types
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=.venv/types $(BIN)/lint-imports --no-cache

# mypy and editors cannot follow package-dir, so they get a folder of links.
types: | $(BIN)/python
	mkdir -p .venv/types/kinact
	for p in $(PACKAGES); do ln -sfn ../../../$$p .venv/types/kinact/$$p; done

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ .venv/.installed
