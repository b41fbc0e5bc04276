"""Counts the members in a file, so that later loads need not read the file again."""

from hashlib import blake2b
from pathlib import Path

from duckdb import DuckDBPyConnection

from insight_agents.shops import places
from insight_agents.shops.sql import listed, quoted, text
from insight_agents.shops.views import KEYS, OF_PRODUCTS
from insight_agents.shops.warehouse import parquet

NOT_DIMENSIONS = ("date", "end_date", "hour", "currency", "unit_cost", *KEYS.values())
EXACT = ("order", "sku", "asin", "customer_id")
"""Codes, in which case matters."""
ATTRIBUTES = OF_PRODUCTS[1:]
MOST_LISTED = 100_000
"""Past this many, order numbers and the values of a file's own columns are not listed."""
_ALWAYS_LISTED = (*OF_PRODUCTS, "customer", "customer_id", "country", "state", "channel")

_WIDE = "".join(map(chr, range(0xFF01, 0xFF5F))) + "‘’“”–—"
_NARROW = "".join(map(chr, range(0x21, 0x7F))) + "''\"\"--"
_CLEAN = (
    "CASE WHEN regexp_matches(name, '[^ -~]') THEN nullif(trim(regexp_replace(regexp_replace("
    r"nfc_normalize(name), '\x1b\[[0-9;]*m|[\x{200b}\x{feff}]', '', 'g'), "
    r"'[\x00-\x1f\x7f-\x{a0}\x{2028}\x{2029}\x{202f}]+', ' ', 'g')), '') ELSE name END"
)
_FOLDED = (
    f"CASE WHEN dimension IN ({listed(EXACT)}) THEN clean "
    "WHEN regexp_matches(clean, '[^ -~]') "
    f"THEN rtrim(lower(translate(clean, {text(_WIDE)}, {text(_NARROW)})), '.') "
    "ELSE rtrim(lower(clean), '.') END"
)


def copy(db: DuckDBPyConnection, query: str, path: Path) -> int:
    """Writes Parquet, and gives the number of rows."""
    written = db.execute(f"COPY ({query}) TO {text(path)} (FORMAT parquet, USE_TMP_FILE false)")
    return int(written.fetchall()[0][0])


def kinds(db: DuckDBPyConnection, path: Path) -> str:
    described = db.execute(f"DESCRIBE FROM {parquet([path])}").fetchall()
    return blake2b(str([row[:2] for row in described]).encode(), digest_size=6).hexdigest()


def write(
    db: DuckDBPyConnection, rows: str, columns: list[str], dimensions: list[str], path: Path
) -> dict[str, int]:
    """One row for each member: `name` as written, `clean` as shown and `folded` as compared.

    A product's row also has its key, codes and groups; a customer's its key; a state's its
    country. Gives about how many members there are, for those that are not always listed.
    """

    def column(name: str, kind: str = "VARCHAR") -> str:
        return quoted(name) if name in columns else f"NULL::{kind}"

    live = f"{rows} WHERE _out IS NULL"
    sizes = f"coalesce(sum({column('sales', 'INT')}), 0)::DOUBLE AS weight, count(*) AS lines"
    open_ended = [name for name in dimensions if name not in _ALWAYS_LISTED]
    guesses = "".join(f", approx_count_distinct({quoted(name)})" for name in open_ended)
    _, *counts = db.execute(f"SELECT count(*){guesses} FROM {live}").fetchall()[0]
    distinct = dict(zip(open_ended, counts, strict=True))
    attributes = ", ".join(f"{column(name)} AS {name}" for name in ATTRIBUTES)
    db.execute(
        f"CREATE OR REPLACE TEMP TABLE counted AS SELECT 'product' AS dimension, "
        f"{column('product')} AS name, {column('product_key')} AS id, {attributes}, "
        f"{column('unit_cost', 'DECIMAL(18, 6)')} AS cost, {column('_from', 'DATE')} AS since, "
        f"{sizes} FROM {live} AND {bool(set(OF_PRODUCTS) & set(dimensions))} GROUP BY ALL"
    )
    for name in dimensions:
        if name in ATTRIBUTES:
            found = f"{name} AS name, sum(weight) AS weight, sum(lines) AS lines FROM counted "
            found += "WHERE dimension = 'product'"
        elif name == "product" or distinct.get(name, 0) > MOST_LISTED:
            continue
        else:
            about = column({"customer": "customer_key", "state": "country"}.get(name, ""))
            found = f"{quoted(name)} AS name, {about} AS id, {sizes} FROM {live}"
        db.execute(
            f"INSERT INTO counted BY NAME SELECT {text(name)} AS dimension, * "
            f"FROM (SELECT {found} GROUP BY ALL) WHERE name IS NOT NULL"
        )
    spelt = f"SELECT *, {_FOLDED} AS folded FROM (SELECT *, {_CLEAN} AS clean FROM counted)"
    if known := {"country", "state"} & set(dimensions) and _places(db):
        spelt = (
            "SELECT t.* REPLACE (coalesce(lower(p.usual), folded) AS folded, "
            "if(p.is_short, p.usual, clean) AS clean) "
            f"FROM ({spelt}) t LEFT JOIN (VALUES {known}) p(dimension, name, id, usual, is_short) "
            "ON t.dimension = p.dimension AND t.name = p.name AND t.id IS NOT DISTINCT FROM p.id"
        )
    copy(db, spelt, path)
    return distinct


def _places(db: DuckDBPyConnection) -> str:
    """The usual names of the places that are known, as SQL values."""
    written = db.execute(
        "SELECT dimension, name, id, lines FROM counted WHERE dimension IN ('country', 'state') "
        "ORDER BY lines DESC LIMIT 5000"
    ).fetchall()
    usual = [
        (dimension, name, country, lines, places.find(dimension, name, country))
        for dimension, name, country, lines in written
    ]
    # With no country beside them, MI and PA are states only among other such codes.
    loose = [(lines, bool(found)) for d, _, c, lines, found in usual if d == "state" and not c]
    is_abroad = sum(lines for lines, is_known in loose if is_known) < sum(n for n, _ in loose) * 0.7
    return ", ".join(
        f"({listed((dimension, name, country, found))}, {places.is_short(dimension, name, found)})"
        for dimension, name, country, _, found in usual
        if found and not (is_abroad and dimension == "state" and not country)
    )
