PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
OLDEST ?= $(VENV)-minimums
TESTS ?= tests

.PHONY: app demo test test-bounds test-bounds-quick test-minimums lint

app: $(VENV)/.product
	$(BIN)/panelist serve

demo: $(VENV)/.product
	$(BIN)/panelist demo

test: $(VENV)/.test
	$(BIN)/pytest -n auto --dist loadfile $(TESTS)

# Every index is checked, in kernels that are compiled and cached apart from the ordinary ones.
test-bounds: $(VENV)/.test
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest tests/kernels tests/models tests/selectors

test-bounds-quick: $(VENV)/.test
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest tests/kernels/test_odd_shapes.py -k 'forest or cart or LogisticLasso'

test-minimums: $(OLDEST)/.test
	$(OLDEST)/bin/pytest -n auto --dist loadfile $(TESTS)

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.product: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.test $(VENV)/.lint: $(VENV)/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@

# Each "name>=version" of pyproject.toml is held to that version.
$(OLDEST)/.test: pyproject.toml
	$(PYTHON) -m venv --clear $(OLDEST)
	sed -En 's/.*"([a-z0-9-]+)(\[.*\])?>=([0-9.]+)[",].*/\1==\3/p' $< > $(OLDEST)/minimums.txt
	$(OLDEST)/bin/python -m pip install --quiet --constraint $(OLDEST)/minimums.txt --editable '.[test]'
	touch $@
