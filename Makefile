# Each target makes its own environment, from the versions pinned in requirements.lock.
PYTHON ?= $(shell for p in python3 python3.12 python3.11; do \
	$$p -c 'import sys; sys.exit(sys.version_info[:2] not in [(3, 11), (3, 12)])' 2>/dev/null \
	&& echo $$p && break; done)
VENV ?= .venv
BIN := $(VENV)/bin
PACKAGES := base crawler database documents gont indexer quality search settings
READY := $(VENV)/.ready

.PHONY: install demo test test-slow test-cluster lint bench lock migration

install: $(READY)

$(READY): pyproject.toml requirements.lock
	@test -n "$(PYTHON)" || { echo "Gont needs Python 3.11 or 3.12: make PYTHON=/path/to/it"; exit 1; }
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --no-deps -r requirements.lock
	$(BIN)/python -m pip install --quiet --no-deps --no-build-isolation -e .
	$(BIN)/python -m compileall -q $(PACKAGES)
	touch $@

demo: $(READY)
	$(BIN)/gont demo

test: $(READY)
	$(BIN)/pytest -q -n 2 --dist worksteal --ignore tests/cluster -m "not slow" $(TESTS)

test-slow: $(READY)
	$(BIN)/pytest -q -n 2 --dist loadfile --ignore tests/cluster -m slow

test-cluster: $(READY)
	tests/cluster/install-servers.sh .cluster
	CLUSTER_BIN=$(CURDIR)/.cluster/bin $(BIN)/pytest -q tests/cluster

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY)
	$(BIN)/python -m bench.speed

migration: $(READY)
	$(BIN)/python -m database.migrating "$(NAME)"
	$(BIN)/ruff format --quiet database/migrations

lock:
	uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header \
		--no-annotate -o requirements.lock pyproject.toml
