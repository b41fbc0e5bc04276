"""A model that says what a test tells it to, as a port and behind a real Bedrock client.

A scripted reply is a string (prose), a `Reply` such as `call(...)` or `plans(...)`, an exception
to raise, or a function of the prompt that returns one of those. It proves wiring, not accuracy.
"""

import json
import threading
from dataclasses import replace

import boto3
from botocore.awsrequest import AWSResponse

from insight_agents.ports.llm import Prompt, Reply, Tokens, Tool, ToolCall

MODEL = "bedrock/global.anthropic.claude-haiku-5-5"
TOKENS = Tokens(input=1000, output=100)
COST = 0.00015


def call(tool, **arguments):
    return Reply(calls=(ToolCall(tool, arguments),))


def plans(*drafts):
    """The planner's reply: `plans({"metrics": ["sales"], "period": "last month"})`."""
    return call("submit", outcome="planned", plans=list(drafts))


def outcome(name, **more):
    """The planner's reply without plans: beyond, not_mine, out_of_scope, no_data or clarify."""
    return call("submit", outcome=name, **more)


class ScriptedLlm:
    """Assign it to `deps.llm`. A call beyond the script fails the test."""

    def __init__(self, *replies):
        self.replies = list(replies)
        self.prompts = []
        self._lock = threading.Lock()

    def will_reply(self, *replies):
        self.replies += replies

    def complete(self, prompt):
        with self._lock:
            self.prompts.append(prompt)
            assert self.replies, f"unexpected {prompt.purpose} call:\n{prompt.user}"
            reply = self.replies.pop(0)
        if callable(reply):
            reply = reply(prompt)
        if isinstance(reply, Exception):
            raise reply
        if isinstance(reply, str):
            reply = Reply(text=reply)
        return replace(reply, tokens=TOKENS, cost_usd=COST) if reply.tokens == Tokens() else reply

    @property
    def purposes(self):
        return [prompt.purpose for prompt in self.prompts]


class BedrockError(Exception):
    """In a FakeBedrock script: `BedrockError("ThrottlingException", 429)`."""


class FakeBedrock(ScriptedLlm):
    """Answers Converse and ApplyGuardrail once botocore has validated the request.

    Use it as a context manager, inside moto's mock if there is one. It serves the clients that
    are made from boto3's default session while it is open.
    """

    def __init__(self, *replies, verdicts=()):
        super().__init__(*replies)
        self.requests = []
        self.verdicts = list(verdicts)
        self.screened = []
        self._hooks = {"Converse": self._converse, "ApplyGuardrail": self._apply_guardrail}

    def __enter__(self):
        self._events = boto3._get_default_session().events
        for operation, hook in self._hooks.items():
            self._events.register(f"before-call.bedrock-runtime.{operation}", hook)
        return self

    def __exit__(self, *_):
        for operation, hook in self._hooks.items():
            self._events.unregister(f"before-call.bedrock-runtime.{operation}", hook)

    def _converse(self, params, **_):
        self.requests.append(body := json.loads(params["body"]))
        specs = [tool["toolSpec"] for tool in body.get("toolConfig", {}).get("tools", [])]
        prompt = Prompt(
            purpose="converse",
            system=tuple(block["text"] for block in body["system"] if "text" in block),
            user=body["messages"][0]["content"][0]["text"],
            tools=tuple(Tool(s["name"], s["description"], s["inputSchema"]["json"]) for s in specs),
        )
        try:
            return _http(200), converse_response(self.complete(prompt))
        except BedrockError as error:
            return _failure(error)

    def _apply_guardrail(self, params, **_):
        """A verdict is NONE (the default), GUARDRAIL_INTERVENED or a BedrockError."""
        self.screened.append(json.loads(params["body"]))
        verdict = self.verdicts.pop(0) if self.verdicts else "NONE"
        if isinstance(verdict, BedrockError):
            return _failure(verdict)
        return _http(200), {"action": verdict, "outputs": [], "assessments": [], "usage": {}}


def converse_response(reply):
    content = [{"text": reply.text}] if reply.text else []
    content += [
        {"toolUse": {"toolUseId": f"use{n}", "name": c.name, "input": c.input}}
        for n, c in enumerate(reply.calls)
    ]
    tokens = reply.tokens
    return {
        "output": {"message": {"role": "assistant", "content": content}},
        "stopReason": "max_tokens" if reply.cut_off else "tool_use" if reply.calls else "end_turn",
        "usage": {
            "inputTokens": tokens.input - tokens.cache_read - tokens.cache_write,
            "cacheReadInputTokens": tokens.cache_read,
            "cacheWriteInputTokens": tokens.cache_write,
            "outputTokens": tokens.output,
            "totalTokens": tokens.input + tokens.output,
        },
        "metrics": {"latencyMs": 1},
    }


def _http(status):
    return AWSResponse("", status, {}, None)


def _failure(error):
    code, status = error.args
    details = {"Code": code, "Message": "arn:aws:iam::123456789012:role/planner was refused"}
    return _http(status), {"Error": details, "ResponseMetadata": {"HTTPStatusCode": status}}
