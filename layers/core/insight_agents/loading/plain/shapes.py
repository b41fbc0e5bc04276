"""Plain tables of order lines, and plain sheets of ads, traffic, stock and costs."""

import re
from collections import defaultdict
from statistics import median

from insight_agents.domain.catalogue import MEASURES, Column
from insight_agents.domain.metrics import METRICS
from insight_agents.loading import dates, numbers, personal
from insight_agents.loading.cells import Cells
from insight_agents.loading.format import Format, Shape
from insight_agents.loading.options import ROLES, Unclear
from insight_agents.loading.plain import clues, ledgers, vocabulary
from insight_agents.loading.tables import plain
from insight_agents.loading.terms import first, matches, only, product, sale_or_refund
from insight_agents.shops.manifest import SHEETS

OWN = "own"
"""The platform of a shop's own tables of orders."""
_GROUPS = ("category", "sub_category", "brand", "channel", "campaign", "status", "line_type")
_PLACES = ("country", "state", "city", "region")
_COUNTS = ("clicks", "impressions", "sessions", "page_views")
_RESERVED = {*ROLES, *MEASURES, *METRICS, "end_date", "hour", "weekday", "day_type", "line"}
_RESERVED |= {"product_key", "customer_key", "day_of_month", "month_of_year", "quarter_of_year"}


def _common(c: Cells) -> Shape:
    """The date, the dimensions, and the columns that are the file's own."""
    shape = Shape(
        c.when() | {name: c.text(name) for name in ("product", "asin", *_GROUPS, *_PLACES)}
    )
    shape.columns["sku"] = c.identifier("sku")
    shape.columns |= {name: c.count(name) for name in _COUNTS}
    shape.columns |= {name: c.number(name) for name in ("ad_spend", "ad_sales")}
    for role in c.at:
        kind, _, at = role.partition(":")
        if at:
            _add_own(c, shape, role, kind)
    return shape


def _add_own(c: Cells, shape: Shape, role: str, kind: str) -> None:
    header = c.header(role)
    words = re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", header).lower())
    name = "_".join(words)[:60] or "column"
    name = f"column_{name}" if name[0].isdigit() else name
    while name in _RESERVED or name in shape.columns:
        name += "_column"
    c.used[name] = c.at[role]
    label, bare = header.replace("_", " "), plain(header)
    column = Column(name=name, label=label[:1].upper() + label[1:], unit="number")
    if kind == "dimension":
        shape.columns[name] = personal.scrubbed(c.text(role))
        return
    if kind == "other_date":
        shape.columns[name], column.unit = f"({c.stamp(role, with_time=False)})::DATE", "date"
    elif re.search(vocabulary.RATE, bare) and _is_fraction(c, role):
        shape.columns[name] = c.rate(role, checked=False)
        column.unit, column.aggregate = "rate", "avg"
    else:
        shape.columns[name] = c.number(role, checked=False)
        is_money = re.search(vocabulary.MONEY, bare) and not re.search("days|time|qty|count$", bare)
        column.unit = "money" if is_money or c.currency_shown(role) else "number"
        is_averaged = re.search(vocabulary.AVERAGED, bare) and not bare.startswith("total")
        column.aggregate = "avg" if is_averaged else "sum"
    shape.own.append(column)


def _numbers(c: Cells, *roles: str) -> list[list[float]]:
    """The first rows that have a number in all of these."""
    if not all(role in c for role in roles):
        return []
    places = [(c.at[role], c.mark(role)) for role in roles]
    rows = ([numbers.value(row[at], mark) for at, mark in places] for row in c.table.sample[:500])
    return [[n for n in row if n is not None] for row in rows if None not in row]


def _is_percent(c: Cells, role: str) -> bool:
    return bool(re.search("percent|pct", plain(c.header(role)))) or "%" in "".join(c.values(role))


def _is_fraction(c: Cells, role: str) -> bool:
    figures = (numbers.value(cell, c.mark(role)) or 0 for cell in set(c.values(role)))
    return _is_percent(c, role) or all(abs(figure) <= 1 for figure in figures)


def _is_the_orders(c: Cells, role: str) -> bool:
    """Whether a column holds the whole order's amount, on its first line or on every one."""
    item = next((c.at[name] for name in ("product", "sku") if name in c), None)
    if role not in c or "order" not in c or item is None:
        return False
    later = c.table.later_lines(c.at["order"], c.at.get("date"))
    if later and not any(row[c.at[role]] for row in later):
        return True
    orders = defaultdict(list)
    for row in c.table.sample:
        if re.search("[1-9]", row[c.at[role]]):
            orders[row[c.at["order"]]].append(row)
    mixed = [rows for rows in orders.values() if len({row[item] for row in rows}) > 1]
    is_named = re.search("order|invoice|grand", plain(c.header(role)))
    same = [rows for rows in mixed if len({row[c.at[role]] for row in rows}) == 1]
    varied = len({rows[0][c.at[role]] for rows in same})
    return len(same) == len(mixed) and varied >= (1 if is_named else 3)


def _amount(c: Cells, units: str | None) -> str:
    is_chosen = "sales" in c.reading.columns.values()
    has_total = "sales" in c and (is_chosen or not _is_the_orders(c, "sales"))
    price = c.number("unit_price", checked=not has_total)
    worked_out = product(price, units) if price and units else price
    if amount := first(c.number("sales") if has_total else None, worked_out):
        return amount
    raise Unclear(
        f"{c.table.name}: {c.header('sales')} is given once for all the lines of an order, so it "
        "looks like the order's total. Say which column is the line's total or its price.",
        "columns",
        c.table.headers,
    )


def _is_discount_rate(c: Cells) -> bool:
    """A bare Discount is a rate if it is never above 1, or if the totals show a percentage."""
    lines = [row for row in _numbers(c, "sales", "unit_price", "units", "discount") if row[3]]
    rated = sum(abs(price * n * (1 - off / 100) - total) < 0.02 for total, price, n, off in lines)
    if rated > len(lines) * 0.8 or _is_percent(c, "discount"):
        return True
    if not _is_fraction(c, "discount") or not (c.table.is_longer and c.dated):
        return _is_fraction(c, "discount")
    dated = f"FILTER (({c.dated.value}) IS NOT NULL)"
    return not c.overall(f"bool_or(abs({c.number('discount')}) > 1) {dated}")[0]


def _is_one_unit_a_row(c: Cells) -> bool:
    """Without a quantity a row is one unit, unless a column or the totals suggest otherwise."""
    for role in c.at:
        is_number = role.startswith("number") or plain(c.header(role)) == "number"
        is_open = is_number and ":" in role and c.header(role) not in c.reading.columns
        if is_open and clues.may_be_quantity(c.header(role), c.values(role)):
            doubt = f"{c.header(role)} may be the quantity"
            if "sales" in c:
                c.notes.append(f"{doubt}. Units are not counted until it has the role units.")
                return False
            raise Unclear(
                f"{c.table.name}: {doubt}, and the price would be multiplied by it. Give it the "
                "role units if it is, or number if it is not.",
                "columns",
                c.table.headers,
            )
    return not any(total >= 2 * price > 0 for total, price in _numbers(c, "sales", "unit_price"))


def _cancelled(c: Cells) -> list[str]:
    tests = [matches(c.word("status"), vocabulary.CANCELLED)] if "status" in c else []
    is_told = any(re.search(vocabulary.CALLED_OFF, v.lower()) for v in set(c.values("status")))
    for role in (role for role in c.at if ":" in role):
        header = plain(c.header(role))
        if re.search(vocabulary.CANCELLED_ON, header):
            tests.append(matches(c.word(role), vocabulary.YES))
        elif re.search(vocabulary.STATUS, header) and not is_told:
            tests.append(matches(c.word(role), vocabulary.CALLED_OFF))
    return tests


def _add_discount(c: Cells, shape: Shape) -> None:
    """A rate has been applied already, and so has an amount that the line's total is net of."""
    is_chosen = "discount" in c.reading.columns.values()
    if "discount" in c and (is_chosen or "discounts" in c or _is_discount_rate(c)):
        shape.columns["discount"] = c.rate("discount")
        shape.own.append(Column(name="discount", label="Discount", unit="rate", aggregate="avg"))
    elif "discount" in c:
        c.at["discounts"] = c.at.pop("discount")
    if "discounts" not in c:
        return
    amount = f"abs({c.number('discounts')})"
    if _is_the_orders(c, "discounts") and "order" in plain(c.header("discounts")):
        place = f"row_number() OVER (PARTITION BY {c.text('order')} ORDER BY {amount} DESC)"
        amount = f"if({place} = 1, {amount}, 0)"
    lines = [row for row in _numbers(c, "sales", "unit_price", "units", "discounts") if row[3]]
    net = sum(abs(price * units - abs(off) - total) < 0.02 for total, price, units, off in lines)
    if net > len(lines) / 2 or ("sales" in c and plain(c.header("sales")).startswith("net")):
        shape.columns["discount_given"] = amount
        shape.own.append(Column(name="discount_given", label=c.header("discounts"), unit="money"))
        c.notes.append(f"{c.header('discounts')} is already taken off the line's total.")
    else:
        shape.columns["discounts"] = only(f"{shape.columns['sales']} IS NOT NULL", amount)


def _cost_is_per_unit(c: Cells) -> bool:
    """A bare Cost is of one unit if it keeps step with the price, whatever the quantity."""
    if "cogs" in c.reading.columns.values() or re.search("total|line", plain(c.header("cogs"))):
        return False
    lines = _numbers(c, "cogs", "units", "unit_price") or [
        [cost, units, total / units]
        for cost, units, total in _numbers(c, "cogs", "units", "sales")
        if units
    ]
    shares = sorted(
        (units, cost / price) for cost, units, price in lines if price > 0 and units > 0
    )
    if not shares or shares[-1][0] == 1:
        return False
    (few, _), (many, _) = shares[0], shares[-1]
    if few == many:
        return median(share for _, share in shares) < 1
    low = median(share for units, share in shares if units == few)
    high = [(share, units / few) for units, share in shares if units > few]
    return sum(share < low * times**0.5 for share, times in high) > len(high) / 2


def _orders(c: Cells) -> Shape:
    shape = _common(c)
    is_totals = "sessions" in c or "orders_column" in shape.columns
    units = c.count("units")
    amount = _amount(c, units)
    lines = ledgers.read(c, amount)
    if lines.is_refund:
        amount = f"if({lines.is_refund}, -abs({amount}), {amount})"
    if not (units or is_totals) and _is_one_unit_a_row(c):
        units = "1::BIGINT"
    measures = sale_or_refund(amount, units)
    if lines.is_fee:
        measures = {name: only(f"NOT {lines.is_fee}", sql) for name, sql in measures.items()}
    is_sale = f"{measures['sales']} IS NOT NULL"
    if "cogs" in c and "unit_cost" not in c and _cost_is_per_unit(c):
        c.at["unit_cost"] = c.at.pop("cogs")
    cogs = c.number("cogs") or ("unit_cost" in c and product(c.number("unit_cost"), units or "1"))
    fees = c.number("fees")
    if fees and sum(fee for (fee,) in _numbers(c, "fees")) < 0:
        fees = f"-{fees}"
    if lines.is_fee:
        is_negative = c.overall(f"sum({amount}) FILTER ({lines.is_fee}) < 0")[0]
        charged = f"{'-' if is_negative else ''}({amount})"
        fees = f"if({lines.is_fee}, coalesce(nullif({charged}, 0), {fees or 0}), {fees or 0})"
    name, number = c.person("customer"), c.person("customer_id")
    shape.columns |= measures | {
        "order": c.identifier("order"),
        "customer": first(name, number),
        "customer_key": name and number and first(number, name),
        "customer_id": number if name else None,
        "order_items": None if is_totals else only(is_sale, "1::BIGINT"),
        "own_profit": c.number("profit"),
        "cogs": only(is_sale, cogs or None),
        "fees": fees,
        "unit_price": only(is_sale, c.number("unit_price", checked=False)),
        "currency": c.currency("sales", "unit_price"),
    }
    if number and not name:
        c.used["customer"] = c.at["customer_id"]
    if "unit_price" in c:
        header = [c.header("unit_price")]
        price = Column(name="unit_price", label="Unit price", unit="money", aggregate="avg")
        shape.own.append(price.model_copy(update={"synonyms": header}))
    _add_discount(c, shape)
    shape.unseen = ["refunds", "refunded_units", "discounts"]
    if "refunds" in c:
        shape.refund = {"refunds": only(is_sale, f"nullif(abs({c.number('refunds')}), 0)") or ""}
        shape.unseen.remove("refunds")
    if lines.is_other:
        shape.left_out["a payout or other row that is not a sale"] = lines.is_other
    if cancelled := _cancelled(c):
        shape.left_out["cancelled or failed"] = " OR ".join(cancelled)
    shape.left_out["no amount"] = f"{amount} IS NULL"
    if "units" in c:
        shape.left_out["a stock correction, with no price"] = f"{amount} = 0 AND {units} < 0"
        shape.left_out["no quantity and no amount"] = f"{amount} = 0 AND {units} = 0"
    if lines.is_fee:
        for name in ("order", "product", "sku", "customer", "customer_key"):
            shape.columns[name] = only(f"NOT {lines.is_fee}", shape.columns[name])
    shape.replacing = "lines" if shape.columns["order"] else "dates"
    if not shape.columns["order"] and _names_periods(c):
        shape.grain = "spaced"
    return shape


def _names_periods(c: Cells) -> bool:
    days = {dates.day_part(cell) for cell in c.values("date")}
    if "date" in c and re.search("week|month|period", plain(c.header("date"))):
        return True
    read = {dates.read_day(day, c.date_order) for day in days} - {None}
    return len(read) > 2 and all(day and day.day == 1 for day in read)


def _sheet(c: Cells) -> Shape:
    shape = _common(c)
    if "ad_spend" in c:
        shape.columns["currency"] = c.currency("ad_spend")
    shape.grain = "spaced"
    return shape


def _stock(c: Cells) -> Shape:
    shape = _common(c)
    shape.columns = {k: v for k, v in shape.columns.items() if k not in MEASURES}
    shape.columns["stock"] = c.count("stock")
    shape.left_out["no stock figure"] = f"{shape.columns['stock']} IS NULL"
    shape.grain = "snapshot"
    return shape


def _costs(c: Cells) -> Shape:
    names = ("product", "asin", "category", "sub_category", "brand")
    columns = {name: c.text(name) for name in names} | {"sku": c.identifier("sku")}
    cost = c.number("unit_cost")
    columns |= {"unit_cost": cost, "currency": c.currency("unit_cost")}
    left_out = {"no cost": f"{cost} IS NULL"}
    if started := c.stamp("date", with_time=False):
        columns["_from"] = f"({started})::DATE"
    left_out["no product"] = f"{first(*(columns[n] for n in ('sku', 'asin', 'product')))} IS NULL"
    return Shape(columns, left_out, grain="snapshot")


ORDERS = Format("orders", "Order lines", OWN, 45, "lines", {}, "", _orders, naming="plain")
ADS = Format("ads", "Ad spend sheet", SHEETS, 35, "dates", {}, "", _sheet, naming="sheet")
TRAFFIC = Format("traffic", "Traffic sheet", SHEETS, 35, "dates", {}, "", _sheet, naming="sheet")
STOCK = Format("stock", "Stock sheet", SHEETS, 35, "dates", {}, "", _stock, naming="sheet")
COSTS = Format("costs", "Unit costs", SHEETS, 35, "nothing", {}, "", _costs, naming="sheet")


def formats_for(roles: set[str]) -> list[Format]:
    """A product list may hold both stock and costs."""
    has_products = bool(roles & {"sku", "asin", "product"})
    if roles & {"sales", "unit_price"} and roles & {"date", "order", "sales", "units"}:
        return [ORDERS]
    found = (
        [ADS] if "ad_spend" in roles else [TRAFFIC] if roles & {"sessions", "page_views"} else []
    )
    found += [STOCK] if "stock" in roles and has_products else []
    return found + ([COSTS] if "unit_cost" in roles and has_products else [])
