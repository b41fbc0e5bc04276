"""Decides which rows each term of a metric is read from, so that its parts cover the same days."""

from dataclasses import dataclass, field, replace

from insight_agents.augmenter.calendar import DAY
from insight_agents.executor import spans
from insight_agents.executor.job import Job
from insight_agents.executor.sources import COARSE, Choice, Cover, Pick, Refusal, days_of
from insight_agents.executor.spans import Days
from insight_agents.executor.terms import Formula, Function, Side, Term

PACE_DAYS = 30
"""The "recent" in days of cover."""


@dataclass(frozen=True)
class Read:
    term: Term
    picks: tuple[Pick, ...]


@dataclass
class Reading:
    """One metric over one set of days."""

    formula: Formula
    asked: Days
    top: list[Read] = field(default_factory=list)
    bottom: list[Read] = field(default_factory=list)
    uncosted: list[Read] = field(default_factory=list)
    """The sales that have no cost, where the metric rests on costs."""
    cover: Cover = field(default_factory=dict)
    refusals: list[Refusal] = field(default_factory=list)
    short: list[tuple[Term, Choice, Days]] = field(default_factory=list)
    """Optional terms, such as profit's fees, with the days on which each is lacking."""
    pace: Days = ()

    @property
    def days(self) -> Days:
        return days_of(self.cover)

    @property
    def reads(self) -> list[Read]:
        return self.top + self.bottom

    def with_terms(self, old: Function, new: Function) -> "Reading":
        """The same rows under another way of counting."""

        def swapped(reads: list[Read]) -> list[Read]:
            return [
                Read(replace(r.term, fn=new), r.picks) if r.term.fn == old else r for r in reads
            ]

        return replace(self, top=swapped(self.top), bottom=swapped(self.bottom))


def read(formula: Formula, days: Days, job: Job) -> Reading:
    if formula.is_level and not job.plan.grain and days and days[-1][1] >= job.run.today:
        # Stock "now" is the latest count, whenever that was taken.
        days = spans.ALWAYS
    reading = Reading(formula, spans.shared(days, job.selection.days))
    wanted = job.wanted(days)
    if formula.bottom and not formula.is_level:
        wanted = _served(formula.top, wanted, job, reading)[1]
        wanted = _served(formula.bottom, wanted, job, reading)[1]
        reading.bottom = _reads(formula.bottom, wanted, job, reading)[0]
    reading.top, reading.cover = _reads(formula.top, wanted, job, reading)
    if formula.bottom and formula.is_level and reading.cover:
        _pace(formula.bottom[0][0], job, reading)
    if formula.bottom and not reading.bottom:
        reading.cover = {}
    return reading


def _served(side: Side, wanted: Cover, job: Job, reading: Reading) -> tuple[list[Cover], Cover]:
    """The days on which each recipe has all that it requires, and all of those together."""
    each = []
    free = wanted
    for recipe in side:
        served = free
        for term in recipe:
            if not term.optional:
                choice = job.chooser.choose(term, served)
                reading.refusals += [r for r in choice.refusals if r not in reading.refusals]
                served = job.chooser.narrowed(served, choice.cover)
        each.append(served)
        free = {lane: spans.without(days, served[lane]) for lane, days in free.items()}
    return each, {lane: spans.without(days, free[lane]) for lane, days in wanted.items()}


def _reads(side: Side, wanted: Cover, job: Job, reading: Reading) -> tuple[list[Read], Cover]:
    reads: list[Read] = []
    cover: Cover = {}
    for recipe, served in zip(side, _served(side, wanted, job, reading)[0], strict=True):
        main = job.chooser.choose(recipe[0], served).cover
        for lane, days in main.items():
            cover[lane] = spans.union(cover.get(lane, ()), days)
        for term in recipe if main else ():
            choice = job.chooser.choose(term, served)
            if choice.picks:
                reads.append(Read(term, choice.picks))
            if term.column == "cogs" and term.fn == "sum":
                selling = {s.view for s in job.catalogue.sources if "sales" in s.measures}
                if picks := tuple(pick for pick in choice.picks if pick.view in selling):
                    reading.uncosted = [Read(Term("uncosted", "sales", "cogs"), picks)]
            if term.optional:
                had = job.chooser.narrowed(main, choice.cover)
                lacking = spans.union(*(spans.without(main[lane], had[lane]) for lane in main))
                if lacking:
                    reading.short.append((term, choice, lacking))
    return reads, cover


def _pace(term: Term, job: Job, reading: Reading) -> None:
    """Recent units: the latest whole days up to the stock count, on the stock's own platform."""
    chooser = job.chooser
    end = min(reading.days[-1][1], job.run.today - DAY)
    earlier: Cover = dict.fromkeys(reading.cover, ((spans.ALWAYS[0][0], end),))
    wanted = chooser.narrowed(job.wanted(spans.ALWAYS), earlier)
    everything = chooser.choose(term, wanted)
    recent = spans.last(days_of(everything.cover), PACE_DAYS)
    choice = chooser.choose(term, {lane: spans.shared(d, recent) for lane, d in wanted.items()})
    for refusal in choice.refusals:
        if refusal.lacks == COARSE:
            rows = job.run.probe.row_spans(refusal.source, term.measure)
            recent = spans.union(recent, [row for row in rows if spans.shared((row,), recent)])
    choice = chooser.choose(term, {lane: spans.shared(d, recent) for lane, d in wanted.items()})
    reading.refusals += everything.refusals
    reading.pace = days_of(choice.cover)
    reading.bottom = [Read(term, choice.picks)] if choice.picks else []
