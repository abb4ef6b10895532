PYTHON ?= python3
BIN := .venv/bin
OUT := demo-output

.PHONY: demo test lint clean

demo: .venv/installed-demo
	rm -rf $(OUT)
	$(BIN)/python examples/make_demo_media.py $(OUT)
	$(BIN)/mediaprint dedup $(OUT)/library --lake $(OUT)/lake
	$(BIN)/mediaprint match $(OUT)/uploads --lake $(OUT)/lake
	$(BIN)/mediaprint report --lake $(OUT)/lake --output $(OUT)/report.html

test: .venv/installed-test
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

lint: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

clean:
	rm -rf .venv $(OUT)

.venv/installed-%: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "mediaprint needs Python 3.11 or newer: run make PYTHON=python3.12")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	$(BIN)/python -m compileall -q lib
	touch $@
