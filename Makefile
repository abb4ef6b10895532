PYTHON ?= python3
BIN := .venv/bin
OUT := demo-output

.PHONY: demo test lint lowest clean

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
	$(BIN)/lint-imports

# The demo's job on the oldest version of each dependency that pyproject.toml allows.
lowest: .venv/installed-demo
	$(BIN)/python -m pip install --quiet uv
	rm -rf .venv-lowest $(OUT)
	$(PYTHON) -m venv .venv-lowest
	$(BIN)/uv pip install --quiet --python .venv-lowest --resolution lowest-direct .
	$(BIN)/python examples/make_demo_media.py $(OUT)
	.venv-lowest/bin/mediaprint dedup $(OUT)/library --lake $(OUT)/lake --max-failed 0.05  # the one broken file
	.venv-lowest/bin/mediaprint match $(OUT)/uploads --lake $(OUT)/lake --max-failed 0 --report $(OUT)/report.html

clean:
	rm -rf .venv .venv-lowest $(OUT)

.venv/installed-%: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "mediaprint needs Python 3.11 or newer: run make PYTHON=python3.12")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	$(BIN)/python -m compileall -q lib
	touch $@
