PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
PIP := $(BIN)/python -m pip install --quiet --no-compile --disable-pip-version-check
INSTALL := $(PIP)

# Python compiles a module when it is first imported, which is a minute sooner than pip compiling them all.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-slow lint install

demo: $(INSTALLED)
	$(BIN)/python tools/demo.py

test: $(INSTALLED)
	$(BIN)/python -m pytest --numprocesses 2 --dist worksteal

test-slow: $(INSTALLED)
	$(BIN)/python -m pytest --numprocesses 2 --dist worksteal -m slow

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

install: $(INSTALLED)

$(INSTALLED): setup.py constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) --constraint constraints.txt --editable ".[dev]"
	touch $@
