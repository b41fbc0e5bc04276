"""Takes a metric apart into the aggregates that one scan of a source can give."""

from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Literal

from insight_agents.domain.catalogue import MEASURES, Catalogue
from insight_agents.domain.metrics import METRICS, Unit, offered
from insight_agents.domain.plan import DaysBetween, Plan
from insight_agents.executor import fields
from insight_agents.executor.declined import Declined
from insight_agents.generator import format as fmt

Function = Literal[
    "sum",
    "lines",  # how many lines have a value
    "median",
    "min",
    "max",
    "distinct",
    "daily",  # distinct members, each counted once on every day that it appears
    "first_seen",  # distinct members, each counted in its first time bucket alone
    "new",
    "returning",
    "repeat",
    "level",  # the sum on the latest day
    "pace",  # the sum over the latest days
    "uncosted",  # the sales of lines with no known cost
]
ADDITIVE = ("sum", "lines", "level", "pace", "uncosted")
COUNTS_MEMBERS = ("distinct", "daily", "first_seen", "new", "returning", "repeat")

_AGGREGATES = {
    "sum": "Total",
    "avg": "Average",
    "median": "Median",
    "min": "Lowest",
    "max": "Highest",
}
_KINDS: dict[str, Unit] = {"money": "money", "rate": "rate", "count": "count", "number": "count"}


@dataclass(frozen=True)
class Term:
    fn: Function
    column: str
    measure: str
    """Decides which source is read, and which of its rows count."""
    sign: int = 1
    optional: bool = False
    known: str | None = None
    """A dimension that a line must have in order to count."""


Recipe = tuple[Term, ...]
"""Terms that are added together."""
Side = tuple[Recipe, ...]
"""Ways to get one quantity, best first. A later one serves where the earlier have no data."""


@dataclass(frozen=True)
class Formula:
    ref: str
    label: str
    kind: Unit
    top: Side
    bottom: Side = ()

    @property
    def terms(self) -> list[Term]:
        return [term for recipe in self.top + self.bottom for term in recipe]

    @property
    def is_amount(self) -> bool:
        """Whether a part of it is a share of a whole, which a rate or a median is not."""
        return not self.bottom and all(t.fn in ADDITIVE + COUNTS_MEMBERS for t in self.terms)

    @property
    def is_flow(self) -> bool:
        """Whether it is an amount that builds up over the days."""
        return self.is_amount and not self.is_level

    @property
    def adds_up(self) -> bool:
        """Whether its terms may be added across groups."""
        return all(term.fn in ADDITIVE for term in self.terms)

    @property
    def is_level(self) -> bool:
        return any(term.fn == "level" for term in self.terms)

    def has_money(self, catalogue: Catalogue) -> bool:
        summed = [term for term in self.terms if term.fn not in (*COUNTS_MEMBERS, "lines")]
        return any(column_kind(term.column, catalogue) == "money" for term in summed)


def formula(ref: str, plan: Plan, catalogue: Catalogue) -> Formula:
    """Raises Declined for a metric that is misspelt or that the shop has no data for."""
    if ref in METRICS:
        return _named(ref, plan, catalogue)
    if ref.count("/") == 1:
        return _ratio(ref, plan, catalogue)
    fn, colon, name = ref.partition(":")
    if colon and fn == "count":
        return _count(ref, name, plan, catalogue)
    if colon and fn in _AGGREGATES:
        return _aggregate(ref, fn, name, plan, catalogue)
    if own := catalogue.column(ref):
        whole = _aggregate(ref, own.aggregate, ref, plan, catalogue)
        return replace(whole, label=own.label) if own.aggregate == "sum" else whole
    if isinstance(fields.derived(ref, plan), DaysBetween):
        return _aggregate(ref, "avg", ref, plan, catalogue)
    names = [metric.name for metric in offered(catalogue)]
    names += [column.name for column in catalogue.columns if column.unit != "date"]
    near = get_close_matches(ref.lower(), names, 3)
    hint = f"Did you mean {fmt.join(near, 'or')}?" if near else f"There are: {', '.join(names)}."
    raise Declined("unsupported", f"There is no metric called “{ref}”. {hint}")


def stored(measure: str, catalogue: Catalogue) -> Formula:
    """A measure just as the rows carry it."""
    kind = column_kind(measure, catalogue) or "count"
    return Formula(measure, fmt.upper(noun(measure)), kind, ((Term("sum", measure, measure),),))


def column_kind(name: str, catalogue: Catalogue) -> Unit | None:
    """The unit of a stored numeric column."""
    own = catalogue.column(name)
    return _KINDS.get(own.unit if own else MEASURES.get(name, ""))


def numeric_kind(name: str, plan: Plan, catalogue: Catalogue) -> Unit:
    """The unit of a number that each line has. Raises Declined when there is no such number."""
    if isinstance(fields.derived(name, plan), DaysBetween):
        return "days"
    if name in fields.NUMBERED:
        return "count"
    stored = fields.stored_name(name)
    if stored in catalogue.measures and (kind := column_kind(stored, catalogue)):
        return kind
    if stored in MEASURES:
        raise Declined("no_data", f"No loaded file gives {noun(stored)} for each line.")
    known = ", ".join(sorted(catalogue.measures)).replace("own_profit", "profit")
    raise Declined("unsupported", f"“{name}” is not a numeric column. Those are: {known}.")


def noun(measure: str) -> str:
    """A measure inside a sentence."""
    name = {"own_profit": "profit", "buy_box_views": "buy_box"}.get(measure, measure)
    return fmt.lower(METRICS[name].label) if name in METRICS else name.replace("_", " ")


def missing_dimension(name: str, plan: Plan, catalogue: Catalogue) -> Declined:
    wanted = fmt.lower(fields.label(name, plan, catalogue))
    message = f"Your data has no {wanted} column."
    if report := report_with(name):
        message += f" Load {report}."
    if labels := [fmt.lower(dimension.label) for dimension in catalogue.dimensions]:
        message += f" What is loaded can be split by {fmt.join(labels[:12], 'or')}."
    return Declined("no_data", message)


def report_with(dimension: str) -> str | None:
    if dimension in ("product", "sku", "asin"):
        return "an orders export with one row for each order line, or a report by product"
    metric = {"customer": "customers", "order": "orders", "campaign": "ad_spend"}.get(dimension)
    return METRICS[metric].needs if metric else None


def customer_dimension(catalogue: Catalogue) -> str:
    only_ids = not catalogue.dimension("customer") and catalogue.dimension("customer_id")
    return "customer_id" if only_ids else "customer"


def _named(name: str, plan: Plan, catalogue: Catalogue) -> Formula:
    metric = METRICS[name]
    parts = ["stock", "units"] if name == "days_of_cover" else metric.formula.split(" / ")
    sides = []
    for part in parts if len(parts) == 2 else [name]:
        side = tuple(recipe for recipe in _side(part, catalogue) if _is_loaded(recipe, catalogue))
        if not side:
            needs = METRICS.get(part, metric).needs
            lacking = f"I can't work out {noun(name)} from what is loaded"
            if part == "refunded_units" and "refunds" in catalogue.measures:
                lacking += ", which gives the money refunded and not the units"
                needs = "the FBA returns report, or orders with refunded quantities"
            raise Declined("no_data", f"{lacking}. Load {needs}.")
        sides.append(side)
    if name == "days_of_cover":
        sides[1] = ((Term("pace", "units", "units"),),)
    return Formula(name, metric.label, metric.unit, *sides)


def _side(name: str, catalogue: Catalogue) -> Side:
    customer = customer_dimension(catalogue)
    rules: dict[str, Term] = {
        "customers": Term("distinct", customer, "sales"),
        "new_customers": Term("new", customer, "sales"),
        "returning_customers": Term("returning", customer, "sales"),
        "repeat_customers": Term("repeat", customer, "sales"),
        "stock": Term("level", "stock", "stock"),
    }
    if name in rules:
        return ((rules[name],),)
    recipe = []
    for word in (METRICS[name].formula if name in METRICS else name).replace("- ", "-").split():
        column = word.strip("-[]")
        if column.startswith("count:"):
            recipe.append(Term("distinct", column.removeprefix("count:"), "sales"))
        elif column != "+":
            recipe.append(Term("sum", column, column, -1 if word[0] == "-" else 1, "[" in word))
    if name == "profit":
        return (Term("sum", "own_profit", "own_profit"),), tuple(recipe)
    if name == "orders":
        return tuple(recipe), (Term("sum", "order_items", "order_items"),)
    return (tuple(recipe),)


def _is_loaded(recipe: Recipe, catalogue: Catalogue) -> bool:
    have = catalogue.measures | {dimension.name for dimension in catalogue.dimensions}
    needed = {name for term in recipe if not term.optional for name in (term.column, term.measure)}
    return needed | {"order" for term in recipe if term.fn == "repeat"} <= have


def _count(ref: str, name: str, plan: Plan, catalogue: Catalogue) -> Formula:
    if name in ("date", "day"):
        return Formula(ref, "Days with sales", "count", ((Term("distinct", "date", "sales"),),))
    holders = [s for s in catalogue.sources if name in s.dimensions and s.measures]
    if not holders:
        raise missing_dimension(name, plan, catalogue)
    measure = "sales" if any("sales" in s.measures for s in holders) else holders[0].measures[0]
    label = fmt.upper(fmt.plural(fmt.lower(fields.label(name, plan, catalogue))))
    return Formula(ref, label, "count", ((Term("distinct", name, measure),),))


def _aggregate(ref: str, fn: str, name: str, plan: Plan, catalogue: Catalogue) -> Formula:
    if fn == "sum" and name in METRICS and not METRICS[name].formula.count("/"):
        return replace(_named(name, plan, catalogue), ref=ref)
    kind = numeric_kind(name, plan, catalogue)
    column = fields.stored_name(name)
    if column == "stock":
        raise Declined("unsupported", "Stock is a level on one day: use the metric “stock”.")
    measure = column if column in catalogue.measures else "sales"
    label = f"{_AGGREGATES[fn]} {fmt.lower(fields.label(name, plan, catalogue))}"
    if column in MEASURES and fn != "sum":
        label += " per line"
    functions: dict[str, Function] = {"median": "median", "min": "min", "max": "max"}
    top = ((Term(functions.get(fn, "sum"), column, measure),),)
    if fn != "avg":
        return Formula(ref, label, kind, top)
    bottom = ((Term("lines", column, measure),),)
    return Formula(ref, label, "ratio" if kind == "count" else kind, top, bottom)


def _ratio(ref: str, plan: Plan, catalogue: Catalogue) -> Formula:
    top, bottom = (formula(part.strip(), plan, catalogue) for part in ref.split("/"))
    for part in (top, bottom):
        if not part.is_amount or part.is_level:
            reason = f"both sides of a ratio must be totals or counts, and {part.ref} is not"
            raise Declined("unsupported", f"“{ref}” can't be worked out: {reason}.")
    above, below, side = top.terms[0], bottom.terms[0], top.top
    if below.fn in COUNTS_MEMBERS and below.column in ("customer", "customer_id"):
        # Sales with no known customer would otherwise be shared out among the known ones.
        side = tuple(tuple(replace(term, known=below.column) for term in r) for r in side)
    is_part = above.column == below.column or top.kind == bottom.kind == "money"
    if is_part:
        label = f"{top.label} as a share of {fmt.lower(bottom.label)}"
        return Formula(ref, label, "rate", side, bottom.top)
    each = fields.label(below.column, plan, catalogue) if below.fn == "distinct" else bottom.label
    label = f"{top.label} per {'day with sales' if below.column == 'date' else _one(each)}"
    return Formula(ref, label, "money" if top.kind == "money" else "ratio", side, bottom.top)


def _one(label: str) -> str:
    return fmt.lower(label).removesuffix("s") if label != "Sales" else "unit of sales"
