"""`insight mcp`: the MCP tools on standard input and output."""

import click

from insight_agents.api.caller import Caller
from insight_agents.doors.mcp import build_server
from insight_local.app import choose_shop, local_service, warm_up
from insight_local.host import LocalHost


@click.command()
@click.option("--shop", help="The one shop that the client may ask about.")
def command(shop: str | None) -> None:
    """Let a desktop assistant ask about a shop, over MCP.

    The assistant starts this itself: see docs/api.md for the lines to paste into it.
    """
    service = local_service()
    host = LocalHost(service)
    warm_up(service.deps)
    # Chosen on each call, so that files loaded meanwhile take the demo shop's place.
    build_server(lambda: Caller(service, host, choose_shop(service.deps, shop))).run()
