"""`insight serve`: the chat page, the HTTP API, A2A and MCP on this computer."""

import os
import signal
import socket
import sys
import threading
import webbrowser
from contextlib import suppress

import click

from insight_agents.errors import InvalidInput
from insight_local.app import choose_shop, local_service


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
    shop = shop and choose_shop(service.deps, shop)
    listener = _listen(port)
    url = f"http://127.0.0.1:{listener.getsockname()[1]}/" + (f"?shop={shop}" if shop else "")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    click.echo(f"Insight Agents is at {url} (Ctrl+C stops it)")
    if sys.stdout.isatty() and _has_screen() if browse is None else browse:
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()

    # Connections queue on the socket, so the browser starts while these are imported.
    import uvicorn

    from insight_local.host import LocalHost

    host = LocalHost(service, shop)
    config = uvicorn.Config(
        host.app(), ws="none", log_level="warning", access_log=False, proxy_headers=False
    )
    with host.keeping_house(), suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise InvalidInput(f"Port {port} cannot be used ({reason}). Try --port.") from None
    # asyncio sets this only on sockets that it made. Without it each reply waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _has_screen() -> bool:
    """Without one, `webbrowser` would start a text browser in the server's own terminal."""
    return sys.platform != "linux" or bool({"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys())
