PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint docs

demo: .venv/installed
	$(BIN)/python examples/demo.py demo
	$(BIN)/infolens analyze demo/tumours.csv --target diagnosis --out demo/tumours.html
	$(BIN)/infolens analyze demo/tumours.csv --target diagnosis --drop dose \
		--save-model demo/tumours.model
	$(BIN)/infolens predict demo/tumours.model demo/new-tumours.csv --out demo/predictions.csv
	$(BIN)/infolens analyze demo/roads --family conv --representation rgb --representation dct \
		--size 32 --hard-examples demo/hard.csv --out demo/roads.html
	@echo "Open demo/tumours.html and demo/roads.html in a browser, and demo/predictions.csv."

# Many tests start a process, and each would compile the sources where Python writes no bytecode.
test: .venv/installed
	$(BIN)/python -m compileall -q src
	$(BIN)/pytest --numprocesses 2

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed
	$(BIN)/mkdocs build --strict
	@echo "Open site/index.html in a browser."

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet torch==2.13.0 --editable ".[dev]"
	touch $@
