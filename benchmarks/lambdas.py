"""A stage made of the built bundles, on loopback.

Each function is a process of Lambda's own runtime client, which sees the standard library and that
function's layers and nothing else. moto keeps the objects and records. What moto lacks is served
here: Step Functions' synchronous runs, Lambda's invocations and a model that reads from a script.
"""

import json
import logging
import os
import socket
import subprocess
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from queue import Empty, Queue
from threading import Thread
from typing import Any

from moto.server import ThreadedMotoServer

from benchmarks.stage import BUCKET, BUS, TABLE, create_resources
from cdk.bundles import CODE, ROOT, Bundles, lambda_python, uv
from cdk.emulator import HOST, isolate
from cdk.needs import FUNCTIONS
from cdk.stages import Stage
from insight_agents.settings import Settings
from insight_agents.wiring import Deps
from insight_local.runner import Runner
from insight_statemachine import machines

Json = dict[str, Any]
Reply = tuple[dict[str, str], Any]

_CLIENT = ROOT / "build/runtime-client"
_BOOT = """import sys; sys.path[:0] = sys.argv[2:]
from awslambdaric.__main__ import main; main(sys.argv[:2])"""
_PATIENCE = 300


class FunctionFailed(Exception):
    pass


@contextmanager
def _serving(answer: Callable[[str, bytes], Reply]) -> Iterator[str]:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def handle(self) -> None:
            with suppress(ConnectionError):  # functions are stopped while they wait
                super().handle()

        def do_POST(self) -> None:
            sent = self.rfile.read(int(self.headers.get("content-length", 0)))
            headers, reply = answer(self.path, sent)
            body = json.dumps(reply).encode()
            self.send_response(200)
            for name, value in (headers | {"content-length": str(len(body))}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST

        def log_message(self, *_: Any) -> None:
            pass

    with ThreadingHTTPServer((HOST, 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"{HOST}:{server.server_port}"
        finally:
            server.shutdown()


class Function(ExitStack):
    """One execution environment, and the Runtime API that feeds it."""

    def __init__(
        self, handler: str, paths: list[Path], variables: dict[str, str], log: Path
    ) -> None:
        super().__init__()
        self._events: Queue[Any] = Queue()
        self._results: Queue[tuple[bool, Any]] = Queue()
        self._log = log
        api = self.enter_context(_serving(self._runtime_api))
        self.callback(self._events.put, None)
        python = [str(lambda_python()), "-I", "-S", "-B", "-u"]
        command = [*python, "-c", _BOOT, handler, *map(str, [*paths, _CLIENT])]
        output = self.enter_context(log.open("a"))
        environment = variables | {"AWS_LAMBDA_RUNTIME_API": api, "LAMBDA_TASK_ROOT": str(paths[0])}
        self.process = self.enter_context(
            subprocess.Popen(command, cwd=paths[0], env=environment, stdout=output, stderr=output)
        )
        self.callback(self.process.kill)

    def invoke(self, event: Json) -> Any:
        self._events.put(event)
        for _ in range(_PATIENCE):
            try:
                succeeded, result = self._results.get(timeout=1)
            except Empty:
                if self.process.poll() is None:
                    continue
                break
            if succeeded:
                return result
            raise FunctionFailed(result)
        raise FunctionFailed(f"No answer. Its log ends: {self._log.read_text()[-2000:]}")

    def _runtime_api(self, path: str, body: bytes) -> Reply:
        if not path.endswith("/next"):
            self._results.put((path.endswith("/response"), json.loads(body)))
            return {}, {}
        event, trace = self._events.get(), uuid.uuid4().hex
        root = f"1-{trace[:8]}-{trace[8:]}"
        headers = {
            "Content-Type": "application/json",
            "Lambda-Runtime-Aws-Request-Id": trace,
            "Lambda-Runtime-Deadline-Ms": str(int(time.time() + _PATIENCE) * 1000),
            "Lambda-Runtime-Invoked-Function-Arn": "arn:aws:lambda:us-east-1:0:function:bundle",
            "Lambda-Runtime-Trace-Id": f"Root={root};Parent={trace[:16]};Sampled=1",
        }
        return headers, event


class Lambdas(ExitStack):
    def __init__(self, scratch: Path, stage: Stage) -> None:
        super().__init__()
        self.scratch, self.bundles = scratch, Bundles()
        self.warm: dict[str, Function] = {}
        self.calls: list[tuple[str, Json]] = []
        self.script: list[Json] = []
        """The content of the model's next replies, one block each."""
        target = ("--python", lambda_python(), "--target", _CLIENT)
        uv("pip", "install", *target, "awslambdaric==4.2.3")
        for name in FUNCTIONS:
            self._paths(name)

        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        moto = ThreadedMotoServer(HOST, 0, verbose=False)
        moto.start()
        self.callback(moto.stop)
        isolate(f"http://{HOST}:{moto.get_host_and_port()[1]}")
        create_resources()
        self.deps = Deps(Settings(home=scratch / "home", bucket=BUCKET, table=TABLE))
        self._ask = Runner(machines.definition("ask", {n: n for n in FUNCTIONS}), self.invoke)

        self.traces = self.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        self.traces.bind((HOST, 0))
        own = f"http://{self.enter_context(_serving(self._services))}"
        self._variables = {
            **{name: value for name, value in os.environ.items() if name.startswith("AWS_")},
            **{f"AWS_ENDPOINT_URL_{name}": own for name in ("SFN", "LAMBDA", "BEDROCK_RUNTIME")},
            **stage.environment(),
            "AWS_XRAY_DAEMON_ADDRESS": f"{HOST}:{self.traces.getsockname()[1]}",
            "INSIGHT_BUCKET": BUCKET,
            "INSIGHT_TABLE": TABLE,
            "INSIGHT_EVENT_BUS": BUS,
            "INSIGHT_ASK_MACHINE_ARN": "ask",
            "INSIGHT_JOBS_FUNCTION": "jobs",
            "INSIGHT_LOADER_FUNCTION": "loader",
            "INSIGHT_MODEL_DIR": str(self.bundles.path("models") / "models"),
        }

    def start(self, name: str, handler: str | None = None) -> Function:
        """A cold environment, with an empty disk."""
        paths, home = self._paths(name), self.scratch / uuid.uuid4().hex
        home.mkdir()
        variables = self._variables | {
            "HOME": str(home),
            "TMPDIR": str(home),
            "INSIGHT_HOME": str(home / "insight"),
            "PATH": os.pathsep.join(str(path.with_name("bin")) for path in paths[1:]),
            "AWS_LAMBDA_FUNCTION_NAME": name,
            "AWS_LAMBDA_FUNCTION_MEMORY_SIZE": str(FUNCTIONS[name].memory),
        }
        handler = handler or f"insight_functions.{name}.handler"
        return Function(handler, [*paths, self.scratch], variables, self.scratch / f"{name}.log")

    def invoke(self, name: str, event: Json) -> Any:
        if name not in self.warm:
            self.warm[name] = self.enter_context(self.start(name))
        self.calls.append((name, event))
        return self.warm[name].invoke(event)

    def _paths(self, name: str) -> list[Path]:
        layers = (self.bundles.path(layer) / "python" for layer in FUNCTIONS[name].all_layers)
        return [self.bundles.path(CODE), *layers]

    def _services(self, path: str, body: bytes) -> Reply:
        sent = json.loads(body)
        if path.endswith("/invocations"):
            return {}, self.invoke(path.split("/")[-2], sent)
        if path.endswith("/converse"):
            message = {"role": "assistant", "content": [self.script.pop(0)]}
            usage = {"inputTokens": 1, "outputTokens": 1}
            return {}, {"output": {"message": message}, "stopReason": "end_turn", "usage": usage}
        output = self._ask.run(json.loads(sent["input"]))
        return {}, {"status": "SUCCEEDED", "output": json.dumps(output)}
