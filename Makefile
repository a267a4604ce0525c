PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test

demo: .venv/.train
	$(BIN)/python -m spacy sentscore fit examples/train.conll --dev examples/dev.conll \
		--raw examples/raw.txt --recipe quick --output output/demo
	$(BIN)/python examples/tag.py output/demo/student

test: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest

.venv/.train: setup.cfg constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile -c constraints.txt -e ".[train]"
	touch $@

.venv/.dev: .venv/.train
	$(BIN)/pip install --quiet --no-compile -c constraints.txt -e ".[train,dev]"
	touch $@
