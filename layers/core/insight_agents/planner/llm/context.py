"""What a model is told about plans, the shop and the conversation. No sales figure is in it."""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import get_args

from insight_agents.augmenter import calendar
from insight_agents.domain.catalogue import Catalogue, Dimension
from insight_agents.domain.metrics import offered
from insight_agents.domain.plan import Analysis
from insight_agents.domain.question import Question, Turn
from insight_agents.insights import knowledge
from insight_agents.llm.aliases import PRIVATE, Aliases, is_plain
from insight_agents.llm.calls import clipped, compact
from insight_agents.planner.llm.drafts import exactly, to_draft

SHOP_LENGTH = 2600
"""Characters for the shop's description, however many products or columns it has."""
SHOWN_ROWS = 10

_MEANINGS = {
    "aov": "sales/orders",
    "asp": "sales/units",
    "margin": "profit/sales",
    "order_items": "lines",
    "new_customers": "first ever order in the period",
    "repeat_customers": "2+ orders in the period",
    "conversion": "units/sessions",
}


def text_of(package: str, name: str) -> str:
    return files(package).joinpath(name).read_text(encoding="utf-8")


@cache
def language() -> str:
    """The plan algebra, and each analysis with a question that belongs to it."""
    paths = {name: knowledge.load(name) for name in get_args(Analysis)}
    lines = (f"{name}: {p.description} {compact(p.examples[0])}" for name, p in paths.items())
    return f"{text_of(__package__, 'language.md')}\n## Analyses\n" + "\n".join(lines)


def shop(catalogue: Catalogue) -> str:
    """As much detail as fits: members go first, then the columns at the end of a very wide file."""
    metrics = (
        f"{m.name} ({_MEANINGS[m.name]})" if m.name in _MEANINGS else m.name
        for m in offered(catalogue)
    )
    columns = [
        f"{c.name} ({c.unit}{', avg' if c.aggregate == 'avg' else ''})" for c in catalogue.columns
    ]
    spans = (catalogue.span(measure) for measure in catalogue.measures)
    days = [day for span in filter(None, spans) for day in span]
    head = [
        "## This shop",
        f"Data: {min(days)} to {max(days)}" if days else "No data is loaded.",
        f"Currency: {catalogue.settings.currency or 'as in the data'}",
        f"Metrics: {', '.join(metrics)}",
        f"Other columns: {clipped(', '.join(columns), SHOP_LENGTH // 4) or 'none'}",
    ]
    if not any(source.has_hours for source in catalogue.sources):
        head.append("Lines have no hour.")
    for most in (12, 4, 1, 0):
        dimensions = "; ".join(_dimension(d, most) for d in catalogue.dimensions)
        if len(text := "\n".join([*head, f"Dimensions: {dimensions}"])) <= SHOP_LENGTH:
            break
    return clipped(text, SHOP_LENGTH)


def _dimension(dimension: Dimension, most: int) -> str:
    if dimension.name in PRIVATE or not most:
        return dimension.name
    names = [name for name in dimension.examples if is_plain(dimension.name, name)]
    names = names[: most if dimension.count <= most else min(most, 3)]
    more = "" if len(names) == dimension.count else f" of {dimension.count}"
    return f"{dimension.name} {compact(names)}{more}" if names else dimension.name


def dates(question: Question) -> str:
    today = question.today
    week = calendar.whole(today, "week", question.week_start)
    return (
        f"Today is {calendar.WEEKDAYS[today.weekday()]} {today}. This week is "
        f'{calendar.dates(week)}. "Last" week, month, quarter or year is the previous whole one.'
    )


def conversation(turns: list[Turn], aliases: Aliases) -> Iterator[str]:
    for turn in turns:
        yield f"Earlier question: {compact(clipped(turn.question, 200))}"
        if turn.plans:
            yield f"Its plans: {compact([to_draft(p, exactly, aliases) for p in turn.plans])}"
        if turn.choices:
            yield f"It was offered: {compact([clipped(c, 160) for c in turn.choices[:5]])}"
    if turns and (rows := turns[-1].shown[:SHOWN_ROWS]):
        shown = [
            [name if column == "period" else aliases.hide(column, name) for column, name in row]
            for row in map(dict.items, rows)
        ]
        yield f"Its rows, {compact(list(rows[0]))}: {compact(shown)}"
