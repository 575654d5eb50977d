PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

# Python compiles a module when it is first imported, which is a minute sooner than pip compiling them all.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint install

demo: $(INSTALLED)
	$(BIN)/python tools/demo.py

test: $(INSTALLED)
	$(BIN)/python -m pytest --numprocesses 2 --dist worksteal

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

install: $(INSTALLED)

$(INSTALLED): setup.py constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-compile --disable-pip-version-check --constraint constraints.txt --editable ".[dev]"
	touch $@
