"""A shop that exists only as a catalogue and its members, and plans written as short text."""

from datetime import date
from functools import cache
from types import SimpleNamespace

from insight_agents.domain.catalogue import Catalogue, Column, Dimension, Source
from insight_agents.domain.question import Brief, Question, Turn
from insight_agents.planner.local.planner import plan_locally
from insight_agents.settings import Settings

TODAY = date(2025, 6, 18)
MEMBERS = {
    "product": [
        "Harbour Lantern",
        "Blue Enamel Mug",
        "Red Enamel Mug",
        "May Blossom Honey 250g",
        "Wall Planner 2024",
        "Chilli Jam",
        "Oak Cakestand 3 Tier",
        "Paris Print",
        "Top Hat",
    ],
    "sku": ["HL-01", "MG-BLU", "MG-RED", "85123"],
    "category": ["Kitchen", "Lighting", "Pantry", "Home Office"],
    "country": ["United Kingdom", "Germany", "France", "EIRE", "Australia", "United States"],
    "state": ["New Mexico", "Indiana", "Washington", "Oregon"],
    "city": ["Washington", "New York City", "Leeds"],
    "customer": ["Ada Brennan", "Ada Okafor", "Tom Lindqvist"],
    "channel": ["Online", "Wholesale"],
    "payment_method": ["Card", "PayPal", "Gift Card"],
    "order": ["A-100234", "A-100235"],
}


class Members:
    def __init__(self, members):
        self._members = members

    def members(self, catalogue, dimension):
        return self._members[dimension]


def catalogue_of(members, version="1"):
    measures = ["sales", "units", "order_items", "refunds", "refunded_units", "own_profit"]
    source = Source(
        view="lines",
        label="orders.csv",
        platform="plain",
        rank=0,
        covered=[(date(2022, 1, 1), date(2025, 6, 17))],
        measures=[*measures, "unit_price", "discount", "shipping_cost"],
        dimensions=list(members),
        dates=["ship_date"],
        has_hours=True,
        currencies=["USD"],
    )
    return Catalogue(
        shop="harbour",
        version=version,
        sources=[source],
        dimensions=[
            Dimension(
                name=name,
                label=name.replace("_", " ").capitalize(),
                count=len(names),
                examples=names[:12],
            )
            for name, names in members.items()
        ],
        columns=[
            Column(name="unit_price", label="Unit price", unit="money", aggregate="avg"),
            Column(name="discount", label="Discount", unit="rate", aggregate="avg"),
            Column(name="shipping_cost", label="Shipping cost", unit="money"),
            Column(name="ship_date", label="Ship date", unit="date"),
        ],
    )


CATALOGUE, STORE = catalogue_of(MEMBERS), Members(MEMBERS)


@cache
def _deps():
    return SimpleNamespace(settings=Settings(), shops=STORE)


def ask(*turns, shown=(), brief=None, today=TODAY):
    """The planning of the last turn. `shown` are the rows of every earlier answer."""
    history = []
    for text in turns:
        question = Question(shop="harbour", text=text, today=today, history=history)
        own = brief if brief and text is turns[-1] else Brief(route="presenter")
        planning = plan_locally(question, own, CATALOGUE, _deps())
        choices = planning.suggestions if planning.outcome == "clarify" else []
        turn = Turn(
            question=text, route=own.route, plans=planning.plans, shown=list(shown), choices=choices
        )
        history = [*history, turn]
    return planning


def said(planning):
    return " | ".join(map(short, planning.plans)) or planning.outcome


def short(plan):
    groups = [*([plan.grain] if plan.grain else []), *plan.dimensions]
    order, whole = plan.order, plan.share_of
    parts = [
        plan.analysis,
        plan.premise,
        ",".join(plan.metrics),
        groups and f"by {','.join(groups)}",
        plan.period and _dates(plan.period),
        plan.compare and f"vs {_dates(plan.compare)}",
        *map(_filter, plan.filters),
        *(
            f"{d.name}={d.start}>{d.end}" if d.kind == "days" else f"bands{_cuts(d)}"
            for d in plan.derived
        ),
        *plan.transforms,
        whole and _whole(whole),
        *(f"having {_aspect(c.metric, c.of)}{c.op}{_number(c.value)}" for c in plan.having),
        order and f"{'desc' if order.descending else 'asc'} {_aspect(order.by, order.of)}",
        plan.limit and f"limit {plan.limit}",
        plan.limit_share and f"limit {plan.limit_share:.0%}",
        plan.offset and f"skip {plan.offset}",
        plan.per and f"per {','.join(plan.per)}",
        plan.summary and _summary(plan.summary),
    ]
    return " ".join(filter(None, parts))


def _whole(scope):
    dates = [_dates(scope.period)] if scope.period else []
    return f"of({' '.join([*map(_filter, scope.filters), *dates])})"


def _summary(summary):
    band = summary.band
    groups = summary.by + ([f"{band.column}{_cuts(band)}"] if band else [])
    ranked = f" {'desc' if summary.descending else 'asc'} {summary.limit}" if summary.limit else ""
    return f"{summary.fn}({','.join(groups)}){ranked}"


def _cuts(band):
    return f"{band.edges or band.width or ''}{f'<={band.up_to}' if band.up_to else ''}"


def _dates(period):
    return f"{period.start:%y%m%d}-{period.end:%y%m%d}"


def _aspect(metric, aspect):
    return metric if aspect == "value" else f"{metric}.{aspect}"


def _number(value):
    return value if isinstance(value, str) else f"{value:g}"


def _filter(rule):
    if rule.kind == "number":
        return f"{rule.column}{rule.op}{_number(rule.value)}"
    sign = f"{rule.dimension}{'!' * rule.exclude}"
    if rule.kind == "subset":
        return f"{sign}=({short(rule.plan)})"
    return f"{sign}~{rule.text}" if rule.kind == "contains" else f"{sign}={'+'.join(rule.members)}"
