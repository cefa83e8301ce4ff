PYTHON ?= python3
BIN := .venv/bin
HEAVY := browser or clients or cluster or sandbox or slow
QUICK := -n 2 --dist loadfile -m 'not ($(HEAVY) or wine)'
EXTRAS := web,cluster,fast,openspiel,parquet,plot,train,tune
# OpenSpiel has no wheel for a later one yet.
NEWEST_PYTHON ?= 3.14
ENGINE ?= docker
LAST_RELEASE := 51db254

.PHONY: demo test test-all test-windows test-versions test-image lint proto docs reference bench bench-all

demo: .venv/.core
	@rm -rf out/demo out/demo-site
	$(BIN)/croupier run scripts/demo.toml --out out/demo
	@echo
	@$(BIN)/croupier report out/demo --out out/demo-site

test: .venv/.test
	$(BIN)/pytest $(QUICK)

test-all: test
	$(BIN)/pytest -n 3 --dist loadfile --no-loadscope-reorder -m '($(HEAVY)) and not wine'

test-windows: .venv/.test
	scripts/wine-python
	$(BIN)/pytest tests/test_systems.py -m wine

test-versions: .venv/.test
	$(BIN)/uv venv --clear --python $(NEWEST_PYTHON) out/newest
	$(BIN)/uv pip install --python out/newest --editable '.[test]'
	out/newest/bin/pytest $(QUICK)
	$(BIN)/uv venv --clear --python $(BIN)/python out/lowest
	$(BIN)/uv pip install --python out/lowest --resolution lowest-direct --editable '.[$(EXTRAS)]'
	$(BIN)/uv pip install --python out/lowest --editable '.[test]'
	out/lowest/bin/pytest $(QUICK)

test-image:
	$(ENGINE) build -f deploy/Containerfile -t croupier $(BUILD_OPTIONS) .
	ENGINE='$(ENGINE)' scripts/try-image croupier

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.test out/peer/.ready out/release/.$(LAST_RELEASE)
	$(BIN)/python -u -m benchmarks.speed --release out/release $(BENCH)
	$(BIN)/python -u benchmarks/waits.py
	out/release/.venv/bin/python -u benchmarks/waits.py

bench-all: bench
	$(BIN)/python -u -m benchmarks.shapes --release out/release $(SHAPES)

out/release/.$(LAST_RELEASE):
	rm -rf out/release
	mkdir -p out/release
	git archive $(LAST_RELEASE) | tar -x -C out/release
	$(PYTHON) -m venv out/release/.venv
	out/release/.venv/bin/pip install --quiet 'out/release/[web,train]' httpx psutil
	@touch $@

# The peer gets an environment of its own. Its other dependencies are for games that we do not run.
out/peer/.ready:
	$(PYTHON) -m venv out/peer
	out/peer/bin/pip install --quiet --no-deps kaggle-environments
	out/peer/bin/pip install --quiet jsonschema requests flask numpy 2>/dev/null
	@touch $@

docs: .venv/.dev
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build --strict
	@echo "Open out/manual/index.html, or run '$(BIN)/mkdocs serve' to search it too."

reference: .venv/.test
	$(BIN)/python -m scripts.write_reference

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
