# Each target makes its own virtual environment first. Options go in ARGS:
#     make train ARGS="--players 4"        make test ARGS="-k old_maid"

PYTHON ?= python3
BIN := $(if $(filter Windows_NT,$(OS)),Scripts,bin)
PY := .venv/$(BIN)/python
INSTALL := -m pip install --disable-pip-version-check
PINS := pyproject.toml constraints.txt $(wildcard requirements/*.txt)
TYPED := $(wildcard *.py agents envs evaluation integrations table training)
SCRIPTS := $(wildcard benchmarks examples)

# mypy and import-linter name a package after its folder, so they see the checkout through a link.
linked = scratch=$$(mktemp -d) && trap 'rm -r "$$scratch"' EXIT && cd "$$scratch" && \
    ln -s "$(CURDIR)" cardnight &&
mypy = $(linked) "$(CURDIR)/$(PY)" -m mypy --config-file cardnight/pyproject.toml \
    --cache-dir "$(CURDIR)/.mypy_cache/$@" $(2) $(addprefix cardnight/,$(1))

.PHONY: help train evaluate play lint lint-platforms lint-page
.PHONY: test test-browsers test-wheel test-examples test-rllib test-cluster examples
.PRECIOUS: %/pyvenv.cfg

help:
	@echo "make train          train an agent"
	@echo "make evaluate       score the newest one"
	@echo "make play           play against an agent"
	@echo "make test           the tests that need no optional library and no browser"
	@echo "make lint           ruff, mypy and the order of imports"
	@echo "make lint-platforms mypy as on Windows and macOS"
	@echo "make lint-page      ESLint and tsc on the page (needs Node)"
	@echo "make test-browsers  the page in Chromium, Firefox and WebKit, and on a network (Linux)"
	@echo "make test-wheel     build the wheel, install it elsewhere and use it"
	@echo "make test-examples  the tutorial, the examples and the manual's commands, briefly"
	@echo "make examples       the examples in full, each to a set win rate"
	@echo "make test-rllib     the RLlib adapter and example (Linux)"
	@echo "make test-cluster   sweeps and evaluations on a Ray cluster (Linux)"

train evaluate play: .venv/plain.stamp
	@$(PY) $@.py $(ARGS)

# One thread a worker, and a file's tests kept together so that they share its fixtures.
test: .venv/dev.stamp
	OMP_NUM_THREADS=1 $(PY) -m pytest -n auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: .venv/dev.stamp
	$(PY) -m ruff check . .ci/check-machine
	$(PY) -m ruff format --check . .ci/check-machine
	$(call mypy,$(TYPED) $(SCRIPTS))
	$(linked) "$(CURDIR)/.venv/$(BIN)/lint-imports" --no-cache --no-logo cardnight/pyproject.toml

# A call that Windows or macOS lacks is a type error there. Only Python's own library is read.
STDLIB_ONLY := --no-site-packages --ignore-missing-imports --no-warn-unused-ignores \
    --no-warn-return-any --allow-subclassing-any --allow-untyped-decorators \
    --disable-error-code valid-type --disable-error-code index
lint-platforms: .venv/dev.stamp
	$(call mypy,$(TYPED),--platform win32 $(STDLIB_ONLY))
	$(call mypy,$(TYPED),--platform darwin $(STDLIB_ONLY))

lint-page: node_modules/.package-lock.json
	npm run --silent lint

# Each worker has its own network: Chromium drops its requests when another test adds a device.
test-browsers: .venv/dev.stamp
	OMP_NUM_THREADS=1 $(PY) -m pytest --tx '2*popen//python=.ci/offline $(PY)' --dist loadfile \
	    tests/browsers $(ARGS)

test-wheel: .venv/dev.stamp
	$(PY) -m pytest tests/install $(ARGS)

test-examples: .venv-extras/extras.stamp
	.venv-extras/$(BIN)/python -m pytest tests/examples/learning $(ARGS)

test-rllib: .venv-rllib/rllib.stamp
	.ci/offline .venv-rllib/bin/python -m pytest tests/examples/rllib $(ARGS)

examples:
	CARDNIGHT_FULL_EXAMPLES=1 $(MAKE) test-examples test-rllib ARGS="-s -k 'in_full or tutorial'"

test-cluster: .venv-extras/extras.stamp
	.ci/offline .venv-extras/bin/python -m pytest tests/cluster $(ARGS)

node_modules/.package-lock.json: package.json package-lock.json
	npm ci --no-audit --no-fund

%/pyvenv.cfg:
	@$(PYTHON) .ci/check-machine
	$(PYTHON) -m venv $* || { rm -f $@; exit 1; }

.venv/plain.stamp: $(PINS) | .venv/pyvenv.cfg
	$(PY) $(INSTALL) -c constraints.txt -e .
	@touch $@

.venv/dev.stamp: $(PINS) | .venv/pyvenv.cfg
	$(PY) $(INSTALL) -c constraints.txt -e ".[dev]"
	@touch $@ .venv/plain.stamp

# These two hold only what .venv lacks, and borrow the rest from it.
borrow = $(PY) -c 'import site; print(f"import site; site.addsitedir({site.getsitepackages()[-1]!r})")' \
    > "$$($(@D)/$(BIN)/python -c 'import site; print(site.getsitepackages()[-1])')/dev.pth"

.venv-extras/extras.stamp: .venv/dev.stamp
	$(PYTHON) -m venv --without-pip $(@D) && $(borrow)
	$(@D)/$(BIN)/python $(INSTALL) -c constraints.txt -e ".[notebook,onnx,openspiel,ray,supersuit,tianshou,torchrl]"
	@touch $@

# RLlib asks for one older Gymnasium, so that pin is left out.
.venv-rllib/rllib.stamp: .venv/dev.stamp
	$(PYTHON) -m venv --without-pip $(@D) && $(borrow)
	grep -v '^gymnasium==' constraints.txt > $(@D)/constraints.txt
	$(@D)/$(BIN)/python $(INSTALL) -c $(@D)/constraints.txt -e ".[rllib]"
	@touch $@
