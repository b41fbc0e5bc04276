"""Process settings, read from INSIGHT_* variables and a `.env` file."""

from pathlib import Path
from typing import Literal

from platformdirs import user_cache_path, user_data_path
from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict

APP = "insight-agents"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="INSIGHT_",
        env_file=".env",
        env_ignore_empty=True,
        extra="ignore",
        frozen=True,
        populate_by_name=True,
    )

    home: Path = Field(
        default_factory=lambda: user_data_path(APP),
        description="Shop data and conversations. On Lambda, the scratch folder.",
    )
    model_dir: Path = Field(
        default_factory=lambda: user_cache_path(APP) / "models",
        description="The prepared ONNX models.",
    )
    encoder_dir: Path | None = Field(
        default=None, description="A folder with the base encoder, in place of Hugging Face."
    )

    llm: str = Field(default="none", pattern=r"^(none|[\w-]+/.+)$", description="provider/model")
    planner: Literal["local", "llm"] = Field(
        default="local", description="`llm` always plans and writes with the LLM."
    )
    llm_base_url: str | None = Field(default=None, description="An OpenAI-compatible server.")
    llm_timeout: float = Field(default=20, gt=0, description="Seconds for one LLM call.")
    llm_daily_budget: float | None = Field(
        default=None, ge=0, description="US dollars of LLM use a shop may spend in a UTC day."
    )
    guardrail_id: str | None = Field(default=None, description="A Bedrock guardrail to apply.")
    guardrail_version: str = Field(default="DRAFT", description="That guardrail's version.")

    bucket: str | None = Field(default=None, description="Keep objects in this S3 bucket.")
    table: str | None = Field(default=None, description="Keep records in this DynamoDB table.")
    ask_machine_arn: str | None = Field(default=None, description="The deployed ask workflow.")
