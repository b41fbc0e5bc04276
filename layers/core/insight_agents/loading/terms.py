"""Small pieces of SQL from which formats are declared."""

from insight_agents.shops.sql import MONEY, text


def product(left: str | None, right: str | None) -> str:
    return f"(({left})::DECIMAL(38, 6) * ({right}))::{MONEY}"


def only(test: str, value: str | None) -> str | None:
    return value and f"CASE WHEN {test} THEN {value} END"


def first(*values: str | None) -> str | None:
    """The first of these that a row has."""
    known = [value for value in values if value]
    return f"coalesce({', '.join(known)})" if known else None


def matches(value: str, pattern: str) -> str:
    return f"regexp_matches({value}, {text(pattern)})"


def sale_or_refund(amount: str, units: str | None) -> dict[str, str | None]:
    """The measures of a line on which a negative amount or quantity is money paid back."""
    is_refund = f"({amount} < 0 OR coalesce({units or 1} < 0, false))"
    return {
        "sales": only(f"NOT {is_refund}", amount),
        "units": only(f"NOT {is_refund}", units),
        "refunds": only(is_refund, f"abs({amount})"),
        "refunded_units": only(is_refund, units and f"abs({units})"),
    }


def line_key(*values: str | None) -> str:
    """The same for a row that is repeated in another file."""
    return f"md5(concat_ws('|', {', '.join(filter(None, values))}))"
