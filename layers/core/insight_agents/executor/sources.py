"""Chooses, for each platform and day, the one source that a term is read from.

Sources in one *lane* (a platform in one currency) describe the same sales, so only one of them is
read for a given day. Lanes add up.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from insight_agents.augmenter.calendar import start_of
from insight_agents.domain.catalogue import MARKETPLACES, Source, Span
from insight_agents.domain.plan import Grain
from insight_agents.executor import fields, spans
from insight_agents.executor.fields import CALENDAR_FIELDS, CURRENCY
from insight_agents.executor.probe import Probe
from insight_agents.executor.selection import Selection
from insight_agents.executor.spans import Days
from insight_agents.executor.terms import Term

Lane = tuple[str, str | None]
Cover = dict[Lane, Days]
COARSE = "coarse"
"""Stands for the lacking column when the trouble is that a row spans too many days."""

ON_ROWS_OF_THEIR_OWN = ("refunds", "refunded_units", "discounts", "fees", "ad_spend")
"""A file may give these for a whole order or account, with no product or price beside them."""
_CALENDAR_GRAINS: dict[str, Grain] = {"month_of_year": "month", "quarter_of_year": "quarter"}


@dataclass(frozen=True)
class Pick:
    """The rows of one source that are read."""

    view: str
    days: Days
    currencies: tuple[str, ...] = ()
    """Set when only some of the source's currencies are read."""


@dataclass(frozen=True)
class Refusal:
    """Days that a source has, and cannot give in the way that was asked."""

    source: Source
    lane: Lane
    days: Days
    lacks: str


@dataclass
class Choice:
    picks: tuple[Pick, ...] = ()
    cover: Cover = field(default_factory=dict)
    refusals: list[Refusal] = field(default_factory=list)


def days_of(cover: Cover) -> Days:
    return spans.union(*cover.values())


class Chooser:
    def __init__(self, selection: Selection, probe: Probe, today: date | None = None) -> None:
        self.selection = selection
        self.probe = probe
        self.today = today
        self.sources = selection.catalogue.sources
        self._choices: dict[object, Choice] = {}

    @cached_property
    def lanes(self) -> dict[str, list[Lane]]:
        """The lanes of each view. A source with no currency speaks for its whole platform."""
        named = sorted({(s.platform, code) for s in self.sources for code in s.currencies})
        return {
            s.view: [(s.platform, code) for code in s.currencies]
            or [lane for lane in named if lane[0] == s.platform]
            or [(s.platform, None)]
            for s in self.sources
        }

    @cached_property
    def shop_wide(self) -> set[str]:
        """Platforms that are only a sheet of ads, traffic or stock, and go with all sales."""
        selling = {s.platform for s in self.sources if "sales" in s.measures}
        others = {s.platform for s in self.sources} - selling
        return {name for name in others if not name.lower().startswith(MARKETPLACES)}

    def everywhere(self, days: Days) -> Cover:
        """These days in every lane that the filters leave."""
        currencies = self.selection.currencies
        days = spans.shared(days, self.selection.days)
        return {
            lane: days
            for source in self.sources
            if self._has_channel(source.platform)
            for lane in self.lanes[source.view]
            if currencies is None or lane[1] in currencies
        }

    def paired(self, cover: Cover, lane: Lane) -> Days:
        """The days of a cover that go with this lane."""
        if lane[0] in self.shop_wide:
            return days_of(cover)
        return spans.union(*(d for k, d in cover.items() if k == lane or k[0] in self.shop_wide))

    def narrowed(self, wanted: Cover, cover: Cover) -> Cover:
        return {lane: spans.shared(days, self.paired(cover, lane)) for lane, days in wanted.items()}

    def choose(self, term: Term, wanted: Cover) -> Choice:
        key = (term, *wanted.items())
        if key not in self._choices:
            self._choices[key] = self._choose(term, wanted)
        return self._choices[key]

    def _choose(self, term: Term, wanted: Cover) -> Choice:
        holders = [source for source in self.sources if term.measure in source.measures]
        holders.sort(key=lambda source: (source.ranks.get(term.measure, source.rank), source.view))
        taken: dict[tuple[str, Lane], Days] = {}
        choice = Choice()
        for source in holders:
            lacks = self._lacks(source, term)
            for lane in self.lanes[source.view]:
                free = spans.without(wanted.get(lane, ()), choice.cover.get(lane, ()))
                days = spans.shared(free, tuple(source.covered))
                if days and not lacks:
                    days, straddling = self._whole_rows(source, term, days)
                    if straddling:
                        choice.refusals.append(Refusal(source, lane, straddling, COARSE))
                if days and lacks:
                    choice.refusals.append(Refusal(source, lane, days, lacks))
                elif days:
                    taken[source.view, lane] = days
                    choice.cover[lane] = spans.union(choice.cover.get(lane, ()), days)
        if term.fn == "level":
            choice.cover = {lane: self._closing(days) for lane, days in choice.cover.items()}
            taken = {key: spans.shared(days, choice.cover[key[1]]) for key, days in taken.items()}
        choice.picks = tuple(pick for source in holders for pick in self._picks(source, taken))
        return choice

    def _picks(self, source: Source, taken: dict[tuple[str, Lane], Days]) -> list[Pick]:
        by_days: dict[Days, list[str]] = defaultdict(list)
        for lane in self.lanes[source.view]:
            if days := taken.get((source.view, lane)):
                by_days[days].append(lane[1] or "")
        if not source.currencies:
            return [Pick(source.view, spans.union(*by_days))] if by_days else []
        return [
            Pick(source.view, days, () if len(codes) == len(source.currencies) else tuple(codes))
            for days, codes in by_days.items()
        ]

    def _lacks(self, source: Source, term: Term) -> str | None:
        """The column that keeps a source from serving the plan, if any."""
        selection = self.selection
        used = [*selection.used_fields, term.column, term.known or "date"]
        used += ["order"] if term.fn == "repeat" else []
        have = {"date", *source.dimensions, *source.measures, *source.dates}
        have |= {"hour"} if source.has_hours else set()
        for name in used:
            for column in sorted(fields.stored_columns(name, selection.plan) - {"date"}):
                if column not in have or (
                    term.measure in ON_ROWS_OF_THEIR_OWN
                    and column != term.measure
                    and self.probe.never_has(source, term.measure, column)
                ):
                    return column
        by_currency = selection.currencies is not None or CURRENCY in selection.plan.dimensions
        if by_currency and not source.currencies and len(self.lanes[source.view]) > 1:
            return CURRENCY
        return None

    def _whole_rows(self, source: Source, term: Term, days: Days) -> tuple[Days, Days]:
        """The days that whole rows make up, and those that only a cut row could give."""
        if source.grain in ("day", "snapshot") and term.fn != "level":
            return days, ()
        rows = self.probe.row_spans(source, term.measure)
        touched = spans.shared(spans.union(rows), days)
        if source.grain in ("day", "snapshot"):
            return touched, ()
        # A report for the current week or month is all there is of it so far.
        reach = spans.union(days, [(self.today, date.max)]) if self.today == days[-1][1] else days
        fitting = [
            row
            for row in rows
            if self._fits(row, term) and row[0] <= days[-1][1] and not spans.without([row], reach)
        ]
        whole = spans.shared(spans.union(fitting), days)
        return whole, spans.without(touched, whole)

    def _fits(self, row: Span, term: Term) -> bool:
        """Whether all of a row's days fall in one group."""
        selection = self.selection
        grains: list[Grain | None] = [
            selection.plan.grain,
            "day" if term.column == "date" else None,
        ]
        for name in selection.used_fields:
            band = fields.derived(name, selection.plan)
            if getattr(band, "column", name) in CALENDAR_FIELDS:
                grains.append(_CALENDAR_GRAINS.get(name, "day"))
        return all(
            start_of(row[1], grain, selection.week_start) <= row[0] for grain in grains if grain
        )

    def _closing(self, days: Days) -> Days:
        """The last of these days in each time bucket."""
        grain = self.selection.plan.grain
        if not grain:
            return spans.last(days, 1)
        ends = {key: end for key, (_, end) in spans.pieces(days, grain, self.selection.week_start)}
        return spans.union((end, end) for end in ends.values())

    def _has_channel(self, platform: str) -> bool:
        """Without this, one channel's gap would read as zero on the days that another covers."""
        own = [s for s in self.sources if s.platform == platform and "channel" in s.dimensions]
        if not own or all(source.platform == platform for source in self.sources):
            return True
        return all(
            any(self.probe.holds(source, "channel", keep.values) for source in own)
            for keep in self.selection.keeps
            if (keep.field, keep.test, keep.exclude) == ("channel", "names", False)
        )
