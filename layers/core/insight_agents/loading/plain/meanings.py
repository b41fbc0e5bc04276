"""Gives each column of a plain table a role, from its header and its first values."""

import re
from collections.abc import Callable
from functools import cache

from insight_agents.loading import currencies, dates, numbers, personal
from insight_agents.loading.plain import clues, languages, vocabulary
from insight_agents.loading.tables import Table, plain

OTHERS = ("dimension", "number", "other_date", "ignore")
_DECORATION = re.compile(
    rf"\([^)]*\)|\[[^]]*\]|[ _](?:in[ _])?(?i:{'|'.join(currencies.CODES[:16])}|ht|ttc|"
    "netto|brutto)$"
)

_LINKS = re.compile(r"(?i)[ _](?:de la|de|del|della|di|do|da|du)[ _]")
_VAGUE = ("day", "week", "month", "period", "time", "title", "description", "rate", "products")
"""These come after any other language's word."""


@cache
def _known() -> dict[str, list[tuple[int, str]]]:
    known: dict[str, list[tuple[int, str]]] = {}
    for role, headers in vocabulary.HEADERS.items():
        names = [*headers.split(", "), *languages.HEADERS.get(role, "").split(", ")]
        for rank, header in enumerate(filter(None, names)):
            is_vague = header in _VAGUE
            for name in {plain(header), plain(_LINKS.sub(" ", header))}:
                known.setdefault(name, []).append((rank + 1000 * is_vague, role))
    return known


def candidates(header: str) -> list[tuple[int, str]]:
    """The roles that a header may have, each with how far down that role's list it is."""
    whole, bare = plain(header[:200]), plain(_DECORATION.sub("", header[:200].strip()))
    unlinked = plain(_LINKS.sub(" ", header[:200]))
    return _known().get(whole) or _known().get(bare) or _known().get(unlinked, [])


def assign(table: Table, corrections: dict[str, str]) -> list[str]:
    """A role for each column, in order."""
    given = {plain(header) or header: role for header, role in corrections.items()}
    roles = [given.get(plain(header) or header, "") for header in table.headers]
    chosen = {at for at, role in enumerate(roles) if role}
    for at in chosen:
        is_stored = roles[at] in ("dimension", "number")
        if is_stored and personal.is_personal(table.headers[at], table.values(at)):
            roles[at] = "ignore"
    offers = sorted(
        (role == "time", rank, at, role)
        for at, header in enumerate(table.headers)
        for rank, role in candidates(header)
    )
    for *_, at, role in offers:
        if roles[at] or role in roles:
            continue
        values = table.values(at)
        may_fill = not values and table.is_longer and role not in ("date", "sales", "unit_price")
        if may_fill or _suits(role, table.headers[at], values):
            is_count = role == "sales" and _is_quantity(table, at, offers)
            roles[at] = "units" if is_count else role
    clues.add(table, roles, chosen)
    _in_context(table, roles, chosen)
    for at, header in enumerate(table.headers):
        roles[at] = roles[at] or _other(header, table.values(at))
    if "date" not in roles:
        for at, header in enumerate(table.headers):
            is_free = roles[at] == "other_date" and at not in chosen and "date" not in roles
            if is_free and not re.search(vocabulary.NOT_THE_SALE_DATE, plain(header)):
                roles[at] = "date"
    return roles


def _share(values: list[str], test: Callable[[str], object]) -> float:
    some = [value for value in values[:200] if not numbers.is_blank(value)]
    return sum(bool(test(value)) for value in some) / len(some) if some else 0


def _is_day(cell: str) -> bool:
    day = dates.day_part(cell)
    return bool(dates.read_day(day, "dmy") or dates.read_day(day, "mdy")) or dates.is_epoch(cell)


def _is_quantity(table: Table, at: int, offers: list[tuple[bool, int, int, str]]) -> bool:
    """Beside a price and no quantity, whole numbers under Amount or Sales may be one."""
    places = {role: place for *_, place, role in reversed(offers)}
    if "units" in places or "unit_price" not in places:
        return False
    lines = [(row[at], numbers.value(row[places["unit_price"]], ".")) for row in table.sample[:200]]
    is_whole = all(re.fullmatch(r"-?\d{0,4}", cell) for cell, _ in lines)
    small = sum(
        abs(int(cell.strip("-") or 0)) < (price or 0) / 2 for cell, price in lines if is_whole
    )
    return small > len(lines) / 2


def _suits(role: str, header: str, values: list[str]) -> bool:
    if plain(header) == "returns":  # money, unless they are a count
        return any(re.search(r"[-(.,]", value) for value in values if numbers.marks(value))
    if role in vocabulary.NUMBERS:
        # A quantity that is in words, or empty, must be refused and not quietly taken as one.
        return role == "units" or _share(values, numbers.marks) >= 0.5
    if role == "date":
        return _share(values, _is_day) >= 0.5
    if role == "time":
        return _share(values, lambda cell: re.match(r"\d\d?:\d\d", cell)) >= 0.5
    if role == "currency":
        return _share(values, lambda cell: len(cell) == 3 or currencies.meant_by(cell)) >= 0.5
    return clues.is_product(header, values) if role == "product" else bool(values)


def _in_context(table: Table, roles: list[str], chosen: set[int]) -> None:
    """What a word such as Cost, Sales or Quantity means depends on its neighbours."""

    def change(old: str, new: str) -> None:
        if old in roles and new not in roles and roles.index(old) not in chosen:
            roles[roles.index(old)] = new

    def has(*wanted: str) -> bool:
        return any(role in roles for role in wanted)

    is_sold = has("order", "customer", "customer_id", "unit_price")
    if has("clicks", "impressions", "campaign") and not is_sold:
        change("cogs", "ad_spend")
        if not has("ad_sales") and not has("sessions") and has("ad_spend"):
            change("sales", "ad_sales")
        if has("ad_spend") and not has("sales"):
            change("units", "number")
    if has("unit_price") and has("units") and _is_line_price(table, roles):
        change("unit_price", "sales")
    if not has("date", "sales", "order", "sessions", "ad_spend"):
        change("cogs", "unit_cost")
        is_stock = re.search("stock|inventory", table.name.lower()) or not has("unit_price")
        if is_stock and has("units") and "sold" not in plain(table.headers[roles.index("units")]):
            change("units", "stock")
    if not has("sales", "units") and has("stock", "unit_cost") and not has("order"):
        change("unit_price", "ignore")
    if not has("product", "sku", "asin") and not has("customer", "order"):
        names = [at for at, header in enumerate(table.headers) if plain(header) == "name"]
        for at in names[:1]:
            roles[at] = roles[at] or "product"


def _is_line_price(table: Table, roles: list[str]) -> bool:
    """Amazon's item price is the whole line's, as is any price that grows with the quantity."""
    price, units = roles.index("unit_price"), roles.index("units")
    if plain(table.headers[price]) == "itemprice" and "asin" in roles:
        return True
    item = next((roles.index(role) for role in ("sku", "product") if role in roles), None)
    if item is None or "sales" in roles:
        return False
    mark, seen = numbers.decimal_mark(table.values(price)) or ".", dict[str, tuple[float, float]]()
    grown = level = 0
    for row in table.sample[:500]:
        amount, count = (abs(numbers.value(row[at], mark) or 0) for at in (price, units))
        if amount and count:
            amount_before, count_before = seen.setdefault(row[item], (amount, count))
            if count != count_before:
                grown += abs(amount / count - amount_before / count_before) < 0.011
                level += amount == amount_before
    return grown >= 3 and grown > 4 * level


def _other(header: str, values: list[str]) -> str:
    name = plain(header)
    if not values and re.search(vocabulary.CANCELLED_ON, name):
        return "dimension"
    if not (values and header) or personal.is_free_text(header):
        return "ignore"
    if personal.is_personal(header, values):
        return "ignore"
    if re.search(vocabulary.ROW_NUMBER, name) or re.search(vocabulary.FROM_THE_DATE, name):
        return "ignore"
    if _share(values, dates.is_date) >= 0.9:
        return "other_date"
    words = re.sub("(?<=[a-z])(?=[A-Z])|[_#.]", " ", header).lower().split()
    is_code = re.search(vocabulary.CODE, name) and not re.search("paid$|valid$", words[-1])
    if not is_code and "#" not in header and _share(values, numbers.marks) >= 0.9:
        is_long = _share(values, lambda cell: re.fullmatch(r"\+?\d{10,}|0\d+", cell)) >= 0.5
        return "ignore" if is_long else "number"
    return "dimension"
