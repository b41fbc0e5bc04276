"""The paper's measures, worked out from expected rows where the paper used human auditors."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from insight_agents.domain.answer import Answer, Cell
from insight_agents.domain.catalogue import Catalogue
from insight_agents.domain.metrics import METRICS
from insight_agents.evaluation.cases import Case

GOOD_ENOUGH = 0.8
Row = Sequence[Cell]


@dataclass
class Outcome:
    case: Case
    answer: Answer
    catalogue: Catalogue
    ms: float

    @property
    def is_answered(self) -> bool:
        return self.answer.status == "answered"

    @property
    def is_gated(self) -> bool:
        return self.answer.trace.gate == "out"

    @cached_property
    def agreement(self) -> tuple[float, float]:
        """Correctness (rows given that are right) and completeness (rows wanted that are given)."""
        wanted, tables = self.case.rows or [], [table.rows for table in self.answer.tables]
        if not wanted or not tables:
            return 0, 0
        if self.case.match == "contains":
            cells = [cell for rows in tables for row in rows for cell in row]
            found = fmean(_holds(cells, row) for row in wanted)
            return found, found
        return max((_compare(rows, wanted, self.case.match) for rows in tables), key=sum)

    @property
    def relevance(self) -> float:
        """The share of the metrics, columns and members in the question that the answer names."""
        labels = (column.label for table in self.answer.tables for column in table.columns)
        said = " ".join([self.answer.text, self.answer.interpretation, *labels])
        asked = _terms(self.case.turns[-1], self.catalogue)
        addressed = [any(_finds(name, said) for name in names) for names in asked]
        return self.is_answered * fmean(addressed or [True])

    @property
    def verdict(self) -> str | None:
        """None for a case with nothing to check but its label."""
        if self.answer.status == "error":
            return "error"
        if self.case.status == "declined":
            return "wrong" if self.is_answered else "right"
        if not self.case.rows:
            return None
        if not self.is_answered:
            return "declined"
        return "right" if self.agreement == (1, 1) else "wrong"

    @property
    def is_miss(self) -> bool:
        if self.case.label == "out":
            return self.is_answered
        if self.verdict:
            return self.verdict != "right"
        return self.answer.route != self.case.label if self.case.label else not self.is_answered

    def describe(self) -> str:
        got = self.verdict or f"{self.answer.status}/{self.answer.route}"
        return f"{got:9} {self.case.id} {self.case.turns}\n{'':9} {self.answer.text[:200]!r}"


def summarise(outcomes: list[Outcome]) -> dict[str, float]:
    """A figure with no case to measure it on is left out."""
    judged = [o for o in outcomes if o.verdict]
    keyed = [o for o in outcomes if o.case.rows]
    outside = [o for o in outcomes if o.case.label == "out"]
    inside = [o for o in outcomes if o.case.label != "out"]
    shares: dict[str, Iterable[float]] = {
        **{v: [o.verdict == v for o in judged] for v in ("right", "wrong", "declined", "error")},
        "relevance": (o.relevance for o in keyed),
        "correctness": (o.agreement[0] for o in keyed if o.is_answered),
        "completeness": (o.agreement[1] for o in keyed),
        "question_level_accuracy": (min(o.relevance, *o.agreement) > GOOD_ENOUGH for o in keyed),
        "in_scope_answered": (o.is_answered for o in inside if o.case.status == "answered"),
        "gate_precision": (o.case.label == "out" for o in outcomes if o.is_gated),
        "gate_recall": (o.is_gated for o in outside),
        "off_topic_answered": (o.is_answered for o in outside),
        "routing_accuracy": (o.answer.route == o.case.label for o in inside if o.case.label),
        "llm_calls_per_question": (o.answer.trace.llm_calls for o in outcomes),
    }
    means = {name: fmean(values) for name, some in shares.items() if (values := list(some))}
    times = sorted(o.ms for o in outcomes)
    latency = {f"p{p}_ms": times[math.ceil(len(times) * p / 100) - 1] for p in (50, 90, 99)}
    return {"cases": len(outcomes), **means, **latency}


def _same(wanted: Cell, cell: Cell) -> bool:
    if isinstance(wanted, int | float) and isinstance(cell, int | float):
        # To the cent; small figures, such as rates, to three significant digits.
        return abs(cell - wanted) <= (0.0051 if abs(wanted) >= 10 else abs(wanted) / 1000 + 1e-6)
    return str(wanted).casefold().split() == str(cell).casefold().split()


def _holds(row: Row, wanted: Row) -> bool:
    return all(any(_same(value, cell) for cell in row) for value in wanted)


def _compare(rows: Sequence[Row], wanted: Sequence[Row], match: str) -> tuple[float, float]:
    if match == "ranked":
        rows = rows[:1] if len(wanted) == 1 else rows  # runners-up may follow a single winner
        right = sum(map(_holds, rows, wanted))
    else:
        right = sum(any(_holds(row, one) for row in rows) for one in wanted)
    return min(right / max(len(rows), 1), 1), right / len(wanted)


def _terms(question: str, catalogue: Catalogue) -> list[list[str]]:
    """For each thing that the question names, all of its names. The longest name wins a word."""
    things = [[m.label, m.name, *filter(None, m.synonyms.split(", "))] for m in METRICS.values()]
    things += [[column.label, *column.synonyms] for column in catalogue.columns]
    for dimension in catalogue.dimensions:
        things += [[dimension.label, *dimension.synonyms], *([m] for m in dimension.examples)]
    found = []
    for name, names in sorted(((n, t) for t in things for n in t), key=lambda p: -len(p[0])):
        if len(name) > 2 and (match := _finds(name, question)):
            question = question.replace(match[0], " ")
            found.append(names)
    return found


def _finds(name: str, text: str) -> re.Match[str] | None:
    stem = re.escape(re.sub("(ies|y|s)$", "", name))
    return re.search(rf"\b{stem}(ies|y|s)?\b", text, re.IGNORECASE)
