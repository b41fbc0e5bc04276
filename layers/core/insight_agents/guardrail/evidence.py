"""Everything that a result supports: each figure, with whose it is, of what and when."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cache

from insight_agents.augmenter import calendar
from insight_agents.domain.answer import Cell, Fact, Result, Table, TableColumn
from insight_agents.domain.catalogue import Span
from insight_agents.domain.plan import Grain, Period
from insight_agents.domain.question import Question
from insight_agents.guardrail.reading import qualifiers, speaks_of_mean, stems
from insight_agents.guardrail.tokens import Token, spans, tokenize
from insight_agents.guardrail.words import METRIC_OF, QUALIFIERS
from insight_agents.llm.aliases import PERIOD, named

_CHANGE = re.compile(r"(?<![a-z])(change|growth|effect|difference|diff|delta|gap|yoy)(?![a-z])")
_BASELINE = re.compile(r"(?<![a-z])(previous|prior|before|baseline|earlier)(?![a-z])")
_BOUND = re.compile(r"(?i)\b(?:lowest|highest) likely\b")
_IN_CURRENCY = re.compile(r" \(([A-Z]{3})\)$")
_GRAINS: tuple[Grain, ...] = ("year", "quarter", "month", "week", "day")


@dataclass(frozen=True)
class Claim:
    value: float
    kind: str
    unit: str | None = None
    subjects: frozenset[str] = frozenset()
    metrics: frozenset[str] = frozenset()
    spans: frozenset[Span] = frozenset()
    baselines: frozenset[Span] = frozenset()
    """For a change, what it is measured against."""
    bases: frozenset[str] = frozenset()
    """`year` or `period`, where the kind of baseline is known."""
    is_change: bool = False
    is_mean: bool = False
    """Its label makes it an average, or so much a day."""
    qualifier: str | None = None
    """One of `QUALIFIERS`, for a figure that is not what happened."""
    stems: frozenset[str] = frozenset()
    """Of its label."""
    elsewhen: bool = False
    """It is not about the answer's whole period, so prose must say when."""
    alone: bool = False
    """It is in its table's only row, so prose need not repeat whose it is."""
    group: tuple[int, int] | None = None
    """Its table and column: the figures that it can be ranked against."""


class Evidence:
    def __init__(self, question: Question, result: Result) -> None:
        self.question, self.result = question, result
        every = named(result)
        self.names = {
            n: d for n, d in every.items() if not (_metric_named(n) or PERIOD.fullmatch(n))
        }
        """Each member with its dimension. A row of a scorecard is a metric, and no member."""
        self.tokens = cache(lambda text: tokenize(text, self.names))
        wording = [result.text, result.interpretation, *result.notes, *result.sources]
        wording += [table.title for table in result.tables]
        wording += [column.label for table in result.tables for column in table.columns]
        wording += [f"{fact.label}, {fact.when or ''}" for fact in result.facts]
        if result.ad_hoc:  # what its queries filtered on
            wording += re.findall(r"'([^'\d]+|\d{4}-\d\d-\d\d)'", " ".join(result.sql))
        self.wording = [self.tokens(text) for text in dict.fromkeys(wording)]
        self.words = {
            word.lower()
            for tokens in self.wording
            for token in tokens
            if token.kind != "name"
            for word in token.text.split()
        }

        plan = result.plan
        times = " ".join(_times(result))
        self._years = {
            int(y) for y in re.findall(r"\b(?:19|20)\d\d\b", " ".join([*wording, times]))
        }
        self.period = _period_spans(plan.period if plan else None)
        self.period = self.period or self._dates(result.interpretation)
        self.baseline = _period_spans(plan.compare if plan else None)
        self._years |= {day.year for span in self.period | self.baseline for day in span}

        self.claims = [self._fact(fact) for fact in result.facts]
        for number, table in enumerate(result.tables):
            self.claims += self._cells(number, table)
        self.subjects = {name for claim in self.claims for name in claim.subjects}
        levels = [claim for claim in self.claims if not claim.is_change]
        self.qualified = {(claim.qualifier, claim.kind) for claim in levels}
        self.measured = {(name, claim.kind) for claim in levels for name in claim.metrics}
        self.metrics = {name for claim in self.claims for name in claim.metrics}
        self.metrics |= {name for text in wording for name in self._metrics(text)}
        self.dates = {span for claim in self.claims for span in claim.spans | claim.baselines}
        self.dates |= self.period | self.baseline
        self.dates |= {span for text in wording for span in self._dates(text)}

    def spans(self, token: Token) -> set[Span]:
        return spans(token.text, self.question.today, self.question.week_start, self._years)

    def _dates(self, text: str) -> frozenset[Span]:
        found: set[Span] = set()
        tokens = self.tokens(text)
        for index, token in enumerate(tokens):
            if token.kind == "date":
                days = self.spans(token)
                found |= days
                if [t.key for t in tokens[index - 2 : index]] == ["week", "of"]:
                    found |= {(start, start + timedelta(6)) for start, _ in days}
        return frozenset(found)

    def _metrics(self, text: str) -> frozenset[str]:
        return frozenset(METRIC_OF[t.key] for t in self.tokens(text) if t.kind == "metric")

    def _fact(self, fact: Fact) -> Claim:
        claim = Claim(
            fact.value,
            fact.kind,
            fact.unit,
            subjects=frozenset({fact.subject or ""} & self.names.keys()),
            metrics=self._metrics(fact.label),
            is_change=fact.is_change,
        )
        return self._timed(claim, f"{fact.label}, {fact.when or ''}", self.period)

    def _timed(self, claim: Claim, label: str, period: frozenset[Span]) -> Claim:
        """Reads from a label whether a figure is of the period, its baseline or another time."""
        marks = qualifiers(self.tokens(_BOUND.sub("range", label)))
        qualifier = next((name for name in QUALIFIERS if name in marks), None)
        claim = replace(claim, is_mean=speaks_of_mean(self.tokens(label)), qualifier=qualifier)
        claim = replace(claim, stems=stems(self.tokens(label)))
        own = self._dates(label)
        bases = {str(token.kind) for token in self.tokens(label)} & {"year", "period"}
        if "last year" in label.lower():
            bases, own = {"year"}, frozenset()
        if claim.is_change:
            if own and not own & period and not re.search(r"\b(vs|against|from|on|since)\b", label):
                return replace(claim, spans=own, elsewhen=not own & self.baseline)
            baselines = own - period or self._baseline(bases, period)
            bases = bases or _bases(period, baselines)
            return replace(claim, spans=period, baselines=baselines, bases=frozenset(bases))
        if not own and (bases or _BASELINE.search(label.lower())):
            own = self._baseline(bases, period)
        elif not own or own & period:
            return replace(claim, spans=period)
        own |= self.baseline if own & self.baseline else frozenset()
        return replace(claim, spans=own, elsewhen=True, bases=frozenset(_bases(period, own)))

    def _baseline(self, bases: set[str], period: frozenset[Span]) -> frozenset[Span]:
        step = calendar.year_earlier if "year" in bases else calendar.previous
        if self.baseline and "year" not in bases:
            return self.baseline
        earlier = (step(Period(start=a, end=b)) for a, b in period if a > calendar.EARLIEST)
        return frozenset((p.start, p.end) for p in earlier)

    def _cells(self, number: int, table: Table) -> Iterator[Claim]:
        titled, plan = self._dates(table.title), self.result.plan
        period = self.period if not titled or plan else titled
        columns = list(enumerate(table.columns))
        # An analysis may add a table about another time than its own.
        heading = table.title if plan and plan.analysis and titled else ""

        @cache
        def blanks(when: str) -> dict[int, Claim]:
            return {i: self._column(table, c, period, when) for i, c in columns if _is_figure(c)}

        clock = next((i for i, column in columns if column.kind == "time"), None)
        grain = self._grain([row[clock] for row in table.rows]) if clock is not None else None
        alone = len(table.rows) == 1
        for row in table.rows:
            labels = {str(row[i]) for i, column in columns if column.kind == "label"}
            own = frozenset(filter(None, map(_metric_named, labels)))
            codes = [code for label in labels if own for code in _IN_CURRENCY.findall(label)]
            day = _day(row[clock]) if clock is not None else None
            for index, blank in blanks(next(filter(PERIOD.fullmatch, labels), heading)).items():
                if isinstance(value := row[index], int | float):
                    claim = replace(
                        blank,
                        value=value,
                        subjects=frozenset(labels & self.names.keys()),
                        metrics=own or blank.metrics,
                        alone=alone,
                        group=(number, index),
                    )
                    if codes and claim.kind == "ratio":  # a scorecard's column mixes units
                        claim = replace(claim, kind="money", unit=codes[0])
                    yield self._in_bucket(claim, day, grain) if day and grain else claim

    def _column(
        self, table: Table, column: TableColumn, period: frozenset[Span], when: str
    ) -> Claim:
        label = f"{column.label}, {column.name.replace('_', ' ')}"
        claim = Claim(
            0,
            column.kind,
            column.unit,
            metrics=self._metrics(label),
            is_change=column.kind == "points" or bool(_CHANGE.search(label.lower())),
        )
        if claim.is_change and not claim.metrics:
            claim = replace(claim, metrics=self._metrics(table.title))
        if not self._dates(label):
            label += "".join(
                f", {token.text}" for token in self.tokens(when) if token.kind == "date"
            )
        return self._timed(claim, label, period)

    def _grain(self, cells: list[Cell]) -> Grain:
        if self.result.plan and self.result.plan.grain and not self.result.plan.analysis:
            return self.result.plan.grain
        days = {day for cell in cells if (day := _day(cell))}
        start = self.question.week_start
        fitting = (g for g in _GRAINS if all(calendar.start_of(d, g, start) == d for d in days))
        grain = next(fitting)
        return "month" if len(days) == 1 and grain in ("year", "quarter") else grain

    def _in_bucket(self, claim: Claim, day: date, grain: Grain) -> Claim:
        bucket = calendar.whole(day, grain, self.question.week_start)
        if claim.elsewhen:  # the baseline's bucket, which stands beside this one
            years = "year" in claim.bases
            inside = calendar.year_earlier(bucket) if years else None
            return replace(claim, spans=_period_spans(inside), alone=False)
        own = {(bucket.start, bucket.end)} | ({(day, day)} if grain == "week" else set())
        before = calendar.year_earlier(bucket) if self.baseline else calendar.previous(bucket)
        return replace(
            claim,
            spans=frozenset(own),
            baselines=_period_spans(before) if claim.is_change else frozenset(),
            bases=claim.bases if self.baseline else frozenset(),
            elsewhen=not claim.alone,
        )


def _metric_named(label: str) -> str | None:
    return METRIC_OF.get(_IN_CURRENCY.sub("", label).lower())


def _is_figure(column: TableColumn) -> bool:
    return column.kind not in ("label", "time")


def _times(result: Result) -> Iterator[str]:
    for table in result.tables:
        for index, column in enumerate(table.columns):
            if column.kind == "time":
                yield from (str(row[index]) for row in table.rows)


def _day(cell: Cell) -> date | None:
    try:
        return date.fromisoformat(str(cell)[:10])
    except ValueError:
        return None


def _period_spans(period: Period | None) -> frozenset[Span]:
    """A period, and the calendar unit that it has begun: "December" for 1 to 9 December."""
    if period is None:
        return frozenset()
    end = calendar.end_of(period.end, period.unit, period.start.weekday()) if period.unit else None
    return frozenset({(period.start, period.end), (period.start, end or period.end)})


def _bases(period: frozenset[Span], baselines: frozenset[Span]) -> set[str]:
    bases = set()
    for start, end in period:
        for first, _ in baselines:
            gap = (start - first).days
            if 364 <= gap <= 366:
                bases.add("year")
            if 0 < gap <= max((end - start).days + 4, 92) and (
                gap < 364 or (end - start).days > 360
            ):
                bases.add("period")
    return bases
