# Each target first makes .venv and installs what it needs. Choose the interpreter with `make demo PYTHON=python3.12`.
PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: check-install help install demo test lint gallery bench

help:
	@echo "make demo     run the whole job on a sample class, in a new folder"
	@echo "make test     run the tests"
	@echo "make lint     run ruff, mypy and import-linter"
	@echo "make bench    measure speed and memory; ARGS=--help lists the rows and sizes"
	@echo "make gallery  redraw docs/gallery.md and docs/images"
	@echo "make install  install the command as $(BIN)/autograder"

install: $(VENV)/.installed

demo: $(VENV)/.installed
	@$(BIN)/autograder demo
	@echo "(First put the command on your PATH: . $(BIN)/activate)"

test: $(VENV)/.installed-dev
	$(BIN)/python -m pytest -n auto --dist loadgroup

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

check-install: $(VENV)/.installed
	$(BIN)/python scripts/check_install.py

gallery: $(VENV)/.installed-dev
	$(BIN)/python scripts/gallery.py

bench: $(VENV)/.installed
	@$(PIP) --editable '.[bench]' || echo "The bench extra could not be installed. The table says what is missing."
	@$(BIN)/python benchmarks/run.py $(ARGS)

# Named for pip, which a failed `venv` leaves out, so that the next run tries again.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: add PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/pip
	$(PIP) --editable .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/pip
	$(PIP) --editable '.[dev]'
	@touch $(VENV)/.installed $@
