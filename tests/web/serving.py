"""A real server on loopback, two small shops, and a client that behaves as the page does."""

import socket
import threading
import time
from contextlib import contextmanager

import httpx
import uvicorn

from insight_agents.api.host import Forbidden, NotSignedIn
from insight_local.host import LocalHost

TODAY = "2025-04-10"
HEADER = "Order ID,Order Date,Product,Region,Quantity,Sales\n"
FORMULA = "=SUM(A1:A9)"
MARKUP = "<img src=x onerror=alert(1)> Mug"
TEAS = HEADER + (
    "T1,2025-02-01,Green Tea,North,2,20.00\n"
    "T2,2025-02-14,Black Tea,South,1,15.00\n"
    "T3,2025-03-03,Green Tea,North,10,100.00\n"
    "T4,2025-03-15,Black Tea,South,4,60.00\n"
    f"T5,2025-03-20,{FORMULA},South,1,7.00\n"
    f"T6,2025-03-31,{MARKUP},North,1,9.50\n"
)
HATS = HEADER + "H1,2025-03-01,Straw Hat,West,1,4000.00\nH2,2025-03-31,Wool Cap,East,2,321.00\n"
MARCH = {"start": "2025-03-01", "end": "2025-03-31"}
BY_PRODUCT = {"metrics": ["sales"], "dimensions": ["product"], "period": MARCH}


class SignedInHost(LocalHost):
    """Like the gateway: a token names the shop, nothing streams, and slow work is polled."""

    streams = False
    patience = 30

    def shop(self, request):
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme != "Bearer":
            raise NotSignedIn("Sign in first.")
        if not token.startswith("token-of-"):
            raise Forbidden("Your account belongs to no shop.")
        return token.removeprefix("token-of-")

    def choices(self):
        return None


@contextmanager
def serving(app):
    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(app, log_level="warning", ws="none", timeout_keep_alive=120)
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=[[listener]])
    thread.start()
    try:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
    finally:
        server.should_exit = True
        thread.join()


class Seller(httpx.Client):
    def __init__(self, url, shop, *, signed_in=False):
        token = {"Authorization": f"Bearer token-of-{shop}"}
        headers = token if signed_in else {"X-Insight-Shop": shop}
        super().__init__(base_url=url, headers=headers, timeout=120, trust_env=False)
        self.shop = shop

    def json(self, method, path, body=None, **more):
        response = self.request(method, f"/v1/{path}", json=body, **more)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def ask(self, question, **more):
        return self.json("POST", "ask", {"question": question, "today": TODAY, **more})

    def run(self, plan, **more):
        return self.ask("A typed plan", plans=[plan], **more)

    def sales(self):
        return self.run({"metrics": ["sales"]})["tables"][0]["rows"][0][0]

    def until(self, path, is_over):
        for _ in range(4000):
            if is_over(status := self.json("GET", path)):
                return status
            time.sleep(0.03)
        raise AssertionError(f"{path} never ended: {status}")

    def work(self, method, path, body=None):
        job = self.json(method, path, body)
        return self.until(f"jobs/{job['id']}", lambda status: status["state"] != "working")

    def download(self, path, body=None):
        job = self.work("POST", path, body)
        assert job["state"] == "done", job["message"]
        return self.get(job["url"])

    def announce(self, files, **options):
        listed = [{"name": name, "size": len(text.encode())} for name, text in files.items()]
        return self.json("POST", "uploads", {"files": listed, "options": options})

    def settled(self, upload):
        return self.until(f"uploads/{upload['id']}", lambda s: s["state"] in ("loaded", "failed"))

    def upload(self, files, **options):
        upload = self.announce(files, **options)
        for target, text in zip(upload["targets"], files.values(), strict=True):
            self.put(target["url"], content=text.encode()).raise_for_status()
        return self.settled(upload)
