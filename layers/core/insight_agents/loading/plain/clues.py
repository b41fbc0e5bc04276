"""Finds the quantity, the status and the product where no header is known to name them."""

import re
from itertools import permutations
from statistics import median

from insight_agents.loading import numbers
from insight_agents.loading.plain import vocabulary
from insight_agents.loading.tables import Table, plain

_ROWS, _MOST_COLUMNS = 60, 12
Figures = list[float | None]


def add(table: Table, roles: list[str], chosen: set[int]) -> None:
    """Fills in the roles of a table of sales. A column without one yet has the empty role."""
    if not {"sales", "unit_price"} & set(roles):
        return
    _multiplied(table, roles, chosen)
    free = [at for at, role in enumerate(roles) if not role and table.values(at)]
    if "status" not in roles:
        # A State or an Estado is either.
        places = [at for at, role in enumerate(roles) if role == "state" and at not in chosen]
        _give(roles, "status", [at for at in places + free if _is_status(table.values(at))])
    if "units" not in roles and {"date", "order", "sales"} & set(roles):
        _give(roles, "units", [at for at in free if _names_quantity(table, at)])
    if "product" not in roles:
        _give(roles, "product", [at for at in free if not roles[at] and _names_goods(table, at)])


def _give(roles: list[str], role: str, places: list[int]) -> None:
    if len(places) == 1:
        roles[places[0]] = role


def words(header: str) -> str:
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", header)
    return " ".join(map(plain, re.findall(r"[^\W_]+|%", spaced)))


def _figures(table: Table, at: int) -> Figures:
    cells = [row[at] for row in table.sample[:_ROWS]]
    mark = numbers.decimal_mark(cells) or "."
    return [numbers.value(cell, mark) for cell in cells]


def _multiplied(table: Table, roles: list[str], chosen: set[int]) -> None:
    """Three columns of which one is the product of the others are quantity, price and total."""
    wanted = ("units", "unit_price", "sales")
    if all(role in roles for role in wanted):
        return
    free = [
        at
        for at, role in enumerate(roles)
        if not role
        and any(map(numbers.marks, table.values(at)[:3]))
        and not re.search(vocabulary.A_CHARGE, words(table.headers[at]))
    ][:_MOST_COLUMNS]
    known = {role: roles.index(role) for role in wanted if role in roles}
    if "units" in known and "unit_price" not in known:
        return
    if "units" in known and known["units"] not in chosen:
        # In some languages one word is both the quantity and the amount.
        trials = [(at, known["unit_price"], known["units"]) for at in free]
    else:
        trials = []
        for filling in map(iter, permutations(free, 3 - len(known))):
            count, price, total = (known[r] if r in known else next(filling) for r in wanted)
            trials.append((count, price, total))
    figures = {at: _figures(table, at) for at in {at for trial in trials for at in trial}}
    fitting = [trial for trial in trials if _is_product(*(figures[at] for at in trial))]

    def doubt(trial: tuple[int, int, int]) -> tuple[bool, float]:
        counts = [abs(n) for n in figures[trial[0]] if n]
        return any(n % 1 for n in counts), median(counts)

    if fitting:
        for at, role in zip(min(fitting, key=doubt), wanted, strict=True):
            roles[at] = role


def _is_product(counts: Figures, prices: Figures, totals: Figures) -> bool:
    lines = [(n, p, t) for n, p, t in zip(counts, prices, totals, strict=True) if n and p and t]
    telling = [line for line in lines if abs(line[0]) != 1] or lines
    fits = sum(abs(abs(n * p) - abs(t)) <= 0.01 + abs(n) * 0.005 for n, p, t in telling)
    return fits > len(telling) * 0.8 and any(abs(price) != 1 for _, price, _ in lines)


def _is_status(values: list[str]) -> bool:
    kinds = {value.lower() for value in values}
    if len(kinds) > 15:
        return False
    return any(re.search(vocabulary.CALLED_OFF, kind) for kind in kinds) and any(
        re.search(vocabulary.UNDER_WAY, plain(kind)) for kind in kinds
    )


def _names_quantity(table: Table, at: int) -> bool:
    name = words(table.headers[at])
    is_named = re.search(vocabulary.QUANTITY, name) and not re.search(vocabulary.NOT_SOLD, name)
    return bool(is_named) and all(map(numbers.marks, table.values(at)[:20]))


def may_be_quantity(header: str, values: list[str]) -> bool:
    """Small whole numbers, under a header that does not say that they are something else."""
    cells, name = [value for value in values[:200] if not numbers.is_blank(value)], words(header)
    if not cells or not all(re.fullmatch(r"-?\d{1,4}(?:[.,]0+)?", cell) for cell in cells):
        return False
    counts = [abs(int(re.split("[.,]", cell)[0])) for cell in cells]
    is_other = any(re.search(p, name) for p in (vocabulary.NOT_SOLD, vocabulary.A_CHARGE))
    return not is_other and max(counts) > 1 and 1 <= median(counts) <= 200


def _names_goods(table: Table, at: int) -> bool:
    name, values = words(table.headers[at]), table.values(at)
    is_named = re.search(vocabulary.GOODS, name) and not re.search(vocabulary.NOT_GOODS, name)
    return bool(is_named) and is_product(table.headers[at], values)


def is_product(header: str, values: list[str]) -> bool:
    """Whether each cell names one product, and not a whole order or all that is in it."""
    some = values[:200]
    if re.search(r"(?i)(?:product|item|produit|article)\(?s\)?$|\(\w+\)$", header):
        is_list = any(re.search(r"[,;|] ?\D", value) for value in some)
        if (is_list and "s" in header[-2:].lower()) or all(map(numbers.marks, some)):
            return False
    is_packed = all(re.search(r"^\d+ ?[×x] |[×x] ?\d+$", value) for value in some) and any(
        re.search(r"[,;] \d+ ?[×x] |[×x] ?\d+[,;] ", value) for value in some
    )
    orders = sum(bool(re.search(r"(?i)\border #? ?\d{4}", value)) for value in some)
    return bool(some) and not is_packed and orders <= len(some) / 10
