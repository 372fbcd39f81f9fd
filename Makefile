PYTHON ?= python3
# Found before .venv comes first on the path. Empty where it is missing or too old.
INTERPRETER := $(shell $(PYTHON) -c \
	'import os, sys; sys.version_info < (3, 11) or print(os.path.realpath(sys.executable))')
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: repro install test lint

# Naming another PYTHON starts the environment afresh, since venv would keep the old one's links.
# One that is only exported does so only where no install has finished.
ifneq ($(filter command environment,$(origin PYTHON)$(wildcard .venv/.installed)),)
ifneq ($(INTERPRETER),$(realpath .venv/bin/python))
.PHONY: .venv/pyvenv.cfg
endif
endif

repro: install
	.venv/bin/python -m kegcl._project.params_files
	.venv/bin/kegcl check
	.venv/bin/dvc repro

install: .venv/.installed

# Most of the time goes to DVC and to imports, which one core does.
test: install
	OMP_NUM_THREADS=1 .venv/bin/pytest --numprocesses=2 --dist=loadfile --no-loadscope-reorder

lint: install
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy

.venv/pyvenv.cfg:
	$(if $(INTERPRETER),,$(error $(PYTHON) is missing or older than 3.11; set PYTHON to another))
	"$(INTERPRETER)" -m venv $(if $(wildcard $@),--clear) .venv || { rm -f $@; exit 1; }

.venv/.installed: .venv/pyvenv.cfg pyproject.toml constraints.txt
	.venv/bin/python -m pip install --no-compile --constraint constraints.txt --editable '.[dev]'
	@# On every core, as pip would not. A few packages hold templates that do not compile.
	.venv/bin/python -W ignore -m compileall -qq -j 0 -x '/tests?/' .venv/lib || true
	.venv/bin/python -m kegcl._project.sift_model
	touch $@
