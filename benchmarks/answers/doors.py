"""Each contender as a fresh process, asked one question at a time from outside."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.answers.questions import Question

INSIGHT = str(Path(sys.executable).with_name("insight"))
PEER = str(Path(__file__).with_name("peer.py"))
Rows = list[list[Any]]


class Door(NamedTuple):
    ask: Callable[[Question], Rows]
    pid: int


class Child:
    def __init__(self, process: "subprocess.Popen[str]") -> None:
        assert process.stdin and process.stdout
        self.pid, self.input, self.output = process.pid, process.stdin, process.stdout

    def tell(self, line: str) -> None:
        print(line, file=self.input, flush=True)

    def exchange(self, line: str) -> Any:
        self.tell(line)
        return json.loads(self.output.readline())


def environment(folder: Path) -> dict[str, str]:
    quiet = {"DO_NOT_TRACK": "true", "PYTHONWARNINGS": "ignore", "INSIGHT_LLM": "none"}
    return {**os.environ, **quiet, "INSIGHT_HOME": str(folder / "home")}


@contextmanager
def _started(folder: Path, *call: str) -> Iterator[Child]:
    pipe = subprocess.PIPE
    with subprocess.Popen(
        call, cwd=folder, env=environment(folder), stdin=pipe, stdout=pipe, text=True
    ) as process:
        try:
            yield Child(process)
        finally:
            process.kill()


def _rows(answer: dict[str, Any]) -> Rows:
    if answer["status"] != "answered":
        raise RuntimeError(f"A benchmark question was not answered: {answer['text']}")
    rows: Rows = answer["tables"][0]["rows"] if answer["tables"] else []
    return rows


@contextmanager
def peer(folder: Path, name: str, python: str) -> Iterator[Door]:
    with _started(folder, python, PEER, name, "lines.parquet") as child:
        yield Door(lambda question: child.exchange(json.dumps(question)), child.pid)


@contextmanager
def chat(folder: Path) -> Iterator[Door]:
    with _started(folder, INSIGHT, "chat", "--json") as child:
        yield Door(lambda question: _rows(child.exchange(f"/new\n{question.text}")), child.pid)


@contextmanager
def http(folder: Path) -> Iterator[Door]:
    with _started(folder, INSIGHT, "serve", "--port", "0", "--no-open") as child:
        server = HTTPConnection(re.findall(r"http://([\d.:]+)", child.output.readline())[0])

        def ask(question: Question) -> Rows:
            body = json.dumps({"question": question.text})
            server.request("POST", "/v1/ask", body, {"Content-Type": "application/json"})
            return _rows(json.load(server.getresponse()))

        yield Door(ask, child.pid)


@contextmanager
def mcp(folder: Path) -> Iterator[Door]:
    def message(method: str, **fields: Any) -> str:
        return json.dumps({"jsonrpc": "2.0", "method": method, **fields})

    def ask(question: Question) -> Rows:
        call = {"name": "ask", "arguments": {"question": question.text}}
        reply = child.exchange(message("tools/call", id=1, params=call))
        return _rows(reply["result"]["structuredContent"])

    with _started(folder, INSIGHT, "mcp") as child:
        client = {"name": "benchmark", "version": "1"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        child.exchange(message("initialize", id=0, params=hello))
        child.tell(message("notifications/initialized"))
        yield Door(ask, child.pid)
