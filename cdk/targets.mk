# These need Node.js. The last two also need Python 3.13, which is Lambda's.
.PHONY: synth cold-start emulate

# Builds the bundles that are missing and checks their sizes, then runs cdk-nag and cfn-lint.
synth: setup
	$(PYTHON) app.py
	.venv/bin/cfn-lint cdk.out/insight-dev.template.json

# Starts each function from its own bundles under Lambda's runtime client, and times it.
cold-start: setup
	$(PYTHON) -m benchmarks.cold_start

# Deploys into MiniStack on loopback, and uses the result as an operator and a seller would.
emulate: setup
	$(PYTHON) -m cdk.emulate
