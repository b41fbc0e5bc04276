"""Spans and words that the rewrites share."""

from dataclasses import replace

from insight_agents.planner.local.spans import Span
from insight_agents.planner.local.words import Number, split

AMOUNTS = ("most", "the most", "fewest", "least", "max", "maximum", "min", "minimum")
ONE = ("a", "an", "one", "single", "any")


def said(span: Span, role: str, meaning: str, text: str, *lead: str) -> Span:
    made = replace(span.implies(role, meaning, *lead), words=split(text))
    made.senses = {"dimension": meaning.removesuffix("s")} if role == "metric" else {}
    return made


def tested(span: Span, meaning: str, value: float, metric: str) -> list[Span]:
    number = replace(span.implies("number", ""), number=Number(value))
    return [span.implies("test", meaning, "with"), number, span.implies("metric", metric)]


def is_condition(span: Span) -> bool:
    return span.role == "test" or span.meaning == "loss"
