# `synth` and `emulate` need Node.js. `bundles` and `emulate` need Python 3.13, which is Lambda's.
.PHONY: synth bundles emulate

# Builds the bundles that are missing and checks their sizes, then runs cdk-nag and cfn-lint.
synth: setup
	$(PYTHON) app.py
	.venv/bin/cfn-lint cdk.out/insight-dev.template.json

# Runs each function from its own layers alone, under Lambda's runtime client.
bundles: setup
	$(PYTHON) -m pytest -q tests/cloud/check_bundles.py

# Deploys into MiniStack on loopback, and uses the result as an operator and a seller would.
emulate: setup
	$(PYTHON) -m pytest -q -s tests/cloud/check_emulator.py
