from pathlib import Path

from insight_agents.domain.metrics import METRICS


def test_the_manual_defines_every_metric():
    manual = (Path(__file__).parents[2] / "docs" / "metrics.md").read_text(encoding="utf-8")
    assert [name for name in METRICS if f"`{name}`" not in manual] == []
