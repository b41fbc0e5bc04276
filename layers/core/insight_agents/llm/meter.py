"""Counts, caps and traces one step's use of the model."""

import time
from datetime import UTC, datetime

from insight_agents.domain.answer import Usage
from insight_agents.errors import Unavailable
from insight_agents.llm import langfuse
from insight_agents.llm.prices import ASSUMED
from insight_agents.ports.llm import Prompt, Reply
from insight_agents.wiring import Deps

KEEP_SECONDS = 3 * 24 * 3600


class Meter:
    def __init__(self, deps: Deps, shop: str, trace_id: str) -> None:
        self.usage = Usage()
        self.trace_id = trace_id
        self._deps, self._shop = deps, shop

    def complete(self, prompt: Prompt) -> Reply:
        """Raises Unavailable when there is no model, it is down, or today's budget is spent."""
        deps = self._deps
        if deps.llm is None:
            raise Unavailable("No language model is configured: set INSIGHT_LLM.")
        key = f"llm-spend/{datetime.now(UTC).date()}"
        if (budget := deps.settings.llm_daily_budget) is not None:
            spent = deps.records.get(self._shop, key) or {"total": 0}
            if spent["total"] >= budget:
                raise Unavailable("This shop has used today's budget for the language model.")
        call = langfuse.Call(self.trace_id, self._shop, deps.settings.llm, prompt, time.time_ns())
        try:
            reply = deps.llm.complete(prompt)
        except Unavailable as error:
            langfuse.report(deps, call, error)
            raise
        self._count(reply)
        cost = ASSUMED.of(reply.tokens) if reply.cost_usd is None else reply.cost_usd
        deps.records.add(self._shop, key, cost, KEEP_SECONDS)
        langfuse.report(deps, call, reply)
        return reply

    def _count(self, reply: Reply) -> None:
        self.usage.llm_calls += 1
        self.usage.input_tokens += reply.tokens.input
        self.usage.cached_tokens += reply.tokens.cache_read
        self.usage.output_tokens += reply.tokens.output
        self.usage.cost_usd += reply.cost_usd or 0
