PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: demo test lint bench docs facts lock

demo: $(READY)
	$(BIN)/hassay test examples/home

test: $(READY)
	$(BIN)/pytest -n auto $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY)
	$(BIN)/python benchmarks/run.py $(ARGS)

docs: $(READY)
	$(BIN)/python -c "from hassay.rules.pages import reference; print(reference(), end='')" > docs/rules.md
	$(BIN)/hassay schema > docs/test.schema.json

facts: $(READY)
	$(BIN)/python tools/facts/generate.py $(ARGS)

lock: $(READY)
	$(BIN)/uv pip compile pyproject.toml --group dev --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements-dev.txt

$(READY): pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements-dev.txt --editable .
	touch $@
