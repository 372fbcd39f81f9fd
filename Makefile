PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: repro install test lint

repro: install
	.venv/bin/kegcl check
	.venv/bin/dvc repro

install: .venv/.installed

# Most of the time goes to starting DVC and the stages, which one core does.
test: install
	OMP_NUM_THREADS=1 .venv/bin/pytest --numprocesses=2 --dist=loadfile --no-loadscope-reorder

lint: install
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --no-compile --constraint constraints.txt --editable '.[dev]'
	@# On every core, as pip would not. A few packages hold templates that do not compile.
	.venv/bin/python -W ignore -m compileall -qq -j 0 -x '/tests?/' .venv/lib || true
	touch $@
