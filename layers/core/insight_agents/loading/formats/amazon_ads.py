"""Amazon's Sponsored Products reports. Each cuts the same spend in its own way."""

import re

from insight_agents.loading import currencies
from insight_agents.loading.cells import Cells
from insight_agents.loading.format import Format, Shape
from insight_agents.loading.formats import amazon

_HEADERS = {
    "date": "Date|Datum|日付|日期",
    "start": "Start Date|Startdatum|開始日|开始日期",
    "end": "End Date|Enddatum|終了日|结束日期",
    "currency": "Currency|Währung|通貨|货币",
    "campaign": "Campaign Name|Kampagnen-Name|キャンペーン名|广告活动名称",
    "ad_group": "Ad Group Name|Anzeigengruppenname|広告グループ名|广告组名称",
    "sku": "Advertised SKU|Beworbene SKU|広告対象SKU|广告SKU",
    "asin": "Advertised ASIN|Beworbene ASIN|広告対象ASIN|广告ASIN",
    "targeting": "Targeting|Ausrichtung|ターゲティング|投放",
    "search_term": "Customer Search Term|Suchbegriff eines Kunden|"
    "カスタマーの検索キーワード|客户搜索词",
    "placement": "Placement",
    "impressions": "Impressions|Impressionen|インプレッション|展示量",
    "clicks": "Clicks|Klicks|クリック|クリック数|点击量",
    "ad_spend": "Spend|Ausgaben|広告費|花费",
    "ad_sales": "7 Day Total Sales|14 Day Total Sales|30 Day Total Sales|7 Tage, Umsatz gesamt|"
    "広告がクリックされてから7日間の総売上高|7天总销售额|14天总销售额",
}


def _shape(c: Cells) -> Shape:
    currency = c.commonest("currency") or c.currency_shown("ad_spend")
    c.usual_order = lambda days: None if not currency else "mdy" if currency == "USD" else "dmy"
    market = amazon.marketplace(c, currency and currencies.meant_by(currency))
    names = ("campaign", "ad_group", "asin", "targeting", "search_term", "placement")
    shape = Shape(
        {
            **{name: c.text(name) for name in names},
            "sku": c.identifier("sku"),
            "channel": f"'{market.name if market else 'Amazon'}'",
            "currency": c.currency("ad_spend"),
            **{name: c.count(name) for name in ("impressions", "clicks")},
            **{name: c.amount(name) if name in c else None for name in ("ad_spend", "ad_sales")},
        }
    )
    if "date" in c:
        shape.columns |= c.when()
    elif "start" in c and "end" in c:
        # A summary gives each row the days on which it ran, within the one period of the report.
        start, end = c.stamp("start"), c.stamp("end")
        first, last = c.overall(f"min({start})::DATE, max({end})::DATE")
        shape.period = (first, last) if first and last and first <= last else None
        if c.values("start") == c.values("end"):
            shape.columns |= c.when("start")
    # Reports on Amazon's other kinds of ad have the same columns, and are other spend.
    kind = re.search("brand|display", c.table.name.lower())
    shape.scope["ads"] = kind[0] if kind else "product"
    return shape


FORMATS = tuple(
    Format(name, f"Sponsored Products {label}", "amazon", rank, "dates", _HEADERS, needs, _shape)
    for name, label, rank, needs in (
        ("amazon_ads", "advertised products", 10, "asin ad_spend"),
        # Only terms that were clicked are listed, so these come last.
        ("amazon_search_terms", "search terms", 30, "search_term ad_spend"),
        ("amazon_targeting", "targeting", 20, "targeting ad_spend ad_sales"),
        ("amazon_placements", "placements", 25, "placement ad_spend ad_sales"),
        ("amazon_campaigns", "campaigns", 15, "campaign ad_spend ad_sales"),
    )
)
