"""What Amazon's reports share: marketplaces, and the names of charges."""

from collections import Counter

from insight_agents.loading.cells import Cells
from insight_agents.loading.currencies import MARKETPLACES, PACIFIC, Marketplace, marketplace_for
from insight_agents.loading.options import DateOrder
from insight_agents.loading.terms import matches
from insight_agents.shops.sql import text

ADVERTISING = (
    "advertis|sponsored|werbekosten|広告|publicit|publicidad|pubblicit|reklam|adverte|广告"
)
FEE = (
    "fee|commission|subscription|storage|coupon|deal|removal|disposal|inbound|transportation|"
    "warehouseprep|shippinghb|shippingchargeback|"
    "gebühr|lager|手数料|料金|登録料|frais|tarifa|commissione|costo|kosten|opłat|avgift|"
    "ücret|taxa|服务费"
)
NOT_A_FEE = (
    "reimburs|reserve|transfer|payable|shipping ?(?:services|label)|postage|withh[eo]ld|tcs|tds|"
    "debt|übertrag|振込|配送サービス|trasferimento|overboeking|przelew"
)
"""Payouts, holds and taxes cost nothing. Labels are set against shipping, which is not in sales."""
REFUND = (
    "refund|erstattung|返金|remboursement|reembolso|rimborso|terugbetaling|zwrot(?: kosztów)?|"
    "återbetalning|(?:para )?i.?ade(?:si)?|退款"
)
MOVEMENT = "a payout, reimbursement or other movement of money"


def date_order(currency: str | None) -> DateOrder | None:
    return None if not currency else "mdy" if currency == "USD" else "dmy"


def is_elsewhere(c: Cells) -> str:
    """SQL for an order from another channel, which Amazon only shipped."""
    return matches(c.word("marketplace"), r"^non-amazon|^si .*marketplace|^sim\d")


def marketplace(c: Cells, currency: str | None = None) -> Marketplace | None:
    """The one that most rows name, or else the one that has this currency."""
    named = Counter(filter(None, (MARKETPLACES.get(v.lower()) for v in c.values("marketplace"))))
    return named.most_common(1)[0][0] if named else marketplace_for(currency)


def when(c: Cells, market: Marketplace | None) -> dict[str, str | None]:
    """Each marketplace counts its days in its own time zone."""
    own = marketplace_for(c.context.currency)
    usual = market.zone if market else c.context.usual_zone or (own.zone if own else PACIFIC)
    return c.when(
        zone=usual, zones=by_marketplace(c, "zone", usual) if "marketplace" in c else None
    )


def channel(c: Cells, market: Marketplace | None) -> str:
    return by_marketplace(c, "name", market.name if market else "Amazon")


def by_marketplace(c: Cells, fact: str, otherwise: str | None) -> str:
    """SQL for the `name`, `currency` or `zone` of each row's marketplace."""
    cases = (f"WHEN {text(key)} THEN {text(getattr(m, fact))}" for key, m in MARKETPLACES.items())
    return f"CASE {c.word('marketplace')} {' '.join(cases)} ELSE {text(otherwise)} END"
