"""Each function's size, cold start and warm duration, and what questions cost at those durations.

A cold start runs from starting the process to the reply to its first real event. Lambda's own
work before that, fetching the code and starting a sandbox, cannot be measured here. The baseline
is a function that only imports boto3 and reads one record.
"""

import argparse
import json
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.lambdas import Function, Json, Lambdas
from benchmarks.stage import TABLE, bus_event, gateway_event, stored_event
from cdk.bundles import sizes
from cdk.needs import FUNCTIONS
from cdk.stages import Stage
from insight_agents.api.job_store import JobRecord, Jobs
from insight_agents.conversations.ids import new_id
from insight_agents.demo.shop import ensure_demo
from insight_agents.loading.options import LoadOptions
from insight_agents.shops.names import DEMO
from insight_agents.uploads.store import File, Uploads
from insight_statemachine import machines

EVERYDAY, WHY = "What were my top 5 products last month?", "Why did sales drop last month?"
TARGETS = {"ood": 1.0, "router": 1.0, "executor": 1.5}
HEAVY = ("pandas", "duckdb", "onnxruntime")
HEADER = """| function | MiB | cold s | target | × baseline | CPU s | warm ms | peak MB | loads |
|---|---:|---:|---:|---:|---:|---:|---:|---|"""
BASELINE = f"""import boto3
client = boto3.client("dynamodb")
def handler(event, context):
    client.get_item(TableName="{TABLE}", Key={{"shop": {{"S": "a"}}, "key": {{"S": "b"}}}})
"""
# US dollars in us-east-1.
GB_SECOND, LAMBDA_CALL, EXPRESS_RUN, GATEWAY_CALL = 0.0000167, 0.2e-6, 1e-6, 1e-6


@dataclass
class Timing:
    cold: float
    cpu: float
    warm: float
    memory: int
    loaded: list[str]


def measure(start: Callable[[], Function], event: Callable[[], Json], runs: int) -> Timing:
    """Medians, in seconds."""
    colds, cpus, warms = [], [], []
    for _ in range(runs):
        first, began = event(), time.perf_counter()
        with start() as function:
            function.invoke(first)
            colds.append(time.perf_counter() - began)
            proc = Path(f"/proc/{function.process.pid}")
            cpus.append(sum(int(t.read_text().split()[0]) for t in proc.glob("task/*/schedstat")))
            spent = 0.0
            for _ in range(8):
                again, began = event(), time.perf_counter()
                function.invoke(again)
                warms.append(time.perf_counter() - began)
                if (spent := spent + warms[-1]) > 1:
                    break
            peak = int((proc / "status").read_text().partition("VmHWM:")[2].split()[0])
            loaded = [name for name in HEAVY if name in (proc / "maps").read_text()]
    return Timing(median(colds), median(cpus) / 1e9, median(warms), peak // 1024, loaded)


def question(text: str) -> Json:
    return gateway_event(DEMO, "POST", "/v1/ask", {"question": text})


def steps_of(stage: Lambdas, text: str) -> dict[str, Callable[[], Json]]:
    """The event that each step gets for this question, under a new id each time."""
    stage.calls.clear()
    answer = json.loads(stage.invoke("api", question(text))["body"])
    if answer.get("status") != "answered":
        raise SystemExit(f"The bundles did not answer {text!r}: {answer}")

    def renamed(event: Json) -> Json:
        return event | {"request": event["request"] | {"id": new_id()}}

    return {name: partial(renamed, event) for name, event in stage.calls[:0:-1]}


def upload(stage: Lambdas) -> Json:
    """A thousand order lines, for a new shop."""
    lines = (f"{n},2025-03-{n % 28 + 1:02},Tea {n % 40},2,9.50\n" for n in range(1000))
    data = "".join(["Order ID,Date,Product,Quantity,Price\n", *lines]).encode()
    uploads, name = Uploads(stage.deps, f"shop-{new_id()}"), new_id()
    uploads.create(name, [File(name="orders.csv", size=len(data))], LoadOptions())
    stage.deps.objects.put(key := uploads.key(name, 0), data)
    return stored_event(key)


def job(stage: Lambdas) -> Json:
    asked = {"question": EVERYDAY}
    record = JobRecord(id=new_id(), kind="ask", started=time.time(), input=asked)
    Jobs(stage.deps, DEMO).create(record)
    return {"id": record.id, "shop": DEMO, "job": {"id": record.id, "kind": "ask"}}


def cases(stage: Lambdas) -> dict[str, Callable[[], Any]]:
    everyday, why = steps_of(stage, EVERYDAY), steps_of(stage, WHY)
    tick = partial(bus_event, "Scheduled Event")

    def shop() -> Json:
        return {"id": new_id(), "shop": DEMO, "run": new_id()}

    built = stage.invoke("report_build", shop())

    def unsent() -> Any:
        stage.deps.records.delete_all(DEMO, "sent/")
        return built

    return {
        **{name: everyday[name] for name in machines.handlers("ask")},
        "executor, why": why["executor"],
        "api": partial(question, EVERYDAY),
        "jobs": partial(job, stage),
        "report_shops": tick,
        "report_build": shop,
        "report_send": unsent,
        "peers": tick,
        "tidy": tick,
        "loader": partial(upload, stage),
    }


def cost(seconds: dict[str, float]) -> float:
    """Of 1,000 questions. The API and the job both wait for the whole of the workflow."""
    steps = {name: seconds[name] for name in machines.handlers("ask")}
    run = sum(steps.values()) - min(steps["ood"], steps["router"])
    billed = steps | {"api": seconds["api"], "jobs": seconds["jobs"]}
    gb_seconds = sum(FUNCTIONS[name].memory / 1024 * s for name, s in billed.items())
    gb_seconds += 64 / 1024 * math.ceil(run * 10) / 10  # Express bills 64 MB by the 100 ms
    return 1000 * (gb_seconds * GB_SECOND + len(billed) * LAMBDA_CALL + EXPRESS_RUN + GATEWAY_CALL)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--runs", type=int, default=3, help="cold starts of each step of a question"
    )
    runs = parser.parse_args().runs
    with (
        TemporaryDirectory() as scratch,
        Lambdas(
            Path(scratch), Stage(stage="dev", llm="none", shop_requests_per_minute=9999)
        ) as stage,
    ):
        ensure_demo(stage.deps, date.today())
        Path(scratch, "baseline.py").write_text(BASELINE)
        events, size = cases(stage), sizes(stage.bundles)
        base = measure(partial(stage.start, "tidy", "baseline.handler"), dict, runs)
        print(HEADER)

        def row(label: str, mebibytes: str, t: Timing) -> None:
            cold = (
                f"{t.cold:.2f} | {TARGETS.get(label, '')} | {t.cold / base.cold:.1f} | {t.cpu:.2f}"
            )
            rest = f"{t.warm * 1000:.0f} | {t.memory} | {', '.join(t.loaded)}"
            print(f"| {label} | {mebibytes} | {cold} | {rest} |", flush=True)

        row("baseline", "", base)
        timings = {}
        for label, event in events.items():
            name = label.partition(",")[0]
            times = runs if label in machines.handlers("ask") else 1
            timings[label] = measure(partial(stage.start, name), event, times)
            row(label, f"{size[name] / 2**20:.0f}", timings[label])

    warm = {label: timing.warm for label, timing in timings.items()}
    cold = {label: timing.cold for label, timing in timings.items()}
    print("\n| 1,000 questions | Lambda, Step Functions and gateway, US$ |\n|---|---:|")
    for label, seconds in {
        "everyday, warm": warm,
        "why, warm": _slower(warm, {"executor": warm["executor, why"]}),
        "everyday, every function cold": _slower(
            warm | {name: cold[name] for name in ("api", "jobs")},
            {name: cold[name] for name in machines.handlers("ask")},
        ),
    }.items():
        print(f"| {label} | {cost(seconds):.3f} |")


def _slower(seconds: dict[str, float], steps: dict[str, float]) -> dict[str, float]:
    """With these durations for some steps, which those that wait for them also pay."""
    more = sum(slow - seconds[name] for name, slow in steps.items())
    return seconds | steps | {name: seconds[name] + more for name in ("api", "jobs")}


if __name__ == "__main__":
    main()
