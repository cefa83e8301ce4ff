PYTHON ?= python3
BIN := .venv/bin
# These tests spend their time in compilers and in pip.
BUILDING := tests/clients/test_conformance.py tests/clients/test_sandboxed_starters.py tests/test_installing.py \
	tests/tournaments/bots/test_packages.py
FIRST_RELEASE := e4fdde3

.PHONY: demo test test-clients lint proto bench

demo: .venv/.core
	@rm -rf out/demo out/demo-site
	$(BIN)/croupier run scripts/demo.toml --out out/demo
	@echo
	@$(BIN)/croupier report out/demo --out out/demo-site

test: .venv/.test
	$(BIN)/pytest -n 3 --dist loadfile $(addprefix --ignore=,$(BUILDING))

test-clients: .venv/.test
	$(BIN)/pytest -n 2 --dist loadfile $(BUILDING)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.test out/peer/.ready out/release/.ready
	$(BIN)/python -u -m benchmarks.speed --release out/release $(BENCH)
	$(BIN)/python -u -m benchmarks.shapes --release out/release $(SHAPES)

out/release/.ready:
	mkdir -p out/release
	git archive $(FIRST_RELEASE) | tar -x -C out/release
	$(PYTHON) -m venv out/release/.venv
	out/release/.venv/bin/pip install --quiet 'out/release/[web]' httpx psutil
	@touch $@

# The peer gets an environment of its own. Its other dependencies are for games that we do not run.
out/peer/.ready:
	$(PYTHON) -m venv out/peer
	out/peer/bin/pip install --quiet --no-deps kaggle-environments
	out/peer/bin/pip install --quiet jsonschema requests flask numpy 2>/dev/null
	@touch $@

proto: .venv/.dev
	scripts/generate

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"Croupier needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/.test .venv/.dev: .venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[$*]'
	@touch $@ .venv/.test .venv/.core
