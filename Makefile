PYTHON ?= python3
MAMBA ?= micromamba
BIN := .venv/bin
EXAMPLE_GAMES := --editable examples/kuhn_poker --editable examples/pig
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
GPU_BIN := .venv-gpu/bin
GPU_PACKAGES := pytest nvidia-cuda-nvcc-cu12 "jax[cuda13]"
AS_ROOT = $(if $(filter 0,$(shell id -u)),,sudo)

.PHONY: setup browser test lint docs demo bench bench-bots bench-agents bench-ladder bench-training train-published fuzz soak clean \
	test-wheel test-installs test-integrations test-openspiel test-firefox test-ray test-slow test-latest-numba \
	gpu-wheels test-gpu bench-gpu test-ptx test-trl bench-luck bench-exploits bench-recipes bench-bargaining \
	bench-afterstates

setup: .venv/.ready  ## Build .venv with the training and development tools

.venv/.ready: pyproject.toml constraints.txt $(wildcard examples/*/pyproject.toml)
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(PIP) --editable ".[train,render,play,openspiel,llm,cuda,dev]" $(EXAMPLE_GAMES)
	touch $@

.venv/.peers: .venv/.ready
	$(PIP) --editable ".[bench]"
	touch $@

# A venv of its own, since torch and JAX choose the versions of NVIDIA's packages.
.venv-gpu/.ready: pyproject.toml
	$(PYTHON) -m venv .venv-gpu
	$(GPU_BIN)/python -m pip install --quiet $(if $(wildcard wheels),--no-index --find-links wheels) \
		--editable ".[train,cuda,bench]" $(EXAMPLE_GAMES) $(GPU_PACKAGES)
	touch $@

gpu-wheels:  ## Download into wheels/ all that test-gpu and bench-gpu need, for a machine without a network
	$(PYTHON) -m pip download --quiet --dest wheels ".[train,cuda,bench]" $(GPU_PACKAGES) hatchling editables

browser:  ## Install Debian's Chromium and its driver for the tests of the pages, if they are missing
	@command -v chromedriver >/dev/null && command -v chromium >/dev/null || { \
		$(AS_ROOT) apt-get update --quiet && $(AS_ROOT) env DEBIAN_FRONTEND=noninteractive \
		apt-get install --quiet --yes --no-install-recommends chromium chromium-driver fonts-liberation; }

# Many tests start a Python, which would otherwise compile our source each time.
test: setup  ## Run the tests
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --numprocesses 2 --dist worksteal

lint: setup  ## Check style, types and layering
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

demo: setup  ## Train for two minutes, then play the scripted bots
	$(BIN)/planets-train space_pirates_advanced --minutes 2 --out runs/demo-$$(date +%Y%m%d-%H%M%S)

bench: .venv/.peers  ## Measure speed beside PettingZoo, OpenSpiel and Pgx
	$(BIN)/python -m benchmarks.speed $(ARGS)

bench-gpu: .venv-gpu/.ready  ## Measure speed on a GPU beside Pgx and our CPU batch
	$(GPU_BIN)/python -m benchmarks.gpu $(ARGS)

bench-bots: setup  ## Measure the strength of greedy and search
	$(BIN)/python -m benchmarks.bots $(ARGS)

bench-luck: setup  ## Measure what --adjust-luck saves, its bias and its intervals' coverage
	$(BIN)/python -m benchmarks.luck $(ARGS)

bench-agents: setup  ## Measure the strength of baseline-v1 and expert
	$(BIN)/python -m benchmarks.agents $(ARGS)

bench-exploits: setup  ## Measure how far both baselines can be exploited
	$(BIN)/python -m benchmarks.exploits $(ARGS)

bench-bargaining: setup  ## Measure how baseline-v2 bargains, and how far it can be exploited
	$(BIN)/python -m benchmarks.bargaining $(ARGS)

bench-afterstates: setup  ## Time baseline-v1, expert and the default learner beside ARGS="--peer PYTHON"
	$(BIN)/python -m benchmarks.afterstates $(ARGS)

bench-ladder: setup  ## Rate all shipped agents
	$(BIN)/python -m benchmarks.ladder $(ARGS)

bench-recipes: setup  ## Train stock MaskablePPO by each recipe, and time previews
	$(BIN)/python -m benchmarks.previews
	$(BIN)/python -m benchmarks.recipes $(ARGS)

bench-training: setup  ## Measure how strong each algorithm gets
	$(BIN)/python -m benchmarks.training.strength $(ARGS)

train-published: setup  ## Repeat the baselines in docs/training-results.md
	$(BIN)/python -m benchmarks.training $(ARGS)

docs: setup  ## Build the manual in site/
	$(BIN)/zensical build --clean --strict

test-slow: setup  ## Run the slow tests that need nothing more than `make setup`
	$(BIN)/pytest -m slow --ignore tests/matches/test_ray_cluster.py --ignore tests/gpu -k "not record_video"

test-gpu: .venv-gpu/.ready  ## On a GPU, compare every game and kernel with the CPU's, and train
	PLANETS_TEST_DEVICE=cuda $(GPU_BIN)/pytest -m "slow or not slow" tests/gpu

test-ptx: setup  ## The same without a GPU: assemble all PTX, and run it behind an emulated driver
	PLANETS_TEST_DEVICE=emulated $(BIN)/pytest -m "slow or not slow" tests/gpu
	$(BIN)/pytest -m slow tests/gpu -k training

test-wheel: setup  ## Build the wheel, and try it in a clean venv
	$(BIN)/python tools/installs.py wheel

test-installs: setup  ## Try every way to install, the lowest versions and Python 3.13
	$(BIN)/python tools/installs.py

test-latest-numba: setup  ## Run the core tests on the latest Numba, even one past our cap
	$(BIN)/python tools/installs.py latest-numba

test-integrations: setup  ## Train with TorchRL, Tianshou and RLlib, each in a venv of its own
	$(BIN)/python tools/run_examples.py

test-openspiel: setup  ## Search and learn with OpenSpiel's algorithms
	$(BIN)/python examples/with_openspiel.py

.venv-trl/.ready: pyproject.toml
	$(PYTHON) -m venv .venv-trl
	.venv-trl/bin/python -m pip install --quiet --disable-pip-version-check --editable . $(EXAMPLE_GAMES) \
		torch==2.13.0 transformers==5.27.1 trl==1.20.0
	touch $@

test-trl: .venv-trl/.ready  ## Download a small language model, and train it for a few updates with TRL
	.venv-trl/bin/python examples/train_trl.py $(ARGS)

.venv-firefox/.ready:
	$(MAMBA) create --quiet --yes --prefix "$(CURDIR)/.venv-firefox" --channel conda-forge firefox geckodriver
	touch $@

test-firefox: setup .venv-firefox/.ready  ## Run the tests of the pages in Firefox, from conda-forge
	PATH="$(CURDIR)/.venv-firefox/bin:$$PATH" PLANETS_BROWSER=firefox \
		$(BIN)/pytest tests/play/test_play_page.py tests/replay/test_replay_page.py $(ARGS)

test-ray: setup  ## Play on a two-node Ray cluster, and kill a node midway
	$(PIP) --editable ".[ray]"
	$(BIN)/pytest -m slow tests/matches/test_ray_cluster.py

fuzz: setup  ## Feed damaged files to the loaders, with bounds checks on
	NUMBA_BOUNDSCHECK=1 PYTHONPATH=tests/support $(BIN)/python tools/fuzz.py

soak: setup  ## Play a billion decisions, and check invariants and memory
	PYTHONPATH=tests/support $(BIN)/python tools/soak.py

clean:  ## Remove the venvs and the compiled code
	rm -rf .venv .venv-trl .venv-gpu .venv-firefox
	find . -name __pycache__ -prune -exec rm -rf {} +
