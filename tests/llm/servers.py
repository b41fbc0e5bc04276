"""An HTTP server on loopback that plays a provider or Langfuse."""

import json
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

HANG = object()


@contextmanager
def serving(*responses):
    """Each response is a JSON body, a (status, body) pair or HANG. The last one repeats."""
    queue, requests, closing = list(responses), [], threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append(SimpleNamespace(path=self.path, headers=self.headers, body=body))
            response = queue.pop(0) if len(queue) > 1 else queue[0]
            if response is HANG:
                closing.wait()
                return
            status, reply = response if isinstance(response, tuple) else (200, response)
            data = json.dumps(reply).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}", requests=requests)
        finally:
            closing.set()
            server.shutdown()


@contextmanager
def refusing():
    """The address of a port that we hold and do not listen on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def completion(text=None, *, tool=None, arguments="{}", finish="stop"):
    """A chat completion in OpenAI's format."""
    message = {"role": "assistant", "content": text}
    if tool:
        function = {"name": tool, "arguments": arguments}
        message["tool_calls"] = [{"id": "call1", "type": "function", "function": function}]
    usage = {"prompt_tokens": 1200, "completion_tokens": 50, "total_tokens": 1250}
    return {
        "id": "chat1",
        "object": "chat.completion",
        "created": 0,
        "model": "small",
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": usage | {"prompt_tokens_details": {"cached_tokens": 1024}},
    }
