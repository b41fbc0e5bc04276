"""Collects an analysis's answer. A figure gets into the text by being recorded as a fact."""

import math
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from typing import Any, Literal

from insight_agents.augmenter import calendar
from insight_agents.domain.answer import Cause, Cell, Fact, Figure, Table, TableColumn
from insight_agents.domain.metrics import METRICS
from insight_agents.domain.plan import Period
from insight_agents.executor.terms import Formula
from insight_agents.generator import charts
from insight_agents.generator import format as fmt
from insight_agents.generator.scope import filters_words
from insight_agents.insights.study import Study, Totals

Kind = Literal["money", "count", "rate", "points", "ratio", "days"]
Heading = tuple[str, str, Kind | Literal["label", "time"]]
"""A column's name, label and kind."""
MOST_ROWS = 25


class Story:
    def __init__(self, study: Study, period: Period, metric: Formula | None = None) -> None:
        self.study = study
        self.period = period
        self.metric = metric
        self.baseline: Period | None = None
        self.paragraphs: list[list[str]] = [[]]
        self.facts: list[Fact] = []
        self.tables: list[Table] = []
        self.charts: list[Figure] = []
        self.notes: list[str] = []
        self.follow_ups: list[str] = []
        self.causes: list[Cause] | None = None
        words = filters_words(study.plan, study.catalogue)
        self.scope = f" {words}" if words else ""
        """The filters, to follow a metric's name: " in Germany"."""

    @property
    def when(self) -> str:
        return during(self.period)

    def say(self, *sentences: str | None) -> None:
        self.paragraphs[-1] += filter(None, sentences)

    def paragraph(self, *sentences: str | None) -> None:
        self.paragraphs.append([])
        self.say(*sentences)

    def items(self, sentences: Sequence[str]) -> None:
        """A numbered list, as a paragraph of its own."""
        numbered = [f"{n}. {sentence}" for n, sentence in enumerate(sentences, 1)]
        self.paragraph("\n".join(numbered if len(sentences) > 1 else sentences))

    def ask(self, *questions: str | None) -> None:
        self.follow_ups += filter(None, questions)

    def figure(
        self,
        label: str,
        value: float,
        kind: Kind,
        subject: str | None = None,
        when: Period | None = None,
        *,
        change: bool = False,
        against: Period | None = None,
    ) -> str:
        """Records a fact and words it. A change loses its sign: the sentence gives its way."""
        dates = [when or self.period, against or (self.baseline if change else None)]
        fact = Fact(
            label=label,
            value=float(value),
            kind=kind,
            unit=self._unit(kind),
            subject=subject,
            when=" against ".join(calendar.name(period) for period in dates if period),
            is_change=change,
        )
        if fact not in self.facts:
            self.facts.append(fact)
        size = abs(fact.value) if change else fact.value
        return shown(size, kind, self.study.currency, exact=label.startswith("Average"))

    def value(
        self, metric: Formula, value: float, subject: str | None = None, when: Period | None = None
    ) -> str:
        return self.figure(metric.label, value, metric.kind, subject, when)

    def money(self, label: str, value: float, subject: str | None = None) -> str:
        return self.figure(label, value, "money", subject)

    def share(self, label: str, value: float, subject: str | None = None) -> str:
        return self.figure(label, value, "rate", subject)

    def count(self, count: float, noun: str, subject: str | None = None) -> str:
        """ "12 orders"."""
        self.figure(fmt.upper(fmt.plural(noun)), count, "count", subject)
        return fmt.counted(round(count), noun)

    def gap(
        self,
        metric: Formula,
        now: float,
        before: float,
        when: Period | None = None,
        against: Period | None = None,
        of: str = "{}",
    ) -> str:
        """The size of a change: in points for a rate, else in percent where that makes sense.

        `of` words what changed, around the metric's name: "{} per day".
        """
        size, kind = now - before, change_kind(metric)
        if metric.kind != "rate" and before > 0 and 0 <= now < 11 * before:
            size, kind = now / before - 1, "rate"
        label = f"Change in {of.format(name(metric))}"
        return self.figure(label, size, kind, when=when, change=True, against=against)

    def moved(
        self, metric: Formula, now: float, before: float, *span: Period, of: str = "{}"
    ) -> str:
        """ "up 12%", "down 1.2 points" or "level". `span` is two periods other than the story's."""
        if is_level(now, before):
            return "level"
        when, against = span or (None, None)
        return (
            f"{'up' if now > before else 'down'} {self.gap(metric, now, before, when, against, of)}"
        )

    def went(self, metric: Formula, now: float, before: float, subject: str | None = None) -> str:
        """ "conversion rate fell from 5% to 4%"."""
        old = self.value(metric, before, subject, self.baseline)
        new = self.value(metric, now, subject)
        if old == new:
            return f"{name(metric)} stayed at {new}"
        return f"{name(metric)} {verb(now - before)} from {old} to {new}"

    def table(
        self,
        title: str,
        headings: Sequence[Heading],
        rows: Iterable[Iterable[Any]],
        most: int | None = MOST_ROWS,
    ) -> Table:
        """Adds a table, unless it has no rows. A column with no value at all is left out."""
        listed = list(rows)
        cells = [[_cell(value) for value in row] for row in listed[:most]]
        kept = [at for at in range(len(headings)) if any(row[at] is not None for row in cells)]
        table = Table(
            title=title,
            columns=[
                TableColumn(name=column, label=label, kind=kind, unit=self._unit(kind))
                for column, label, kind in (headings[at] for at in kept)
            ],
            rows=[[row[at] for at in kept] for row in cells],
            total_rows=len(listed) if len(listed) > len(cells) else None,
        )
        self.tables += [table] if cells else []
        return table

    def summary(self, now: Totals, then: Totals | None = None) -> None:
        """The period's own figures as a table, above the baseline's."""
        sides = [(self.period, now), *([(self.baseline, then)] if self.baseline and then else [])]
        self.table(
            f"Totals{self.scope}",
            [("dates", "Period", "label"), *(heading(self.study.metric(ref)) for ref in now)],
            [(calendar.name(period), *map(totals.get, now)) for period, totals in sides],
        )

    def plotted(
        self, title: str, headings: Sequence[Heading], rows: Iterable[Iterable[Any]]
    ) -> Table:
        """A table for a chart alone, where its rows would be too many to read."""
        table = self.table(title, headings, rows, None)
        self.tables = [shown for shown in self.tables if shown is not table]
        return table

    def chart(
        self, draw: Callable[..., Figure], table: Table, x: str, *ys: str, **options: Any
    ) -> None:
        """Adds a line or bar chart of those columns that have values, if any has."""
        names = [column.name for column in table.columns]
        if drawn := [y for y in ys or names[1:] if y in names]:
            self.charts.append(draw(table, x, drawn, **options))

    def waterfall(self, table: Table, x: str, y: str, total: str) -> None:
        if table.rows:
            self.charts.append(charts.waterfall(table, x, y, total=total))

    def members(self, dimension: str) -> Heading:
        return dimension, self.study.label(dimension), "label"

    def _unit(self, kind: str) -> str | None:
        return {"money": self.study.currency, "rate": "%", "points": "%", "days": "days"}.get(kind)


def shown(value: float, kind: Kind, currency: str | None, *, exact: bool = False) -> str:
    """Prose drops the digits that nobody would say aloud; the tables keep them."""
    if kind == "money":
        is_large = abs(value) >= (1000 if exact else 100)
        return fmt.money(round(value) if is_large else value, currency).removesuffix(".00")
    if kind in ("count", "days", "ratio") and abs(value) >= 20:
        return fmt.show(round(value), kind)
    if kind == "rate" and 0.01 <= abs(value) < 0.1:
        return fmt.percent(round(value, 4))
    return fmt.show(value, kind, currency)


def rough(value: float, digits: int = 3) -> float:
    """An estimate, without the precision that it does not have."""
    return float(f"{value:.{digits}g}")


def heading(metric: Formula) -> Heading:
    return metric.ref, metric.label, metric.kind


def change_kind(metric: Formula) -> Kind:
    return "points" if metric.kind == "rate" else metric.kind


def name(metric: Formula) -> str:
    return fmt.lower(metric.label)


def was(metric: Formula) -> str:
    return "were" if metric.label.endswith("s") else "was"


def is_(metric: Formula) -> str:
    return "are" if metric.label.endswith("s") else "is"


def verb(change: float) -> str:
    return "rose" if change > 0 else "fell"


def is_level(now: float, before: float) -> bool:
    return abs(now - before) <= 5e-4 * abs(before)


def is_good(metric: Formula, change: float) -> bool:
    known = METRICS.get(metric.ref)
    return (change > 0) == (known is None or known.good == "up")


def during(period: Period) -> str:
    named = calendar.name(period)
    return f"{'on' if period.days == 1 else 'from' if ' to ' in named else 'in'} {named}"


def growth(now: float | None, before: float | None) -> float | None:
    return now / before - 1 if now is not None and before is not None and before > 0 else None


def _cell(value: Any) -> Cell:
    if isinstance(value, date):
        return f"{value:%Y-%m-%d}"
    value = value.item() if hasattr(value, "item") else value
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value if value is None or isinstance(value, str | int) else float(value)
