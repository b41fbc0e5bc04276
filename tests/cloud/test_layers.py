"""The layers' requirement files, which are installed as they stand."""

from importlib.metadata import requires

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from cdk.bundles import PYTHON, ROOT
from cdk.needs import FUNCTIONS

NEVER_IMPORTED = {
    "onnxruntime": {"flatbuffers", "packaging", "protobuf"},
    "tokenizers": {"huggingface-hub"},
    "plotly": {"narwhals"},
}


def pins(*layers):
    files = (ROOT / "layers" / layer / "requirements.txt" for layer in layers)
    lines = (line for file in files if file.exists() for line in file.read_text().splitlines())
    return dict(line.split("==") for line in lines if not line.startswith("#"))


def test_layers_have_the_versions_that_the_tests_run_on():
    every = {layer for needs in FUNCTIONS.values() for layer in needs.all_layers}
    root = {line.split()[0] for line in (ROOT / "requirements.txt").read_text().splitlines()}
    assert {f"{name}=={v}" for layer in every for name, v in pins(layer).items()} - root == set()


@pytest.mark.parametrize("layers", sorted({n.all_layers for n in FUNCTIONS.values()}), ids="+".join)
def test_a_functions_layers_hold_what_their_packages_require(layers):
    held, lambda_ = pins(*layers), {"python_version": PYTHON, "sys_platform": "linux", "extra": ""}
    lambda_["python_full_version"] = f"{PYTHON}.0"
    missing = {
        (package, wanted.name)
        for package in held
        for wanted in map(Requirement, requires(package) or [])
        if not wanted.marker or wanted.marker.evaluate(lambda_)
        if canonicalize_name(wanted.name) not in {*held, *NEVER_IMPORTED.get(package, ())}
    }
    assert missing == set()


def test_only_the_functions_that_read_data_have_pandas():
    heavy = {name for name, needs in FUNCTIONS.items() if "pandas" in pins(*needs.all_layers)}
    assert heavy == {"executor", "loader", "peers"}
