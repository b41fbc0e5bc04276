"""Gives every member one name across a shop's files, and every sale its product's cost.

This works on the parts' tallies, so its cost follows the number of members and not of rows.
"""

from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path

from duckdb import DuckDBPyConnection

from insight_agents.loading.tally import ATTRIBUTES, MOST_LISTED
from insight_agents.loading.terms import product
from insight_agents.shops.manifest import Part, Piece
from insight_agents.shops.sql import listed, quoted, text
from insight_agents.shops.views import COSTS
from insight_agents.shops.warehouse import parquet

_IDENTITY = {"product": "name", "product_key": "id", "sku": "sku", "asin": "asin"}
_BESIDE = {"customer": "customer_key", "state": "country"}


@dataclass
class Changes:
    """What a part must have written into it, to be shown as the rest of the shop is."""

    dimensions: list[str] = field(default_factory=list)
    of_products: list[str] = field(default_factory=list)
    digest: str = ""


class Names:
    def __init__(
        self, db: DuckDBPyConnection, parts: list[Part], tallies: list[Path], pieces: list[Piece]
    ) -> None:
        self.db, self.parts = db, parts
        places = {piece.id: at for at, piece in enumerate(pieces)}
        ages = [max(places[number] for number in part.pieces) for part in parts]
        self.naming = [
            "sheet" if pieces[age].naming == "plain" and "product" not in part.columns
            else pieces[age].naming
            for age, part in zip(ages, parts, strict=True)
        ]  # fmt: skip
        # Orders add up across parts. Other members mostly recur, so the largest part tells.
        unlisted = {
            n for part in parts for n, count in part.distinct.items() if count > MOST_LISTED
        }
        if sum(part.distinct.get("order", 0) for part in parts) > MOST_LISTED:
            unlisted.add("order")
        db.execute(
            f"CREATE OR REPLACE TEMP VIEW tallies AS SELECT *, file_index::INT AS part, "
            f"[{listed(self.naming)}][part + 1] AS naming, {ages}[part + 1] AS age "
            f"FROM {parquet(tallies)} WHERE dimension NOT IN ({listed(['', *unlisted])})"
        )
        db.execute(files(__package__).joinpath("naming.sql").read_text("utf-8"))
        self.changes = [Changes() for _ in parts]
        self._find_changes()

    def _find_changes(self) -> None:
        respelt = self.db.execute(
            "SELECT part, dimension, bit_xor(hash(name, id, shown)) FROM spelt "
            "WHERE dimension <> 'product' AND shown IS DISTINCT FROM name GROUP BY ALL ORDER BY ALL"
        )
        for number, dimension, digest in respelt.fetchall():
            self.changes[number].dimensions.append(dimension)
            self.changes[number].digest += f"{dimension}{digest:x}"
        differences = {
            "product": ("product", "name"),
            "product_key": ("product_key", "coalesce(id, product)"),
            **{name: (f"to_{name}", "NULL") for name in ATTRIBUTES},
            "cogs": ("costs", "NULL"),
        }
        digests = ", ".join(
            f"bit_xor(hash(name, id, sku, asin, {new})) FILTER ({new} IS DISTINCT FROM {old})"
            for new, old in differences.values()
        )
        found = self.db.execute(f"SELECT part, {digests} FROM resolved GROUP BY ALL")
        for number, *row in found.fetchall():
            for name, digest in zip(differences, row, strict=True):
                if digest is not None and self._takes(number, name):
                    self.changes[number].of_products.append(name)
                    self.changes[number].digest += f"{name}{digest:x}"

    def _takes(self, number: int, name: str) -> bool:
        part = self.parts[number]
        if part.view == COSTS or (name in ("sku", "asin") and self.naming[number] == "plain"):
            return False
        if name == "cogs":
            return {"sales", "units"} <= set(part.columns) and name not in part.columns
        return name.startswith("product") or name not in part.columns

    def rewritten(self, number: int, rows: str, columns: list[str]) -> tuple[str, list[str]]:
        """A query for these columns of a part's rows with its changes, and the query's columns."""
        changes, added, joins = self.changes[number], {}, []
        for at, name in enumerate(changes.dimensions):
            beside = _BESIDE.get(name, "")
            also = f" AND m{at}.id IS NOT DISTINCT FROM r.{beside}" if beside in columns else ""
            joins.append(
                f"LEFT JOIN (SELECT DISTINCT name, id, shown FROM spelt WHERE part = {number} "
                f"AND dimension = {text(name)} AND shown IS DISTINCT FROM name) m{at} "
                f"ON m{at}.name = r.{quoted(name)}{also}"
            )
            added[f"_{name}"] = f"if(m{at}.name IS NULL, r.{quoted(name)}, m{at}.shown)"
        if changes.of_products:
            same = [
                f"p.{v} IS NOT DISTINCT FROM r.{k}" for k, v in _IDENTITY.items() if k in columns
            ]
            match = " AND ".join(same) or "false"
            joins.append(f"LEFT JOIN (FROM resolved WHERE part = {number}) p ON {match}")
        for name in changes.of_products:
            added[f"_{name}"] = f"p.to_{name}" if name in ATTRIBUTES else f"p.{name}"
        if "_cogs" in added:
            # Before a product's first dated cost, that first one holds.
            current = "list_filter(p.costs, lambda c: coalesce(c.since <= r.date, true))[1]"
            cost = f"if(len(p.costs) = 1, p.costs[1].cost, coalesce({current}, p.costs[-1]).cost)"
            added["_cogs"] = f"CASE WHEN r.sales IS NOT NULL THEN {product(cost, 'r.units')} END"
        select = [f"r.{quoted(name)}" for name in columns]
        select += [f"{sql} AS {quoted(name)}" for name, sql in added.items()]
        return f"SELECT {', '.join(select)} FROM {rows} r {' '.join(joins)}", [*columns, *added]

    def members(self) -> list[tuple[str, int, str]]:
        """Each dimension with its number of members, and their names on a line each."""
        costs = [at for at, part in enumerate(self.parts) if part.view == COSTS]
        found = self.db.execute(f"""
            WITH shown AS (
                SELECT part, dimension, shown, if(dimension = 'customer', id, NULL) AS id,
                       weight, lines
                FROM spelt WHERE dimension <> 'product'
                UNION ALL
                SELECT part, 'product', product, product_key, weight, lines FROM resolved
                UNION ALL
                SELECT part, unnest(['category', 'sub_category', 'brand']),
                       unnest([to_category, to_sub_category, to_brand]), NULL, 0, 0
                FROM resolved WHERE {bool(costs)}
            ), sized AS (
                SELECT dimension, shown, greatest(count(DISTINCT id), 1) AS keys,
                       sum(weight) AS weight, sum(lines) AS lines
                FROM shown WHERE shown IS NOT NULL AND part NOT IN {[-1, *costs]}
                GROUP BY ALL
            )
            SELECT dimension, sum(keys)::BIGINT,
                   string_agg(shown, chr(10) ORDER BY weight DESC, lines DESC, shown)
            FROM sized GROUP BY ALL
        """)
        return found.fetchall()

    def without_costs(self) -> list[str]:
        """The products that have sold and have no cost, largest first."""
        priced = [at for at, part in enumerate(self.parts) if "cogs" in part.columns]
        found = self.db.execute(
            "SELECT product FROM resolved WHERE costs IS NULL AND weight > 0 "
            f"AND product IS NOT NULL AND part NOT IN {[-1, *priced]} "
            "GROUP BY ALL ORDER BY sum(weight) DESC, 1"
        )
        return [row[0] for row in found.fetchall()]
