import socket
import subprocess
import sys

from click.testing import CliRunner

from insight_agents.loading.options import LoadOptions
from insight_agents.uploads.store import File, Uploads
from insight_local.cli.main import main
from tests.web.serving import TEAS, Seller


def test_serve_finishes_an_interrupted_upload_answers_and_leaves_no_raw_file(deps):
    uploads = Uploads(deps, "teas")
    uploads.create("left", [File(name="orders.csv", size=len(TEAS))], LoadOptions())
    deps.objects.put(uploads.key("left", 0), TEAS.encode())
    command = [sys.executable, "-c", "from insight_local.cli.main import main; main()"]

    with subprocess.Popen([*command, "serve", "--port", "0"], stdout=subprocess.PIPE) as server:
        try:
            url = next(w for w in server.stdout.readline().decode().split() if "://" in w)
            with Seller(url, "teas") as seller:
                assert seller.settled({"id": "left"})["state"] == "loaded"
                assert seller.sales() == 211.5
                assert "script-src 'self';" in seller.get("/").headers["content-security-policy"]
        finally:
            server.terminate()

    assert url.startswith("http://127.0.0.1:")
    assert (server.returncode, uploads.held()) == (0, [])


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        result = CliRunner().invoke(main, ["serve", "--port", port])

    assert result.exit_code == 1
    assert f"Port {port} cannot be used" in result.output
