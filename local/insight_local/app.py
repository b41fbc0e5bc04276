"""The product on a laptop: the same state machine and handlers, in this process."""

from contextlib import suppress
from datetime import date
from pkgutil import resolve_name
from threading import Thread
from typing import Any

from insight_agents import wiring
from insight_agents.demo.shop import ensure_demo
from insight_agents.errors import InvalidInput, NotFound, Unavailable
from insight_agents.shops.names import DEMO
from insight_agents.wiring import Deps
from insight_agents.workflow.service import Service, WorkflowFailed
from insight_agents.workflow.state import Json
from insight_local.runner import ExecutionFailed, Runner
from insight_statemachine import machines

__all__ = ["DEFAULT", "DEMO", "choose_shop", "invoke", "local_service", "own_shop", "warm_up"]

DEFAULT = "default"


def invoke(handler: str, event: Json) -> Any:
    return resolve_name(":".join(handler.rsplit(".", 1)))(event, None)


def local_service(deps: Deps | None = None) -> Service:
    chosen = deps or wiring.current()
    runner = Runner(machines.definition("ask", machines.handlers("ask")), invoke)

    def run(event: Json) -> Json:
        try:
            with wiring.using(chosen):
                output: Json = runner.run(event)
        except ExecutionFailed as failure:
            raise WorkflowFailed(failure.error) from failure
        return output

    return Service(chosen, run)


def warm_up(deps: Deps) -> None:
    """Opens the models in the background while the caller imports DuckDB and reads its data."""

    def open_models() -> None:
        from insight_agents.encoder.runtime import load

        with suppress(Unavailable):  # the step that needs the model will say so
            for name in ("intent", "tagger"):
                load(name, deps.settings)

    Thread(target=open_models).start()


def own_shop(deps: Deps, name: str | None, otherwise: str = DEFAULT) -> str:
    """The named shop; else the user's default or only one; else, while they have none, another."""
    if name is not None:
        return name
    own = [shop for shop in deps.shops.names() if shop != DEMO]
    if len(own) > 1 and DEFAULT not in own:
        raise InvalidInput(f"You have several shops: {', '.join(own)}. Choose one with --shop.")
    return DEFAULT if DEFAULT in own else next(iter(own), otherwise)


def choose_shop(deps: Deps, name: str | None, today: date | None = None) -> str:
    """A shop that can be asked: the user's own, or while they have none, the demo."""
    name = own_shop(deps, name, otherwise=DEMO)
    if name == DEMO:
        ensure_demo(deps, today or date.today())
    elif not deps.shops.exists(name):
        known = ", ".join(dict.fromkeys([*deps.shops.names(), DEMO]))
        raise NotFound(f"There is no shop {name!r}. You have: {known}.")
    return name
