"""What a shop has loaded and what can be asked of it, for a page or an agent to start from."""

from datetime import date, timedelta
from itertools import islice

from pydantic import Field

from insight_agents.api.caller import Caller
from insight_agents.augmenter import calendar
from insight_agents.domain.base import Model
from insight_agents.domain.catalogue import Catalogue, Column, ShopSettings
from insight_agents.domain.metrics import Metric, offered
from insight_agents.domain.plan import CALENDAR, Period
from insight_agents.errors import InvalidInput
from insight_agents.generator import format as fmt

_SUGGESTIONS = 8
_MEMBERS = 50


class Entry(Model):
    name: str
    label: str
    examples: list[str] = []
    is_rate: bool = False


class Loaded(Model):
    label: str
    start: date
    end: date


class Overview(Model):
    name: str
    demo: bool
    has_data: bool
    today: date
    choices: list[str] | None = Field(description="The shops on this laptop; null when deployed.")
    settings: ShopSettings
    currencies: list[str]
    sources: list[Loaded]
    metrics: list[Entry]
    dimensions: list[Entry]
    suggestions: list[str]


def catalogue_of(caller: Caller) -> Catalogue:
    """A shop that has loaded nothing yet has an empty one."""
    shops = caller.deps.shops
    exists = shops.exists(caller.shop)
    return shops.catalogue(caller.shop) if exists else Catalogue(shop=caller.shop, version="")


def describe_shop(caller: Caller) -> Overview:
    catalogue = catalogue_of(caller)
    sources, today = catalogue.sources, calendar.today_in(catalogue.settings.timezone)
    figures: list[Metric | Column] = [*offered(catalogue), *catalogue.columns]
    metrics = [
        Entry(name=f.name, label=f.label, is_rate=f.unit == "rate")
        for f in figures
        if f.unit != "date"
    ]
    dimensions = [
        Entry(name=d.name, label=d.label, examples=d.examples) for d in catalogue.dimensions
    ]
    dimensions += [
        Entry(name=name, label=fmt.upper(name.replace("_", " ")))
        for name in CALENDAR
        if any(s.has_hours if name == "hour" else s.grain == "day" for s in sources)
    ]
    return Overview(
        name=caller.shop,
        demo=catalogue.demo,
        has_data=bool(sources),
        today=today,
        choices=caller.host.choices(),
        settings=catalogue.settings,
        currencies=sorted({code for source in sources for code in source.currencies}),
        sources=[
            Loaded(label=s.label, start=s.covered[0][0], end=s.covered[-1][1])
            for s in sources
            if s.covered
        ],
        metrics=metrics,
        dimensions=dimensions,
        suggestions=suggestions(catalogue, today),
    )


def members_containing(caller: Caller, dimension: str, text: str) -> list[str]:
    """The largest members whose names hold this text, after any that is exactly it."""
    catalogue = catalogue_of(caller)
    if dimension in CALENDAR:
        return []
    if not catalogue.dimension(dimension):
        raise InvalidInput(f"This shop has no dimension called {dimension!r}.")
    wanted = text.casefold()
    members = [m for m in caller.deps.shops.members(catalogue, dimension) if wanted in m.casefold()]
    return list(islice(sorted(members, key=lambda m: m.casefold() != wanted), _MEMBERS))


def suggestions(catalogue: Catalogue, today: date) -> list[str]:
    """Questions about what is loaded, on dates that it reaches."""
    metrics = {metric.name for metric in offered(catalogue)}
    span = catalogue.span()
    if span is None:
        return [f"Show {fmt.lower(metric.label)}" for metric in offered(catalogue)][:_SUGGESTIONS]
    first, last = span[0], min(span[1], max(span[0], today))
    day = timedelta(days=1)
    month = calendar.whole(calendar.start_of(last + day, "month") - day, "month")
    dated = any(s.grain != "range" for s in catalogue.sources if "sales" in s.measures)
    when = f" {_month_words(month, today)}" if dated and month.start >= first else ""
    days = (last - first).days if dated else 0
    stock = catalogue.span("stock")
    group = next(filter(None, map(catalogue.dimension, ("category", "region", "country"))), None)
    candidates = {
        f"Top 10 products{when}": catalogue.dimension("product"),
        "Sales by month" if days > 120 else "Sales by week": days > 20,
        f"Why did sales change{when}?": when and calendar.previous(month).start >= first,
        f"Sales by {group and fmt.lower(group.label)}{when}": group,
        "What should I reorder?": "days_of_cover" in metrics
        and stock
        and (stock[1] - last).days < 14,
        "Are my ads paying off?": "acos" in metrics,
        "What should I do next?": days > 56,
        "Which products have the most refunds?": "refunds" in metrics
        and catalogue.dimension("product"),
        "Who are my top 10 customers?": "customers" in metrics,
        f"What was my conversion rate{when}?": "conversion" in metrics,
        f"What were my sales{when}?": True,
    }
    return [question for question, fits in candidates.items() if fits][:_SUGGESTIONS]


def _month_words(month: Period, today: date) -> str:
    is_last = month.end + timedelta(days=1) == today.replace(day=1)
    return "last month" if is_last else f"in {calendar.name(month)}"
