"""What a deployed function knows of its stage, and the clients that it keeps between calls."""

from functools import cache, cached_property
from typing import Any

import boto3
from botocore.config import Config
from pydantic_settings import BaseSettings, SettingsConfigDict

from insight_agents import wiring
from insight_agents.workflow.remote import step_functions
from insight_agents.workflow.service import Service

# Neither call is safe to repeat after a timeout: it would run a question or send a mail twice.
_ONCE = Config(retries={"mode": "standard", "total_max_attempts": 1})
_CONFIGS = {
    "stepfunctions": _ONCE.merge(Config(read_timeout=310)),
    "sesv2": _ONCE,
    # Signed URLs must name the one origin that the page's security policy allows.
    "s3": Config(signature_version="s3v4", s3={"addressing_style": "virtual"}),
}


class StageSettings(BaseSettings):
    """Set by the stack, each on the functions that need it."""

    model_config = SettingsConfigDict(env_prefix="INSIGHT_", env_ignore_empty=True, frozen=True)

    event_bus: str = ""
    jobs_function: str = ""
    loader_function: str = ""
    sign_in_domain: str = ""
    client_id: str = ""
    shop_requests_per_minute: int = 120
    report_sender: str = ""
    report_delay: int = 0
    """Seconds between new data and its report, so that several uploads make one."""


class Aws:
    def __init__(self, deps: wiring.Deps, stage: StageSettings) -> None:
        self.deps, self.stage = deps, stage
        self._clients: dict[str, Any] = {}

    def client(self, service: str) -> Any:
        if service not in self._clients:
            make: Any = boto3.client
            self._clients[service] = make(service, config=_CONFIGS.get(service))
        return self._clients[service]

    @cached_property
    def service(self) -> Service:
        def run(event: dict[str, Any]) -> dict[str, Any]:
            arn = self.deps.settings.ask_machine_arn
            assert arn, "only a function that may start the ask workflow is told of it"
            return step_functions(self.client("stepfunctions"), arn)(event)

        return Service(self.deps, run)


def current() -> Aws:
    return _around(wiring.current())


@cache
def _around(deps: wiring.Deps) -> Aws:
    return Aws(deps, StageSettings())
