# Needs Python 3.11 or later and Rust. Everything else is installed on the way, into .venv.

PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)
export PYO3_PYTHON := $(BIN)/python

# uv keeps what it downloads in the user's cache, so a second clone installs in seconds.
INSTALL := MAKEFLAGS= $(BIN)/uv pip install --quiet --python $(BIN)/python --constraints constraints.txt
# Cargo cannot reach make's job server, and warns if it is told of one.
CARGO := MAKEFLAGS= cargo
RUST_SOURCES := Cargo.toml Cargo.lock $(shell find rust -type f)
COQ_PACKAGES := coq libcoq-interval libcoq-coquelicot libcoq-flocq libcoq-mathcomp-analysis

.PHONY: demo test lint test-rust test-proofs test-python model headers coq bench constraints
.SILENT: demo $(BIN)/uv .venv/core .venv/tools

demo: .venv/core
	$(BIN)/iclbound certify examples/gpt2_sst2_errors.csv --values errors
	printf '\nTo try your own results: . .venv/bin/activate && iclbound --help\n' >&2

# The proofs build while Rust does.
test:
	$(MAKE) --no-print-directory --jobs=2 lint test-rust test-proofs
	$(MAKE) --no-print-directory test-python

lint: .venv/tools .venv/core
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/mypy python/iclbound/papers/icl.py python/iclbound/papers/teacher.py
	$(BIN)/python -m mypy.stubtest --mypy-config-file pyproject.toml iclbound._core iclbound.papers
	$(BIN)/lint-imports
	$(CARGO) fmt --check
	$(CARGO) clippy --locked --workspace --all-targets -- --deny warnings

test-rust:
	$(CARGO) test --locked --package iclbound

# The test that prints the model fails if that changes a file, so it is run again.
model:
	$(CARGO) test --locked --package iclbound --lib committed_model \
	|| $(CARGO) test --locked --package iclbound --lib committed_model

headers: .venv/core
	$(BIN)/python rust/bindings/declare.py

test-proofs: coq
	$(MAKE) --directory=proofs check

test-python: .venv/tools .venv/core coq
	$(BIN)/pytest --quiet --numprocesses=2 --dist=loadfile

bench: .venv/tools .venv/core
	$(INSTALL) --group bench
	$(BIN)/python benchmarks/run.py

coq:
	@(cd "$$(coqc -where 2>/dev/null)/user-contrib" && test -d Interval -a -d mathcomp/analysis) 2>/dev/null \
	|| (apt-get update -qq && apt-get install -qq --yes --no-install-recommends $(COQ_PACKAGES)) \
	|| (echo "The proofs need Coq. Run: sudo apt-get install $(COQ_PACKAGES)" >&2; exit 1)

constraints: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--all-extras --group dev --group bench pyproject.toml --output-file constraints.txt

# A .venv of too old a Python would stay, and fail every later try.
$(BIN)/uv:
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' \
	|| (echo "This needs Python 3.11 or later. Name one: make demo PYTHON=python3.12" >&2; exit 1)
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt uv

.venv/core: pyproject.toml constraints.txt $(RUST_SOURCES) | $(BIN)/uv
	cargo --version >/dev/null || (echo "This needs Rust: see https://rustup.rs" >&2; exit 1)
	echo "Building iclbound, which takes a few minutes the first time." >&2
	$(INSTALL) maturin
	$(INSTALL) --no-build-isolation --reinstall-package iclbound --editable .
	touch $@

.venv/tools: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) --requirements pyproject.toml --all-extras --group dev
	touch $@
