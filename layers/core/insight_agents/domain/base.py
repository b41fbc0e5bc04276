"""The base of everything that crosses a step boundary as JSON."""

from pydantic import BaseModel, ConfigDict


class Model(BaseModel):
    # Validators are built on first use, which keeps a cold start from paying for all of them.
    model_config = ConfigDict(extra="forbid", defer_build=True)
