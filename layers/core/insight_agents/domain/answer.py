"""What the executor finds, and what the seller gets."""

from typing import Any, Literal

from insight_agents.domain.base import Model
from insight_agents.domain.plan import Period, Plan

Status = Literal[
    "answered", "clarify", "no_data", "out_of_scope", "unsupported", "blocked", "error"
]
Route = Literal["presenter", "insight"]
Cell = str | int | float | None
Figure = dict[str, Any]
"""Plotly figure JSON."""


class TableColumn(Model):
    name: str
    label: str
    unit: str | None = None
    """A currency code, `%` for a fraction shown as a percentage, `days`, or nothing."""
    kind: Literal["label", "time", "money", "count", "rate", "points", "ratio", "days"] = "label"
    """How a cell is shown. `points` is the difference between two rates."""


class Table(Model):
    title: str
    columns: list[TableColumn]
    rows: list[list[Cell]]
    total_rows: int | None = None
    """Set when `rows` is cut off."""
    artifact: str | None = None
    """Where the whole of a cut-off table is stored."""


class Fact(Model):
    """One computed figure that prose may state."""

    label: str
    """What it measures: "Sales", "Change in conversion rate"."""
    value: float
    kind: Literal["money", "count", "rate", "points", "ratio", "days"]
    unit: str | None = None
    subject: str | None = None
    """The member that it is about, if any."""
    when: str | None = None
    is_change: bool = False
    """Whether its sign is a direction."""
    name: str | None = None
    """What code finds it by: for a total, the name of the column that it totals."""


class Cause(Model):
    dimension: str
    member: str
    amount: float


class Result(Model):
    """The outcome of one plan. The executor fills the figures, the generator the wording."""

    status: Status = "answered"
    plan: Plan | None = None
    """As it ran: defaults filled in, and periods cut to compare fairly."""
    covered: Period | None = None
    """From the first to the last loaded day that the figures rest on."""
    chosen: dict[str, str] = {}
    """What each subset filter picked out, by dimension: up to three names, or how many."""
    partial: list[str] = []
    """The time buckets that the period or the data covers only in part."""
    text: str = ""
    """For any status but `answered`, the reason."""
    interpretation: str = ""
    tables: list[Table] = []
    facts: list[Fact] = []
    """Figures beyond the tables' cells, such as the total of a cut-off list."""
    causes: list[Cause] | None = None
    notes: list[str] = []
    """Sentences that must reach the seller whoever writes the prose: gaps, missing costs."""
    sources: list[str] = []
    charts: list[Figure] = []
    follow_ups: list[str] = []
    sql: list[str] = []
    code: list[str] = []
    ad_hoc: bool = False
    """Worked out by a model's own SQL or code, not from defined metrics."""


class Usage(Model):
    llm_calls: int = 0
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float = 0


class StepTime(Model):
    name: str
    ms: float


class Trace(Usage):
    gate: Literal["in", "out"] = "in"
    planner: Literal["local", "llm", "loop", "example"] | None = None
    writer: Literal["template", "llm"] = "template"
    planned: list[Plan] = []
    """As a planner wrote them. Empty when the caller gave typed plans."""
    plans: list[Plan] = []
    """As they ran."""
    sql: list[str] = []
    code: list[str] = []
    steps: list[StepTime] = []


class Answer(Model):
    id: str = ""
    conversation: str = ""
    status: Status
    route: Route | None = None
    text: str
    interpretation: str = ""
    tables: list[Table] = []
    charts: list[Figure] = []
    causes: list[Cause] | None = None
    follow_ups: list[str] = []
    """Questions to ask next; for `clarify`, the choices, each a whole question."""
    sources: list[str] = []
    ad_hoc: bool = False
    demo: bool = False
    trace: Trace = Trace()
