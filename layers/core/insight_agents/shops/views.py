"""Makes a shop's catalogue and the text of its views from its history. Needs no DuckDB."""

from collections import Counter, defaultdict
from datetime import UTC
from decimal import Decimal
from functools import cached_property
from zoneinfo import ZoneInfo

from insight_agents.domain.catalogue import MEASURES, Catalogue, Dimension, Source, Span
from insight_agents.executor import spans
from insight_agents.loading.options import ROLES
from insight_agents.shops.manifest import SHEETS, History, Part, Piece, Scan
from insight_agents.shops.sql import MONEY, listed, quoted, text

COSTS = "costs"
"""Sheets of unit costs have no view: their costs are written into the parts that have sales."""
LABELS = {
    "sku": "SKU",
    "asin": "ASIN",
    "customer_id": "Customer ID",
    "sub_category": "Sub-category",
}
KEYS = {"product": "product_key", "customer": "customer_key"}
OF_PRODUCTS = ("product", "sku", "asin", "category", "sub_category", "brand")


def describe(shop: str, version: str, history: History) -> tuple[Catalogue, dict[str, list[Scan]]]:
    whole = _Shop(history)
    sources, views = [], {}
    for view in whole.views:
        for source in view.sources():
            sources.append(source)
            views[source.view] = view.scans(source)
    benchmarks = {(b.metric, b.group): b for piece in whole.pieces for b in piece.benchmarks}
    catalogue = Catalogue(
        shop=shop,
        version=version,
        demo=history.demo,
        settings=history.settings,
        sources=sources,
        dimensions=whole.dimensions(sources),
        columns=list(whole.own.values()),
        benchmarks=list(benchmarks.values()),
    )
    return catalogue, views


class _Shop:
    def __init__(self, history: History) -> None:
        self.history, self.settings, self.pieces = history, history.settings, history.current
        places = {piece.id: at for at, piece in enumerate(self.pieces)}
        self.own = {column.name: column for piece in self.pieces for column in piece.own}
        self.selling = [piece for piece in self.pieces if "sales" in piece.measures]
        self.platforms = {piece.platform for piece in self.selling}
        grouped = defaultdict(list)
        for piece in self.pieces:
            if piece.covered and piece.view != COSTS:
                grouped[piece.view].append(piece)
        newest_first = sorted(grouped.values(), key=lambda p: -places[p[-1].id])
        views = [_View(self, pieces, age) for age, pieces in enumerate(newest_first)]
        self.views = sorted((view for view in views if view.parts), key=lambda view: view.rank)

    @cached_property
    def main_currency(self) -> str | None:
        """What amounts in a sheet of costs or ads are in, when the sheet does not say."""
        counts = sum((Counter(piece.currencies) for piece in self.selling), Counter[str]())
        if counts and self.settings.currency not in counts and not self.settings.rates:
            return counts.most_common(1)[0][0] or self.settings.currency
        return self.settings.currency

    @cached_property
    def cost_currency(self) -> str | None:
        named = [c for p in self.pieces if p.view == COSTS for c in p.currencies if c]
        return named[-1] if named else self.main_currency

    @cached_property
    def keys(self) -> dict[str, str]:
        stored = {column.lstrip("_") for part in self.history.parts for column in part.columns}
        return {name: key for name, key in KEYS.items() if key in stored}

    def converted(self, currency: str | None) -> str | None:
        return self.settings.currency if currency in self.settings.rates else currency

    def dimensions(self, sources: list[Source]) -> list[Dimension]:
        headers: dict[str, list[str]] = defaultdict(list)
        for piece in self.pieces:
            for name, header in piece.dimensions.items():
                headers[name] += [header] if header else []
        left_out = {code.casefold() for code in self.settings.leave_out}
        own = {name for p in self.pieces if p.naming != "platform" for name in p.dimensions}
        found = []
        for name in dict.fromkeys(name for source in sources for name in source.dimensions):
            members = self.history.members.get(name)
            names, count = (members.largest, members.count) if members else ([], 0)
            count = count or sum(part.distinct.get(name, 0) for part in self.history.parts)
            if name == "channel":
                named = {view.channel for view in self.views if view.channel} - set(names)
                names, count = names + sorted(named), count + len(named)
            if name in ("product", "sku"):
                names = [member for member in names if member.casefold() not in left_out]
            is_own = name in own and name not in ROLES and headers[name]
            label = (headers[name][0] if is_own else LABELS.get(name, name)).replace("_", " ")
            dimension = Dimension(
                name=name,
                label=label[:1].upper() + label[1:],
                count=count,
                key=self.keys.get(name),
                synonyms=[h for h in dict.fromkeys(headers[name]) if h.lower() != label.lower()],
                examples=names[:12],
            )
            found.append(dimension)
        return found


class _View:
    def __init__(self, shop: _Shop, pieces: list[Piece], age: int) -> None:
        self.shop, self.pieces, self.latest, self.age = shop, pieces, pieces[-1], age
        self.parts = [part for part in shop.history.parts if part.view == self.latest.view]
        self.rank = self._rank(self.latest.rank)
        self.stored = dict.fromkeys(column for part in self.parts for column in part.columns)
        self.default = shop.settings.currency if "sales" in self.stored else shop.main_currency

    def _rank(self, rank: int) -> int:
        """Among equals, the more recently loaded comes first."""
        return rank * 100 + min(self.age, 99)

    @property
    def channel(self) -> str | None:
        """Beside other platforms, a table of sales with no channel column is a channel itself."""
        is_alone = len(self.shop.platforms) < 2 or "sales" not in self.stored
        if is_alone or "channel" in self.stored:
            return None
        first = next(piece for piece in self.shop.selling if piece.platform == self.latest.platform)
        return first.name.split(".")[0] or first.name

    def sources(self) -> list[Source]:
        """One source, and one more for each set of measures that only some of the files have."""
        holders: dict[tuple[int, ...], list[str]] = {tuple(range(len(self.pieces))): []}
        seen = (m for piece in self.pieces for m in piece.measures if m not in piece.unseen)
        for measure in dict.fromkeys(seen):
            places = tuple(at for at, p in enumerate(self.pieces) if measure in p.measures)
            holders.setdefault(places, []).append(measure)
        main = next(iter(holders.values()))
        main += [c.name for p in self.pieces for c in p.own if c.unit != "date"]
        if "_cogs" in self.stored and not any("cogs" in p.measures for p in self.pieces):
            main.append("cogs")
        return [
            self._source(f"_{number + 1}x" if number else "", list(dict.fromkeys(measures)), places)
            for number, (places, measures) in enumerate(holders.items())
            if measures
        ]

    def _source(self, suffix: str, measures: list[str], places: tuple[int, ...]) -> Source:
        latest, shop = self.latest, self.shop
        covered: spans.Days = ()
        for at, piece in enumerate(self.pieces):
            change = spans.union if at in places else spans.without
            covered = change(covered, self._covered(piece))
        dimensions = [name for piece in self.pieces for name in piece.dimensions]
        dimensions += [name for name in OF_PRODUCTS if f"_{name}" in self.stored]
        dimensions += ["channel"] if self.channel else []
        codes = {shop.converted(c or self.default) for p in self.pieces for c in p.currencies}
        is_shared = latest.platform == SHEETS and len(shop.platforms) == 1
        names = list(dict.fromkeys(piece.label for piece in self.pieces))
        return Source(
            view=latest.view + suffix,
            label=names[0] + (f" and {len(names) - 1} more" if names[1:] else ""),
            platform=min(shop.platforms) if is_shared else latest.platform,
            rank=self.rank,
            ranks={measure: self._rank(rank) for measure, rank in latest.ranks.items()},
            grain=latest.grain,
            covered=list(covered),
            measures=measures,
            dimensions=list(dict.fromkeys(dimensions)),
            dates=list({c.name: c for p in self.pieces for c in p.own if c.unit == "date"}),
            has_hours="hour" in self.stored,
            currencies=sorted(code for code in codes if code),
            rows=sum(part.rows for part in self.parts),
        )

    def _is_moved(self, piece: Piece) -> bool:
        """Whether the shop's time zone was changed after this piece's stamps were read."""
        return bool(piece.utc) and self.shop.settings.timezone not in (None, piece.zone)

    def _covered(self, piece: Piece) -> list[Span]:
        if not (piece.utc and self._is_moved(piece)):
            return piece.covered
        zone = ZoneInfo(self.shop.settings.timezone or "UTC")
        first, last = (stamp.replace(tzinfo=UTC).astimezone(zone).date() for stamp in piece.utc)
        return [(max(first, piece.covered[0][0]) if piece.earliest else first, last)]

    def scans(self, source: Source) -> list[Scan]:
        """Parts that are read in the same way share a scan."""
        alike: dict[tuple[str, ...], Scan] = {}
        for part in self.parts:
            select, where = self._select(source, part), self._where(part)
            scan = Scan(files=[], select=select, where=where)
            alike.setdefault((select, where, part.kinds), scan).files.append(part.file)
        return list(alike.values())

    def _select(self, source: Source, part: Part) -> str:
        pieces = [piece for piece in self.pieces if piece.id in part.pieces]
        columns = {"date": "date"}
        if source.grain != "day":
            columns["end_date"] = "end_date" if "end_date" in part.columns else "date"
        if source.has_hours:
            columns["hour"] = _column(part, "hour", "TINYINT")
        if any(map(self._is_moved, pieces)):
            local = f"timezone({text(self.shop.settings.timezone)}, timezone('UTC', _utc))"
            columns["date"] = f"coalesce({local}::DATE, date)"
            columns["hour"] = f"coalesce(hour({local})::TINYINT, hour)"
        for name in source.dimensions:
            columns[name] = _column(part, name, "VARCHAR")
            if key := self.shop.keys.get(name):
                has_key = {key, f"_{key}"} & set(part.columns)
                columns[key] = _column(part, key, "VARCHAR") if has_key else columns[name]
        if self.channel:
            columns["channel"] = text(self.channel)
        for name in source.dates:
            columns[name] = _column(part, name, "DATE")
        columns |= self._amounts(source, part, {c for piece in pieces for c in piece.currencies})
        return ", ".join(
            sql if sql in (name, quoted(name)) else f"{sql} AS {quoted(name)}"
            for name, sql in columns.items()
        )

    def _amounts(self, source: Source, part: Part, codes: set[str]) -> dict[str, str]:
        """The measures, and the currency that they are in once the shop's rates are applied."""
        shop = self.shop
        meant = {code: code or self.default for code in codes}
        amounts = {"currency": _by_currency({c: text(shop.converted(m)) for c, m in meant.items()})}
        for name in source.measures:
            own = shop.own.get(name)
            unit = own.unit if own else MEASURES[name]
            value = _column(part, name, "BIGINT" if unit == "count" else MONEY)
            if name == "cogs" and "_cogs" in part.columns:
                costs = shop.cost_currency
                cases = {
                    code: self._exchanged(value, costs)
                    if not (costs and to) or shop.converted(costs) == shop.converted(to)
                    else f"NULL::{MONEY}"
                    for code, to in meant.items()
                }
                value = _by_currency(cases)
            elif unit == "money" and codes:
                value = _by_currency({c: self._exchanged(value, m) for c, m in meant.items()})
            amounts[name] = value
        return amounts

    def _exchanged(self, value: str, currency: str | None) -> str:
        rate = self.shop.settings.rates.get(currency or "")
        if rate is None:
            return value
        return f"({value}::DECIMAL(38, 6) * {round(Decimal(str(rate)), 12):f})::{MONEY}"

    def _where(self, part: Part) -> str:
        tests = ["_out IS NULL"] if part.has_dead else []
        if codes := [code.lower() for code in self.shop.settings.leave_out]:
            tests += [
                f"coalesce(lower({name}), '') NOT IN ({listed(codes)})"
                for name in ("product", "_product", "sku", "_sku", "asin")
                if name in part.columns
            ]
        return " AND ".join(tests)


def _column(part: Part, name: str, kind: str) -> str:
    if f"_{name}" in part.columns:
        return quoted(f"_{name}")
    return quoted(name) if name in part.columns else f"NULL::{kind}"


def _by_currency(values: dict[str, str]) -> str:
    if len(set(values.values())) < 2:
        return next(iter(values.values()), text(None))
    cases = " ".join(f"WHEN {text(code)} THEN {value}" for code, value in sorted(values.items()))
    return f"CASE coalesce(currency, '') {cases} END"
