import os

import pytest
from hypothesis import settings as hypothesis_settings

from insight_agents.settings import Settings
from insight_agents.wiring import Deps

os.environ.update(
    AWS_ACCESS_KEY_ID="testing",
    AWS_SECRET_ACCESS_KEY="testing",
    AWS_DEFAULT_REGION="us-east-1",
    AWS_EC2_METADATA_DISABLED="true",
    CDK_DISABLE_CLI_TELEMETRY="true",
    LITELLM_LOCAL_MODEL_COST_MAP="True",
    INSIGHT_LLM="none",
)
for name in ("AWS_PROFILE", "AWS_SESSION_TOKEN", "LANGFUSE_HOST", "INSIGHT_PLANNER"):
    os.environ.pop(name, None)

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test reads or writes the developer's own shops."""
    monkeypatch.setenv("INSIGHT_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def deps(home):
    return Deps(Settings(home=home, _env_file=None))
