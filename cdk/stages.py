"""What differs between stages. `-c name=value` overrides any field."""

from collections.abc import Callable
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field


class Stage(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    stage: Literal["dev", "staging", "prod"]
    keep_data: bool = False
    """Retain, version and back up the data and users, and protect the stack from deletion."""
    llm: str = Field(
        default="bedrock/global.anthropic.claude-haiku-5-5", pattern=r"^(none|bedrock/[\w.:-]+)$"
    )
    planner: Literal["local", "llm"] = "local"
    guardrail: bool = True
    llm_daily_budget: float = Field(default=0.5, ge=0)
    """US dollars a shop may spend in a UTC day."""
    requests_per_second: int = Field(default=20, gt=0)
    shop_requests_per_minute: int = Field(default=120, gt=0)
    log_days: Literal["7", "30", "90", "365"] = "7"
    report_schedule: str = Field(default="cron(0 12 ? * MON *)", pattern=r"^(cron|rate)\(.+\)$")
    """In UTC. By noon on Monday the week has ended in every time zone."""
    report_delay: int = Field(default=600, ge=0)
    report_sender: str = Field(default="", pattern=r"^([^@\s<>]+@[\w.-]+)?$")
    alarm_email: str = ""

    def name(self, part: str = "") -> str:
        """Every physical name holds the stage, so that stages share an account."""
        return f"insight-{self.stage}" + (f"-{part}" if part else "")

    def environment(self) -> dict[str, str]:
        """The functions' variables that name no resource."""
        return {
            "INSIGHT_HOME": "/tmp/insight",
            "INSIGHT_MODEL_DIR": "/opt/models",
            "INSIGHT_LLM": self.llm,
            "INSIGHT_PLANNER": self.planner,
            "INSIGHT_LLM_DAILY_BUDGET": str(self.llm_daily_budget),
            "INSIGHT_SHOP_REQUESTS_PER_MINUTE": str(self.shop_requests_per_minute),
            "INSIGHT_REPORT_DELAY": str(self.report_delay),
            "POWERTOOLS_SERVICE_NAME": self.name(),
            # Lambda has no home folder, and libraries look for one.
            "HOME": "/tmp",
        }


PRESETS: dict[str, dict[str, Any]] = {
    "dev": {},
    "staging": {"log_days": "30"},
    "prod": {
        "keep_data": True,
        "llm_daily_budget": 2,
        "requests_per_second": 100,
        "log_days": "90",
    },
}


def choose(context: Callable[[str], Any]) -> Stage:
    given = {name: value for name in Stage.model_fields if (value := context(name)) is not None}
    if "log_days" in given:
        given["log_days"] = str(given["log_days"])
    stage = given.setdefault("stage", "dev")
    return Stage.model_validate(PRESETS.get(stage, {}) | given)
