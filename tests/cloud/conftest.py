import pytest
from moto import mock_aws

from tests.cloud.moto_stage import MotoStage


@pytest.fixture
def stage(tmp_path, monkeypatch):
    with mock_aws(config={"stepfunctions": {"execute_state_machine": True}}):
        stage = MotoStage(tmp_path, monkeypatch)
        yield stage
    assert stage.denied == []
