# Each target does all of its own set-up.
VERSION := $(shell cat .python-version)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: run test lint wheel gpu

run: .venv/.installed
	@sh scripts/system-libraries.sh run
	@$(BIN)/conceptlens $(ARGS)

test: lint
	@sh scripts/system-libraries.sh test
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist loadfile --max-worker-restart 0 $(ARGS)

# mypy has to see the checkout under the package's name.
lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@dir=$$(mktemp -d) && ln -s "$(CURDIR)" "$$dir/conceptlens" && cd "$$dir" && \
	  "$(CURDIR)/$(BIN)/mypy" --config-file conceptlens/pyproject.toml --cache-dir "$(CURDIR)/.mypy_cache" \
	    --explicit-package-bases conceptlens/main.py conceptlens/engine conceptlens/gui \
	    conceptlens/scripts conceptlens/benchmarks; status=$$?; rm -r "$$dir"; exit $$status
	$(BIN)/lint-imports

wheel: .venv/.installed-dev
	@sh scripts/system-libraries.sh test
	$(BIN)/python scripts/check_wheel.py

# Needs no Qt and no network. It uses the Python that is given, since a GPU machine has its own torch.
gpu:
	$(or $(PYTHON),python3) scripts/check_gpu.py $(ARGS)

$(BIN)/python:
	$(or $(PYTHON),$(shell command -v python$(VERSION)),python3) -m venv .venv \
	  || { rm -rf .venv; echo "Python $(VERSION) is needed, with venv. PYTHON=… names another."; exit 1; }

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing ConceptLens into .venv. The first time takes a few minutes."
	$(INSTALL) --editable .
	@touch $@

.venv/.installed-dev: .venv/.installed
	$(INSTALL) --editable ".[dev]"
	@touch $@
