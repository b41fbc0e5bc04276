"""`insight serve`: the chat page, the HTTP API, A2A and MCP on this computer."""

import logging
import os
import socket
import sys
import threading
import webbrowser
from contextlib import suppress

import click
import uvicorn

from insight_agents.api.tidy import tidy
from insight_agents.errors import InsightError, InvalidInput
from insight_agents.workflow.service import Service
from insight_local.app import choose_shop, local_service
from insight_local.host import LocalHost

_TIDY_SECONDS = 300


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option("--shop", help="The shop to open, and to use for requests that name none.")
@click.option("--open/--no-open", "browse", default=None, help="Open the page in a browser.")
def command(port: int, shop: str | None, browse: bool | None) -> None:
    """Serve the chat page and the API on this computer.

    \b
    insight serve
    insight serve --port 9000 --shop teas --no-open
    """
    service = local_service()
    host = LocalHost(service, shop and choose_shop(service.deps, shop))
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise InvalidInput(f"Port {port} cannot be used ({reason}). Try --port.") from None
    # asyncio sets this only on sockets that it made. Without it each reply waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    server = uvicorn.Server(
        uvicorn.Config(host.app(), log_level="warning", access_log=False, proxy_headers=False)
    )
    url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
    click.echo(f"Insight Agents is at {url} (Ctrl+C stops it)")
    if sys.stdout.isatty() and _has_screen() if browse is None else browse:
        page = f"{url}?shop={shop}" if shop else url
        threading.Thread(target=webbrowser.open, args=[page], daemon=True).start()
    stopping = threading.Event()
    threading.Thread(target=_keep_house, args=[service, stopping], daemon=True).start()
    try:
        with suppress(KeyboardInterrupt):
            server.run([listener])
    finally:
        stopping.set()
        host.close()
        tidy(service.deps, everything=True)


def _has_screen() -> bool:
    """Without one, `webbrowser` would start a text browser in the server's own terminal."""
    return sys.platform != "linux" or bool({"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys())


def _keep_house(service: Service, stopping: threading.Event) -> None:
    while not stopping.is_set():
        try:
            tidy(service.deps)
        except (InsightError, OSError):
            logging.getLogger(__name__).exception("Old uploads could not be removed")
        stopping.wait(_TIDY_SECONDS)
