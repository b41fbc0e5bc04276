"""Says what a reading leaves out, and declines one that leaves out too much."""

import re
from collections import defaultdict
from collections.abc import Iterator

from insight_agents.augmenter.calendar import EARLIEST
from insight_agents.domain.catalogue import Source
from insight_agents.domain.metrics import ADS, CUSTOMERS, METRICS, ORDERS, TRAFFIC
from insight_agents.executor import fields, spans, terms
from insight_agents.executor.declined import Declined
from insight_agents.executor.job import Job
from insight_agents.executor.readings import Reading
from insight_agents.executor.sources import COARSE, Refusal
from insight_agents.executor.spans import Days
from insight_agents.generator import format as fmt

_SPANNED = {"week": "each week", "month": "each month"}


def require(reading: Reading, job: Job) -> None:
    """Raises Declined unless the loaded data can give this metric on these days."""
    refused = _unserved(reading)
    coarse = [refusal for refusal in refused if refusal.lacks == COARSE]
    daily = any(source.grain == "day" for source in sources_of([reading], job))
    if reading.cover and (not coarse or daily):
        return
    if coarse:
        raise Declined("no_data", _too_coarse(coarse[0], reading, job))
    if refused:
        refusal = refused[0]
        message = f"{_lacking(refusal, job)}, so I can't work out {_noun(reading)} that way."
        metric, report = METRICS.get(reading.formula.ref), terms.report_with(refusal.lacks)
        if report and metric and metric.needs not in (ORDERS, CUSTOMERS):
            column = fields.noun(refusal.lacks, job.plan, job.catalogue)
            report = f"a report that gives {_noun(reading)} by {column}"
            report += f" ({metric.needs})" if metric.needs in (ADS, TRAFFIC) else ""
        if report:
            message += f" Load {report}."
        raise Declined("no_data", message)
    raise Declined("no_data", _not_loaded(reading, job))


def no_figure(reading: Reading) -> Declined:
    """For a lone figure that came out as nothing, which is not zero."""
    formula, reason = reading.formula, "no line on those dates gives one"
    if formula.is_level:
        reason = "the stock count does not list it" + ", or it has not sold lately" * bool(
            formula.bottom
        )
    elif reading.uncosted:
        reason = "there are no sales with a known unit cost. Load a sheet of costs that lists them"
    elif formula.bottom and formula.bottom[0][0].fn != "lines":
        below = formula.bottom[0][0]
        what = fmt.plural(below.column) if below.fn == "distinct" else terms.noun(below.column)
        reason = f"there were no {fmt.plural(what)} to divide by"
    return Declined("no_data", f"There is no figure for {_noun(reading)}, as {reason}.")


def sources_of(readings: list[Reading], job: Job) -> list[Source]:
    views = {pick.view for reading in readings for r in reading.reads for pick in r.picks}
    return [source for source in job.catalogue.sources if source.view in views]


def notes(readings: list[Reading], job: Job) -> Iterator[str]:
    """The sentences for one period's readings."""
    by_days: dict[tuple[Days, Days], list[str]] = defaultdict(list)
    for reading in readings:
        if not reading.formula.is_level:
            by_days[reading.asked, reading.days].append(_noun(reading))
    for (asked, days), nouns in by_days.items():
        is_own = asked == spans.shared(spans.of(job.plan.period), job.selection.days)
        figures = "The data" if len(by_days) == 1 else f"The data for {fmt.join(nouns)}"
        yield from _gaps(figures, asked, days, "the period" if is_own else "the other period")
    for reading in readings:
        yield from _left_out(reading, job)
        yield from _parts_missing(reading, job)
        by_items = any(r.term.column == "order_items" for r in reading.reads)
        if by_items and re.search(r"\b(orders|aov)\b", reading.formula.ref):
            yield "This counts order items, not whole orders, where the data has no order ids."
        if reading.pace:
            yield f"Cover is worked out from the units sold over {spans.words(reading.pace)}."
        if any(r.term.fn == "new" for r in reading.reads) and _starts_with_data(reading, job):
            yield "A customer counts as new at their first order in the loaded data."


def _noun(reading: Reading) -> str:
    return fmt.lower(reading.formula.label)


def _unserved(reading: Reading) -> list[Refusal]:
    """The refusals that no other source made up for."""
    return [
        Refusal(refusal.source, refusal.lane, days, refusal.lacks)
        for refusal in reading.refusals
        if (days := spans.without(refusal.days, reading.cover.get(refusal.lane, ())))
    ]


def _lacking(refusal: Refusal, job: Job) -> str:
    source = refusal.source
    if refusal.lacks == COARSE:
        return f"{source.label} has one figure for {_SPANNED.get(source.grain, 'its whole period')}"
    column = fmt.lower(fields.label(refusal.lacks, job.plan, job.catalogue))
    if refusal.lacks in (*source.dimensions, *source.measures):
        return f"{source.label} does not record that by {column}"
    return f"{source.label} has no {column} column"


def _too_coarse(refusal: Refusal, reading: Reading, job: Job) -> str:
    source = refusal.source
    measure = next(t.measure for t in reading.formula.terms if t.measure in source.measures)
    rows = job.run.probe.row_spans(source, measure)
    touched = spans.union(row for row in rows if spans.shared((row,), reading.asked))
    message = f"{_lacking(refusal, job)}, so it can't be split any finer."
    if spans.without(touched, reading.asked):
        message += f" The nearest dates that it can answer for are {spans.words(touched)}."
    return f"{message} For other dates, load a report by day or an orders export."


def _not_loaded(reading: Reading, job: Job) -> str:
    if not reading.asked:
        return "No days are left once the period and the filters are applied."
    start, end = reading.asked[0][0], reading.asked[-1][1]
    when = f"up to {fmt.day(end)}" if start <= EARLIEST else f"for {fmt.period(start, end)}"
    formula = reading.formula
    required = [t for side in (formula.top, formula.bottom) for r in side[:1] for t in r]
    loaded = {
        term.measure: spans.union(
            *(s.covered for s in job.catalogue.sources if term.measure in s.measures)
        )
        for term in required
        if not term.optional
    }
    absent = [m for m, days in loaded.items() if not spans.shared(days, reading.asked)]
    if absent:
        noun, days = terms.noun(absent[0]), loaded[absent[0]]
        return f"There is no data on {noun} {when}. What is loaded covers {spans.words(days)}."
    when = "" if reading.asked == spans.ALWAYS else f" {when}"
    holders = [s for s in job.catalogue.sources if loaded.keys() & set(s.measures) and s.covered]
    held = fmt.some([f"{s.label} covers {spans.words(tuple(s.covered))}" for s in holders], 4)
    return f"No loaded file gives {_noun(reading)} of that kind{when}: {held}."


def _gaps(figures: str, asked: Days, days: Days, unnamed: str) -> Iterator[str]:
    if not days:
        return
    first, last = days[0][0], days[-1][1]
    if asked != spans.ALWAYS:
        start, end = asked[0][0], asked[-1][1]
        period = fmt.period(start, end) if start > EARLIEST else unnamed
        part = f"so {unnamed if ' to ' in period else period} is covered only in part"
        if EARLIEST < start < first:
            reach = (
                f"covers {fmt.span(first, last)}" if last < end else f"starts on {fmt.day(first)}"
            )
            yield f"{figures} {reach}, {part}."
        elif last < end:
            yield f"{figures} ends on {fmt.day(last)}{f', {part}' * ((end - last).days > 1)}."
    if holes := spans.without(spans.shared(asked, ((first, last),)), days):
        yield f"{figures} has a gap, {spans.words(holes)}, which is not counted as zero."


def _left_out(reading: Reading, job: Job) -> Iterator[str]:
    """Sources and platforms that have sales on these days and are not in the answer."""
    refused = _unserved(reading)
    for refusal in refused:
        lacking = _lacking(refusal, job)
        yield f"{lacking}, so its figures for {spans.words(refusal.days)} are left out."
    shop_wide = job.chooser.shop_wide
    if reading.formula.is_level or any(lane[0] in shop_wide for lane in reading.cover):
        return
    formula, lanes = reading.formula, job.wanted(reading.asked)
    measures = {term.measure for term in formula.terms if not term.optional}
    skipped = {refusal.lane[0] for refusal in refused} | shop_wide
    shorter = []
    for platform in sorted({lane[0] for lane in lanes} - skipped):
        own = [s for s in job.catalogue.sources if s.platform == platform]
        source = next((s for s in own if {"sales", *measures} & set(s.measures)), None)
        days = spans.union(*(d for lane, d in reading.cover.items() if lane[0] == platform))
        if source and days and days != reading.days:
            shorter.append(f"{spans.words(days)} for {source.label}")
        elif source and not days:
            when = spans.words(reading.days)
            sold = any(spans.shared(tuple(s.covered), reading.days) for s in own)
            lacking = _noun(reading) if sold else "figures"
            yield f"{source.label} gives no {lacking} for {when}, and is left out."
    if shorter:
        yield f"The data covers only {'; '.join(shorter)}."


def _parts_missing(reading: Reading, job: Job) -> Iterator[str]:
    absent = []
    for term, choice, days in reading.short:
        noun = terms.noun(term.measure)
        if choice.refusals:
            yield f"The figure is before {noun} here, as {_lacking(choice.refusals[0], job)}."
        elif choice.picks and days == reading.days:
            views = {pick.view for pick in choice.picks}
            given = fmt.join([s.label for s in job.catalogue.sources if s.view in views])
            yield f"The figure allows only for the {noun} in {given}: no others are loaded."
        elif term.measure in job.catalogue.measures:
            yield f"The figure is before {noun} for {spans.words(days)}, as nothing is loaded."
        else:
            absent.append(term.measure)
    if absent:
        nouns = fmt.join([terms.noun(measure) for measure in absent], "or")
        advice = f" For fees, load {METRICS['fees'].needs}." if "fees" in absent else ""
        yield f"No figures for {nouns} are loaded, so none are subtracted.{advice}"


def _starts_with_data(reading: Reading, job: Job) -> bool:
    span = job.catalogue.span()
    return bool(span and reading.days and reading.days[0][0] <= span[0])
