"""Amazon's settlements. One order line takes several rows, each with one of its amounts."""

from insight_agents.loading import dates
from insight_agents.loading.cells import Cells
from insight_agents.loading.format import Format, Shape
from insight_agents.loading.formats import amazon
from insight_agents.loading.terms import first, matches, only
from insight_agents.shops.sql import text

_HEADERS = {
    "settlement": "settlement-id",
    "start": "settlement-start-date",
    "end": "settlement-end-date",
    "currency": "currency",
    "type": "transaction-type",
    "order": "order-id",
    "marketplace": "marketplace-name",
    "date": "posted-date-time|posted-date",
    "item": "order-item-code",
    "sku": "sku",
    "units": "quantity-purchased",
    "amount_type": "amount-type",
    "description": "amount-description|price-type",
    "amount": "amount",
    "price": "price-amount",
    "item_fee": "item-related-fee-amount",
    "shipment_fee": "shipment-fee-amount",
    "order_fee": "order-fee-amount",
    "misc_fee": "misc-fee-amount",
    "other_fee": "other-fee-amount",
    "fee_type": "item-related-fee-type",
    "reason": "other-fee-reason-description",
    "promotion_type": "promotion-type",
    "promotion": "promotion-amount",
    "other": "other-amount",
}


def _shape(c: Cells) -> Shape:
    currency = c.commonest("currency")
    market = amazon.marketplace(c, currency)
    c.usual_order = lambda days: "mdy" if currency == "USD" else "dmy"
    kind, description = c.word("type"), c.word("description")
    is_order = f"({kind} = 'order' AND NOT {amazon.is_elsewhere(c)})"
    is_refund = f"{kind} = 'refund'"
    words = [c.word(role) for role in ("type", "amount_type", "description", "fee_type", "reason")]
    about = f"concat_ws(' ', {', '.join(words)})"
    is_ad = matches(about, amazon.ADVERTISING)
    is_fee = f"{matches(about, amazon.FEE)} AND NOT {matches(about, amazon.NOT_A_FEE)}"
    units = c.count("units")
    if "amount" in c:
        amount, group = c.amount("amount"), c.word("amount_type")
        is_price = f"{group} = 'itemprice' AND {description} = 'principal'"
        price, spent = only(is_price, amount), amount
        discount = only(f"{group} = 'promotion' AND {description} = 'principal'", amount)
        fees = f"if({is_fee} AND {group} NOT IN ('itemprice', 'promotion'), {amount}, 0)"
    else:
        is_price = f"{description} = 'principal'"
        price, other = only(is_price, c.amount("price")), c.amount("other")
        discount = only(f"{c.word('promotion_type')} = 'principal'", c.amount("promotion"))
        charged = c.amount("item_fee", "shipment_fee", "order_fee", "misc_fee", "other_fee")
        is_exempt = matches(about, amazon.NOT_A_FEE)
        spent = f"{charged} + {other}"
        fees = f"if({is_exempt}, 0, {charged}) + if({is_fee}, {other}, 0)"
        # The quantity is on a row of its own, and goes to the line's first price.
        line = ", ".join(filter(None, map(c.text, ("type", "order", "item", "sku", "date"))))
        is_first = f"row_number() OVER (PARTITION BY {line}, {is_price}) = 1"
        units = units and f"if({is_first}, sum({units}) OVER (PARTITION BY {line}), 0)::BIGINT"
    is_sale = f"{is_order} AND {is_price}"
    columns = amazon.when(c, market) | {
        "order": only(f"{is_order} OR {is_refund}", c.text("order")),
        "sku": c.identifier("sku"),
        "channel": amazon.channel(c, market),
        # Only a settlement's first row has its currency.
        "currency": first(
            f"max({c.text('currency') or 'NULL'}) OVER (PARTITION BY {c.text('settlement')})",
            text(market.currency if market else None),
        ),
        "sales": only(is_order, price),
        "units": only(is_sale, units),
        "order_items": only(is_sale, "1::BIGINT"),
        "discounts": only(is_order, f"-{discount}"),
        "refunds": only(is_refund, f"-{price}"),
        "fees": only(f"NOT {is_ad}", f"nullif(-({fees}), 0)"),
        "ad_spend": only(is_ad, f"-({spent})"),
        "_key": c.text("settlement"),
    }
    amounts = first(
        *(columns[name] for name in ("sales", "discounts", "refunds", "fees", "ad_spend"))
    )
    shape = Shape(
        columns, {"tax, shipping, a quantity or a movement of money": f"{amounts} IS NULL"}
    )
    ends = [c.values(role) for role in ("start", "end")]
    if all(len(values) == 1 for values in ends):
        start, end = (dates.local_day(values[0], c.date_order, c.zone) for values in ends)
        shape.period = (start, end) if start and end and start <= end else None
    return shape


FORMATS = tuple(
    Format("amazon_settlements", "Amazon settlement", "amazon", 50, "keys", _HEADERS, needs, _shape)
    for needs in (
        "settlement type date amount_type description amount",
        "settlement type date description price",
    )
)
