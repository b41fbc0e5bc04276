"""Amazon's Business Reports, by date and by product, from Seller Central or the SP-API."""

import re
from datetime import date
from itertools import pairwise

from insight_agents.loading import currencies, dates
from insight_agents.loading.cells import Cells
from insight_agents.loading.format import Format, Shape
from insight_agents.loading.options import DateOrder
from insight_agents.loading.tables import plain
from insight_agents.loading.terms import only, product
from insight_agents.shops.sql import text


def _api(group: str, name: str) -> str:
    return f"{group}ByDate.{name}|{group}ByAsin.{name}"


# The B2B columns are a part of these, so they have no role.
_HEADERS = {
    "date": "Date|Datum|日付|Fecha|Data|日期",
    "parent": "(Parent) ASIN|parentAsin|(Übergeordnete) ASIN|（親）ASIN|（父）ASIN|ASIN (parent)",
    "asin": "(Child) ASIN|childAsin|(Untergeordnete) ASIN|（子）ASIN|ASIN (enfant)|ASIN (child)",
    "product": "Title|Product Name|Titel|タイトル|商品名|标题|Titre|Título|Titolo",
    "sku": "SKU",
    "sales": "Ordered Product Sales|Umsatz bestellter Produkte|Umsatz – bestellte Produkte|"
    "注文商品の売上額|注文商品売上|已订购商品销售额|Ventas de productos encargados|"
    + _api("sales", "orderedProductSales.amount"),
    "currency": _api("sales", "orderedProductSales.currencyCode"),
    "units": "Units Ordered|Bestellte Einheiten|注文された商品点数|已订购商品数量|"
    "Unidades encargadas|" + _api("sales", "unitsOrdered"),
    "order_items": "Total Order Items|Zahl der Bestellposten|注文品目総数|订单商品总数|"
    + _api("sales", "totalOrderItems"),
    "refunded_units": "Units Refunded|Erstattete Einheiten|返金された商品点数|"
    + _api("sales", "unitsRefunded"),
    "sessions": "Sessions - Total|Sessions|Sitzungen – Summe|Sitzungen – Gesamt|Sitzungen|"
    "セッション数 - 合計|セッション - 合計|セッション|会话数 - 总计|Sesiones - Total|"
    + _api("traffic", "sessions"),
    "page_views": "Page Views - Total|Page Views|Seitenaufrufe – Summe|Seitenaufrufe|"
    "ページビュー - 合計|ページビュー|页面浏览量 - 总计|" + _api("traffic", "pageViews"),
    "buy_box": "Featured Offer (Buy Box) Percentage|Buy Box Percentage|Featured Offer Percentage|"
    "おすすめ出品（おすすめ商品）の獲得率|カートボックス獲得率|"
    + _api("traffic", "buyBoxPercentage"),
    "start": "reportSpecification.dataStartTime",
    "end": "reportSpecification.dataEndTime",
    "marketplace": "reportSpecification.marketplaceIds",
    "granularity": "reportSpecification.reportOptions.dateGranularity",
}
_ORDERED = "(?:bestel|command|encarg|pedid|ordin|zamow|solicit)"
_WORDED = {
    "sales": f"^(?:umsatz|vent[ea]|vendit|venda|verko|omzet|sprzeda|chiffre)(?=.*prod).*{_ORDERED}",
    "units": f"^(?:unit|unidad).*{_ORDERED}|^{_ORDERED}.*(?:einheiten|eenheden|jednostki)$",
    "refunded_units": "^(?:unit|unidad).*r[ei]e?mbo",
    "order_items": f"total.*(?:artic|iten).*{_ORDERED}",
    "sessions": "^(?:sessions|sessioni|sesiones|sessoes|sessies|sesje)(?:total|totale|totaal)?$",
    "page_views": "^(?:pagesvues|vuesdepages?|seitenaufrufe|vis[a-z]+pagin[ae]s?|paginaweergaven)"
    "(?:total|totale|totaal|gesamt)?$",
    "parent": "^asin(?:principale?|padre|pai|genitore)$",
    "asin": "^asin(?:secundario|secondario|hijo|figlio|filho)$",
}
"""Translations vary with the year and the marketplace, so they are also found by their stems."""
_PATTERNS = {role: re.compile(pattern) for role, pattern in _WORDED.items()}
_A_PART = re.compile("b2b|business|percent|moyen|medi[oa]|durchschn|gemiddeld|sredni")
_MONTH_FIRST = ("USD",)
_EITHER_FIRST = (None, "CAD")


def _translated(rows: list[list[str]]) -> dict[str, int]:
    names = [(at, plain(header[:200])) for at, header in enumerate(rows[0])]
    return {
        role: at
        for role, pattern in _PATTERNS.items()
        for at, name in reversed(names)
        if pattern.search(name) and not _A_PART.search(name)
    }


def _date_order(days: list[str], currency: str | None) -> DateOrder | None:
    """Rows are evenly spaced, which mostly leaves one reading. Else the marketplace tells."""
    orders: list[DateOrder] = ["dmy", "mdy"]
    even = [order for order in orders if _is_even({dates.read_day(day, order) for day in days})]
    if len(even) == 1:
        return even[0]
    return None if currency in _EITHER_FIRST else "mdy" if currency in _MONTH_FIRST else "dmy"


def _is_even(days: set[date | None]) -> bool:
    known = sorted(filter(None, days))
    steps = {(later - earlier).days for earlier, later in pairwise(known)}
    return steps in ({1}, {7}) or (steps <= {28, 29, 30, 31} and {d.day for d in known} == {1})


def _figures(c: Cells) -> Shape:
    currency = c.commonest("currency") or c.currency_shown("sales") or c.context.currency
    c.usual_order = lambda days: _date_order(days, currency)
    named = (m for m in currencies.MARKETPLACES.values() if m.id == c.commonest("marketplace"))
    market = next(named, None) or currencies.marketplace_for(currency)
    views = c.count("page_views")
    share = f"{c.number('buy_box')} * 0.01" if "start" in c else c.rate("buy_box")
    columns = c.when() | {
        "channel": text(market.name if market else "Amazon"),
        "currency": c.currency("sales"),
        "sales": c.number("sales"),
        **{name: c.count(name) for name in ("units", "order_items", "refunded_units", "sessions")},
        "page_views": views,
        "buy_box_views": product(share, views) if views and "buy_box" in c else None,
    }
    shape = Shape(columns, grain="spaced")
    if market and market.id:
        shape.scope["channel"] = market.name.lower()
    first, last = (dates.read_day((c.commonest(end) or "")[:10], "ymd") for end in ("start", "end"))
    if first and last:
        shape.period = (first, last)
    if c.commonest("granularity") in ("WEEK", "MONTH") and "date" in c:
        shape.grain = "week" if c.commonest("granularity") == "WEEK" else "month"
    return shape


def _by_date(c: Cells) -> Shape:
    shape = _figures(c)
    if "sku" not in c:
        row = filter(None, map(shape.columns.get, ("date", "sales", "units", "sessions")))
        is_repeat = f"row_number() OVER (PARTITION BY {', '.join(row)}) > 1"
        shape.left_out["a repeat of another row"] = is_repeat
    return shape


def _by_product(c: Cells) -> Shape:
    shape = _figures(c)
    asin = c.text("asin") or c.text("parent")
    shape.columns |= {"product": c.text("product"), "sku": c.identifier("sku"), "asin": asin}
    if "sku" in c:
        # An ASIN's traffic is repeated on each of its SKUs. It goes to the one that sold most.
        listing = [asin, c.text("parent"), shape.columns.get("date")]
        is_first = (
            f"row_number() OVER (PARTITION BY {', '.join(filter(None, listing))} "
            f"ORDER BY {shape.columns['sales']} DESC, {c.text('sku')}) = 1"
        )
        for name in ("sessions", "page_views", "buy_box_views"):
            shape.columns[name] = only(is_first, shape.columns[name])
    return shape


FORMATS = (
    *(
        Format(
            name="amazon_products",
            label="Amazon Business Report by product",
            platform="amazon",
            rank=25,
            replacing="dates",
            headers=_HEADERS,
            needs=needs,
            shape=_by_product,
            locate=_translated,
        )
        for needs in ("asin sales", "parent sales")
    ),
    Format(
        name="amazon_business",
        label="Amazon Business Report",
        platform="amazon",
        rank=20,
        replacing="dates",
        headers=_HEADERS,
        needs="date sales",
        shape=_by_date,
        locate=_translated,
    ),
)
