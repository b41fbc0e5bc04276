"""The loop's tools, as the model sees them and as their arguments are checked."""

from typing import Literal

from pydantic import Field

from insight_agents.llm.calls import TEXT, TEXTS, Arguments, schema
from insight_agents.loop import limits
from insight_agents.ports.llm import Tool

_TABLE = {
    "title": {"type": "string", "description": "What the result shows, with its period."},
    "money": {**TEXTS, "description": "Columns that are amounts of money."},
    "rates": {**TEXTS, "description": "Columns that are fractions, to show as percentages."},
}
PLAN = Tool("plan", "Run a plan or a named analysis.", schema("plan", plan={"type": "object"}))
INSPECT = Tool(
    "inspect",
    "Find the members that match some text, or list a dimension's largest members.",
    schema("", search=TEXT, dimension=TEXT),
)
SQL = Tool("sql", "Run one read-only SELECT.", schema("query title", query=TEXT, **_TABLE))
PYTHON = Tool("python", "Run Python in a sandbox.", schema("code title", code=TEXT, **_TABLE))
CHART = Tool(
    "chart",
    "Draw columns of an earlier result. split is a column with one series for each member.",
    schema(
        "result kind x y",
        result=TEXT,
        kind={"type": "string", "enum": ["bar", "line", "scatter"]},
        x=TEXT,
        y=TEXTS,
        split=TEXT,
    ),
)
FINISH = Tool(
    "finish",
    "Give the answer, and the results that hold all its figures, the main one first.",
    schema("answer results", answer=TEXT, results=TEXTS),
)
DECLINE = Tool("decline", "Stop, because the data cannot answer.", schema("reason", reason=TEXT))
ALL = (PLAN, INSPECT, SQL, PYTHON, CHART, FINISH, DECLINE)


class Inspect(Arguments):
    search: str = Field(default="", max_length=200)
    dimension: str = ""


class Tabled(Arguments):
    title: str = Field(default="", max_length=200)
    money: list[str] = []
    rates: list[str] = []


class Sql(Tabled):
    query: str = Field(min_length=1, max_length=limits.SOURCE_LENGTH)


class Python(Tabled):
    code: str = Field(min_length=1, max_length=limits.SOURCE_LENGTH)


class Chart(Arguments):
    result: str
    kind: Literal["bar", "line", "scatter"]
    x: str
    y: list[str] = Field(min_length=1, max_length=4)
    split: str | None = None


class Finish(Arguments):
    answer: str
    results: list[str] = Field(min_length=1)
