"""One peer as a process: reads a question and its SQL a line, and prints the rows a line.

Run in the peer's own environment: `python peer.py duckdb|vanna|pandasai LINES.parquet`. Each
peer's model replies at once with the right SQL, so only the peer's own work is timed.
"""

import asyncio
import json
import sys
from collections.abc import Callable
from typing import Any

Ask = Callable[[str, str], list[Any]]


def duckdb(view: str, _: str) -> Ask:
    from duckdb import connect

    connection = connect()
    connection.execute(view)
    return lambda question, sql: connection.execute(sql).fetchall()


def vanna(view: str, _: str) -> Ask:
    from vanna import Agent, AgentConfig, ToolCall, ToolRegistry, User
    from vanna.core.llm import LlmResponse
    from vanna.core.user import RequestContext, UserResolver
    from vanna.integrations.duckdb import DuckDBRunner
    from vanna.integrations.local.agent_memory import DemoAgentMemory
    from vanna.integrations.mock import MockLlmService
    from vanna.tools import RunSqlTool

    class Instant(MockLlmService):
        async def send_request(self, request: Any) -> Any:
            if request.messages[-1].role == "tool":
                return LlmResponse(content="Here it is.")
            call = ToolCall(id="1", name="run_sql", arguments={"sql": self.response_content})
            return LlmResponse(tool_calls=[call])

    class Anyone(UserResolver):
        async def resolve_user(self, context: Any) -> Any:
            return User(id="seller")

    model, tools, loop = Instant(), ToolRegistry(), asyncio.new_event_loop()
    tools.register_local_tool(RunSqlTool(DuckDBRunner(init_sql=view)), access_groups=[])
    config = AgentConfig(stream_responses=False)
    agent = Agent(model, tools, Anyone(), DemoAgentMemory(), config=config)

    async def ask(question: str, sql: str) -> list[Any]:
        model.set_response(sql)
        parts = [part async for part in agent.send_message(RequestContext(), question)]
        tables = (getattr(part.rich_component, "rows", []) for part in parts)
        return [list(row.values()) for rows in tables for row in rows]

    return lambda question, sql: loop.run_until_complete(ask(question, sql))


def pandasai(_: str, parquet: str) -> Ask:
    import pandas
    from pandasai import Agent, DataFrame
    from pandasai.llm.fake import FakeLLM

    model = FakeLLM()
    lines = DataFrame(pandas.read_parquet(parquet), _table_name="lines")
    agent = Agent(lines, config={"llm": model, "save_logs": False})

    def ask(question: str, sql: str) -> list[Any]:
        model._output = f"result = {{'type': 'dataframe', 'value': execute_sql_query({sql!r})}}"
        rows: list[Any] = agent.chat(question).value.values.tolist()
        return rows

    return ask


if __name__ == "__main__":
    name, parquet = sys.argv[1:]
    path = parquet.replace("'", "''")
    peers = {"duckdb": duckdb, "vanna": vanna, "pandasai": pandasai}
    answer = peers[name](f"CREATE VIEW lines AS FROM '{path}'", parquet)
    for line in sys.stdin:
        print(json.dumps(answer(*json.loads(line)), default=str), flush=True)
