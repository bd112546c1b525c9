# Each target makes the virtual environment, and installs what it needs there.
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

# With this set, every run would compile the project's source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo kernels test lint clean

demo: $(VENV)/has-base
	$(BIN)/polypuzzle solve samples/scan-frame.jpg samples/scan-pieces.jpg --report demo.png
	@echo "The answer is drawn in demo.png."

# Kernels are tested with their bounds checked, and so need a cache of their own. They are compiled
# once beforehand, so that each test process need not.
kernels test: export NUMBA_BOUNDSCHECK = 1
kernels test: export NUMBA_CACHE_DIR = $(abspath $(VENV))/bounds-checked
kernels: $(VENV)/has-test
	$(BIN)/python -c "import polypuzzle.api; polypuzzle.api.ready_packing()"

# Every core has a test process already, so the libraries in each keep to one thread.
test: kernels
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 OPENCV_FOR_THREADS_NUM=1 \
		$(BIN)/python -m pytest -n auto --maxprocesses 8 --dist worksteal

lint: $(VENV)/has-test $(VENV)/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

clean:
	rm -rf .venv build dist demo.png *.egg-info

$(VENV)/has-base: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(VENV)/has-test $(VENV)/has-lint: $(VENV)/has-%: $(VENV)/has-base
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	@touch $@
