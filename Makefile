PYTHON ?= python3
CORPUS ?= ../shared/corpus
BIN := .venv/bin

.PHONY: demo test lint models

demo: .venv/installed
	@echo "──── Before ────"
	@sed '1,/^$$/d' examples/question.eml
	@echo
	@echo "──── After: danraku normalize examples/question.eml ────"
	@$(BIN)/danraku normalize examples/question.eml
	@echo
	@echo "──── A knowledge base: danraku ingest examples/archive.mbox --db demo.db ────"
	@$(BIN)/danraku ingest examples/archive.mbox --db demo.db
	@echo
	@echo "To browse it, run this and open the address that it prints:"
	@echo "  $(BIN)/danraku web --db demo.db"

test: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist loadfile -rs

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

models: .venv/installed
	$(BIN)/pip install -q -e '.[models]'
	$(BIN)/python -m danraku.training $(CORPUS)

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install -q -e '.[dev]'
	touch $@
