import sys
from types import SimpleNamespace

import boto3
import pytest

from insight_agents.errors import Unavailable
from insight_agents.llm import breaker, lite
from insight_agents.llm.connect import ATTEMPTS, connect
from insight_agents.loop import tools
from insight_agents.ports.llm import Prompt, Reply, Tokens, ToolCall
from insight_agents.settings import Settings
from tests.llm.servers import HANG, completion, refusing, serving
from tests.scripted import MODEL, BedrockError, FakeBedrock, call, converse_response

PROMPT = Prompt("think", ("Rules.", "This shop."), "Question.", tools.ALL)
THROTTLED = (429, {"__type": "ThrottlingException", "message": "Slow down"})


def model(name, **settings):
    return connect(Settings(llm=name, _env_file=None, **settings))


@pytest.fixture
def pauses(monkeypatch):
    """The backoff of both providers, noted and not waited for."""
    noted = []
    monkeypatch.setattr(lite, "time", SimpleNamespace(sleep=noted.append))
    monkeypatch.setattr("botocore.endpoint.time", SimpleNamespace(sleep=noted.append))
    return noted


@pytest.fixture
def bedrock_at(monkeypatch):
    def at(url, **settings):
        monkeypatch.setenv("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", url)
        return model(MODEL, **settings)

    return at


def test_converse_requests_pass_botocores_validation_with_cache_points_after_the_stable_parts():
    with FakeBedrock(call("sql", query="SELECT 1")) as bedrock:
        reply = model(MODEL).complete(PROMPT)

    (request,) = bedrock.requests
    point = {"cachePoint": {"type": "default"}}
    assert request["system"] == [{"text": "Rules."}, point, {"text": "This shop."}, point]
    assert request["inferenceConfig"] == {"maxTokens": PROMPT.max_tokens}
    assert list(request["toolConfig"]) == ["tools"]
    assert reply.calls == (ToolCall("sql", {"query": "SELECT 1"}),)


def test_the_fake_bedrock_refuses_what_botocore_finds_invalid():
    with FakeBedrock("Hello") as bedrock, pytest.raises(Unavailable):
        model(MODEL).complete(Prompt("write", ("Rules.",), "Question.", max_tokens=0))
    assert bedrock.requests == []


def test_a_family_without_caching_gets_no_cache_point_and_no_invented_price():
    with FakeBedrock("Hello") as bedrock:
        reply = model("bedrock/meta.llama3-3-70b-instruct-v1:0").complete(PROMPT)
    assert bedrock.requests[0]["system"] == [{"text": "Rules."}, {"text": "This shop."}]
    assert reply.cost_usd is None


def test_cached_tokens_are_counted_and_cost_a_tenth():
    tokens = Tokens(input=3000, output=200, cache_read=2000)
    with FakeBedrock(Reply(text="Hello", tokens=tokens)):
        reply = model("bedrock/global.anthropic.claude-sonnet-5-5").complete(PROMPT)
    assert reply.tokens == tokens
    assert reply.cost_usd == pytest.approx(0.002 + 0.0004 + 0.002)


def test_awss_own_message_with_its_account_number_does_not_reach_the_seller():
    with (
        FakeBedrock(BedrockError("AccessDeniedException", 403)),
        pytest.raises(Unavailable, match="may not use it") as raised,
    ):
        model(MODEL).complete(PROMPT)
    assert "123456789012" not in str(raised.value)


def test_bedrock_throttling_is_retried_with_backoff(bedrock_at, pauses):
    with serving(THROTTLED, THROTTLED, converse_response(Reply(text="Hello"))) as server:
        assert bedrock_at(server.url).complete(PROMPT).text == "Hello"
    assert (len(server.requests), len(pauses)) == (3, 2)
    assert server.requests[0].path.endswith("claude-haiku-5-5/converse")


def test_bedrock_is_retried_in_one_layer_only(bedrock_at, pauses):
    with serving(THROTTLED) as server, pytest.raises(Unavailable, match="too busy"):
        bedrock_at(server.url).complete(PROMPT)
    assert len(server.requests) == ATTEMPTS


def test_a_provider_that_kept_us_waiting_is_left_alone_for_a_while(bedrock_at, pauses, monkeypatch):
    monkeypatch.setattr(breaker, "SLOW_SECONDS", 0)
    with serving(HANG) as server:
        llm = bedrock_at(server.url, llm_timeout=0.05)
        with pytest.raises(Unavailable, match="no answer"):
            llm.complete(PROMPT)
        tried = len(pauses)
        with pytest.raises(Unavailable, match="no answer"):
            llm.complete(PROMPT)
    assert len(pauses) == tried == ATTEMPTS - 1


def test_no_aws_client_is_made_until_bedrock_is_called(monkeypatch):
    monkeypatch.setattr(boto3, "client", lambda *_, **__: pytest.fail("a client was made"))
    assert model(MODEL).model == "global.anthropic.claude-haiku-5-5"


def test_litellm_talks_to_an_openai_compatible_server():
    called = completion(tool="sql", arguments='{"query": "SELECT 1"}', finish="tool_calls")
    with serving(called) as server:
        reply = model("openai/small", llm_base_url=f"{server.url}/v1").complete(PROMPT)

    (request,) = server.requests
    assert (request.path, request.body["model"]) == ("/v1/chat/completions", "small")
    assert request.body["messages"] == [
        {"role": "system", "content": "Rules.\n\nThis shop."},
        {"role": "user", "content": "Question."},
    ]
    assert [tool["function"]["name"] for tool in request.body["tools"]][:2] == ["plan", "inspect"]
    assert reply.calls == (ToolCall("sql", {"query": "SELECT 1"}),)
    assert (reply.tokens, reply.cost_usd) == (Tokens(1200, 50, cache_read=1024), None)


def test_litellm_prices_a_model_that_it_knows():
    with serving(completion("Hello")) as server:
        assert model("openai/gpt-4o-mini", llm_base_url=server.url).complete(PROMPT).cost_usd > 0


def test_anthropic_is_asked_to_cache_the_stable_parts(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "testing")
    usage = {"input_tokens": 10, "output_tokens": 5, "cache_read_input_tokens": 2000}
    message = {"id": "m1", "type": "message", "role": "assistant", "model": "claude-haiku-4-5"}
    message |= {"content": [{"type": "text", "text": "Hello"}], "stop_reason": "end_turn"}
    with serving(message | {"usage": usage}) as server:
        reply = model("anthropic/claude-haiku-4-5", llm_base_url=server.url).complete(PROMPT)
    assert [block["cache_control"] for block in server.requests[0].body["system"]] == [
        {"type": "ephemeral"}
    ] * 2
    assert reply.tokens == Tokens(2010, 5, cache_read=2000)


def test_a_cut_off_completion_and_its_broken_arguments_are_not_passed_on():
    with serving(completion(tool="sql", arguments='{"query": "SEL', finish="length")) as server:
        reply = model("openai/small", llm_base_url=server.url).complete(PROMPT)
    assert (reply.cut_off, reply.calls) == (True, ())


def test_a_server_that_counts_no_tokens_still_answers():
    bare = {key: value for key, value in completion("Hello").items() if key != "usage"}
    with serving(bare) as server:
        assert model("openai/small", llm_base_url=server.url).complete(PROMPT).text == "Hello"


@pytest.mark.parametrize(
    ("status", "attempts", "reason"),
    [(429, ATTEMPTS, "too busy"), (503, ATTEMPTS, "no answer"), (401, 1, "API key")],
)
def test_litellm_retries_only_passing_trouble_in_one_layer(status, attempts, reason, pauses):
    with (
        serving((status, {"error": {"message": "No."}})) as server,
        pytest.raises(Unavailable, match=reason),
    ):
        model("openai/small", llm_base_url=server.url).complete(PROMPT)
    assert len(server.requests) == attempts
    assert len(pauses) == attempts - 1
    assert pauses == sorted(pauses)


def test_a_litellm_timeout_is_retried(pauses):
    with serving(HANG) as server, pytest.raises(Unavailable, match="no answer"):
        model("openai/small", llm_base_url=server.url, llm_timeout=0.05).complete(PROMPT)
    assert len(pauses) == ATTEMPTS - 1


def test_a_server_that_is_not_running_is_unavailable(pauses):
    with refusing() as url, pytest.raises(Unavailable, match="no answer"):
        model("openai/small", llm_base_url=url).complete(PROMPT)


def test_without_litellm_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "litellm", None)
    lite.library.cache_clear()
    with pytest.raises(Unavailable, match=r"insight-agents\[litellm\]"):
        model("ollama_chat/qwen3").complete(PROMPT)
