BASE_PYTHON ?= python3
PYTHON := .venv/bin/python
INSIGHT := .venv/bin/insight

# Nothing below may phone home.
export AWS_EC2_METADATA_DISABLED := true
export CDK_DISABLE_CLI_TELEMETRY := true
export LITELLM_LOCAL_MODEL_COST_MAP := True

.PHONY: demo test lint setup pins

demo: setup
	@printf '%s\n' \
		'What were my top 5 products last month?' 'and by units?' /new \
		'Why did sales drop last month?' /new \
		'What should I reorder?' | $(INSIGHT) chat --shop demo
	@printf '\nAsk your own: $(INSIGHT) chat, or $(INSIGHT) serve for the page.\n'

test: setup
	$(PYTHON) -m pytest -q -n auto --dist loadfile

lint: setup
	$(PYTHON) -m ruff check
	$(PYTHON) -m ruff format --check
	$(PYTHON) -m mypy

setup: .venv/installed
	@$(PYTHON) -m compileall -q layers/core statemachine functions local
	@$(PYTHON) -m insight_agents.encoder >/dev/null

.venv/installed: requirements.txt pyproject.toml
	$(BASE_PYTHON) -m venv .venv
	$(PYTHON) -m pip install -q -c requirements.txt uv
	$(PYTHON) -m uv pip install -q --compile-bytecode --python $(PYTHON) -r requirements.txt -e .
	touch $@

# After a change to pyproject.toml's dependencies. Keeps the pins that still fit.
pins:
	$(PYTHON) -m uv pip compile -q --universal --python-version 3.11 --all-extras \
		--no-header --no-annotate pyproject.toml -o requirements.txt

include cdk/targets.mk
