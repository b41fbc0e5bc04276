"""A seller's files, and a seller who uses the HTTP API however it is reached."""

import json
import time
from datetime import date, timedelta

import requests

from benchmarks.stage import gateway_event, stored_event

PRICES = {"Smoked Oolong": 12.25, "Jasmine Pearls": 30.5, "Tin <b>& Spoon": 7.75}


def orders(days=70, prefix="A", region="North"):
    """One of each product a day, up to yesterday: 50.50 a day."""
    lines = [
        f"{prefix}{back}-{n},{date.today() - timedelta(back)},{product},{region},1,{price}"
        for back in range(1, days + 1)
        for n, (product, price) in enumerate(PRICES.items())
    ]
    return "\n".join(["Order ID,Order Date,Product,Region,Quantity,Sales", *lines, ""])


def eventually(look, seconds=180):
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)
    return found


class Seller:
    """Calls a stage's `invoke` with the events that the gateway and S3 would send."""

    def __init__(self, stage, shop):
        self.stage, self.shop = stage, shop

    def request(self, method, path, body=None):
        reply = self.stage.invoke("api", gateway_event(self.shop, method, path, body))
        return reply["statusCode"], reply["body"]

    def call(self, method, path, body=None):
        status, text = self.request(method, f"/v1/{path}", body)
        assert status < 300, text
        return json.loads(text) if text[:1] in ("{", "[") else text

    def ask(self, question, **more):
        return self.call("POST", "ask", {"question": question, **more})

    def total(self):
        return self.ask("Sales", plans=[{"metrics": ["sales"]}])["tables"][0]["rows"][0][0]

    def send(self, data, name="orders.csv"):
        """The upload's id, and the event that its file causes."""
        data = data.encode() if isinstance(data, str) else data
        upload = self.call("POST", "uploads", {"files": [{"name": name, "size": len(data)}]})
        (target,) = upload["targets"]
        self.post(target["url"], data=target["fields"], files={"file": data}).raise_for_status()
        return upload["id"], stored_event(target["fields"]["key"])

    def post(self, url, **form):
        return requests.post(url, **form)

    def upload(self, data, name="orders.csv"):
        upload_id, event = self.send(data, name)
        self.stage.invoke("loader", event)
        return self.call("GET", f"uploads/{upload_id}")

    def work(self, path, body=None, method="POST"):
        job = self.call(method, path, body)
        eventually(lambda: self.call("GET", f"jobs/{job['id']}")["state"] != "working")
        done = self.call("GET", f"jobs/{job['id']}")
        assert done["state"] == "done", done["message"]
        return done
