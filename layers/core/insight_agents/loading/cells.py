"""A table's columns by their roles, as typed SQL. A role that the file lacks gives None."""

import json
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

from duckdb import DuckDBPyConnection

from insight_agents.loading import currencies, dates, numbers, personal
from insight_agents.loading.files import Scratch
from insight_agents.loading.options import DateOrder, Decimal, LoadOptions, Reading, Unclear
from insight_agents.loading.tables import Table
from insight_agents.shops.sql import MONEY, text

_ROUNDED_ID = re.compile(r"\d[.,]?\d*E\+\d\d", re.IGNORECASE)
_MOST_DAYS = 100_000


@dataclass
class Context:
    """What the tables of one load share."""

    db: DuckDBPyConnection
    scratch: Scratch
    options: LoadOptions
    salt: str
    today: date
    currency: str | None
    timezone: str | None
    usual_zone: str | None
    """That of the shop's other Amazon reports, for one that names no marketplace."""
    readings: dict[str, Reading]


@dataclass(frozen=True)
class Check:
    """A cell that must be readable, unless it is blank."""

    column: int
    value: str
    what: str


class Cells:
    """A thorough reading drops the shortcuts that the first rows seemed to allow."""

    def __init__(
        self,
        table: Table,
        at: dict[str, int],
        context: Context,
        reading: Reading,
        relation: str,
        is_thorough: bool,
    ) -> None:
        self.table, self.at, self.context, self.reading = table, at, context, reading
        self.relation, self.is_thorough = relation, is_thorough
        self.typed: dict[str, str] = {}
        self.checks: list[Check] = []
        self.dated: Check | None = None
        self.used: dict[str, int] = {}
        self.notes: list[str] = []
        self.zone: str | None = None
        self._marks: dict[int, Decimal] = {}
        self.date_order: DateOrder | None = None
        self.usual_order: Callable[[list[str]], DateOrder | None] = lambda days: None
        """The format's way to settle dates that could be read in either order."""

    def __contains__(self, role: str) -> bool:
        return role in self.at

    def values(self, role: str) -> list[str]:
        """What the first rows have in this column, without blanks."""
        return self.table.values(self.at[role]) if role in self else []

    def commonest(self, role: str) -> str | None:
        return next((value for value, _ in Counter(self.values(role)).most_common(1)), None)

    def header(self, role: str) -> str:
        return self.table.headers[self.at[role]]

    def name(self, sql: str) -> str:
        """Has a value worked out once a row, however often it is used."""
        return self.typed.setdefault(sql, f"v{len(self.typed)}")

    def raw(self, role: str) -> str:
        self.used.setdefault(role, self.at[role])
        return f"c{self.at[role]}"

    def _trimmed(self, role: str) -> str:
        cell = self.raw(role)
        is_padded = f"{cell} < '!' OR suffix({cell}, ' ')"
        return f"CASE WHEN {is_padded} THEN nullif(trim({cell}, ' \t\r\n'), '') ELSE {cell} END"

    def text(self, role: str) -> str | None:
        cell = personal.masked(self.name(self._trimmed(role))) if role in self else None
        # Buyers type their own city, and some put their number or their street in it.
        return personal.scrubbed(cell) if cell and role.endswith("city") else cell

    def word(self, role: str) -> str:
        """In lower case and never NULL, for comparing."""
        return self.name(f"coalesce(lower({self._trimmed(role)}), '')") if role in self else "''"

    def identifier(self, role: str) -> str | None:
        """Spreadsheets write 1001 as 1001.0, and round long ones until they are all alike."""
        values = self.values(role)
        if rounded := next((value for value in values if _ROUNDED_ID.fullmatch(value)), None):
            self.notes.append(
                f"{self.header(role)} is not used: a spreadsheet has rounded it ({rounded}). "
                "Load the original download instead."
            )
            return None
        if any(re.fullmatch(r"\d+\.0", value) for value in values) and all(
            re.fullmatch(r"[^.]*(\.0)?", value) for value in values
        ):
            return rf"regexp_replace({self.text(role)}, '\.0$', '')"
        return self.text(role)

    def person(self, role: str, *, always_hidden: bool = False) -> str | None:
        """Tells customers apart. Where the cell is an email or a number to ring, by a stand-in."""
        if role not in self:
            return None
        cell = self.name(self._trimmed(role))
        hidden = personal.pseudonym(cell, self.context.salt)
        if always_hidden or personal.is_personal(self.header(role), self.values(role)):
            return hidden
        shown = self.identifier(role)
        return shown and f"CASE WHEN contains({cell}, '@') THEN {hidden} ELSE {shown} END"

    @cached_property
    def _file_mark(self) -> Decimal | None:
        cells = {cell for row in self.table.sample[:300] for cell in row if len(cell) < 25}
        return numbers.decimal_mark(cell for cell in cells if re.search(r"\d[.,]\d", cell))

    def mark(self, role: str) -> Decimal:
        if self.at[role] not in self._marks:
            self._marks[self.at[role]] = self._find_mark(role)
        return self._marks[self.at[role]]

    def _find_mark(self, role: str) -> Decimal:
        """The decimal mark: by the user's word, the column, the file, and last its separator."""
        values = self.values(role)
        found = self.context.options.decimal or numbers.decimal_mark(values) or self.reading.decimal
        if found or self.table.is_typed or self._file_mark:
            return found or ("." if self.table.is_typed else self._file_mark) or "."
        open_ended = next((v for v in values if re.search(r"\d[.,]\d{3}", v)), None)
        if open_ended and getattr(self.table.source, "delimiter", "") == ";":
            raise Unclear(
                f"{self.table.name}: {open_ended} in {self.header(role)} could have a decimal "
                "point or a decimal comma. Say which the file uses.",
                "decimal",
                self.table.headers,
            )
        return "."

    def number(self, role: str, *, checked: bool = True) -> str | None:
        if role not in self:
            return None
        value = self.name(numbers.to_number(self.raw(role), self.mark(role)))
        if checked:
            self._check(Check(self.at[role], value, "a number"))
        return value

    def amount(self, *roles: str) -> str:
        """The sum of whichever of these the file has, with blanks as zero."""
        terms = [f"coalesce({self.number(role)}, 0)" for role in roles if role in self]
        return f"({' + '.join(terms) or 0})"

    def count(self, role: str) -> str | None:
        """Whole where it can be, since goods are also sold by weight."""
        if role in self and role not in ("units", "stock"):
            # Nothing else is counted in fractions, so 1.016 sessions is over a thousand.
            grouped = {cell[-4] for cell in self.values(role) if re.search(r"\d[.,]\d{3}$", cell)}
            if len(grouped) == 1 and not numbers.decimal_mark(self.values(role)):
                self._marks[self.at[role]] = "," if grouped == {"."} else "."
        value = self.number(role)
        if value is None or self.is_thorough or not self._is_whole(role):
            return value
        self._check(Check(self.at[role], f"nullif({value} = floor({value}), false)", "a number"))
        return f"{value}::BIGINT"

    def _is_whole(self, role: str) -> bool:
        mark = self.mark(role)
        return all((numbers.value(cell, mark) or 0) % 1 == 0 for cell in set(self.values(role)))

    def rate(self, role: str, *, checked: bool = True) -> str | None:
        """A fraction, from 12%, from 12, or from the 0.12 that a workbook stores."""
        value, cells = self.number(role, checked=checked), set(self.values(role))
        if value is None:
            return None
        mark = self.mark(role)
        if any("%" in cell or abs(numbers.value(cell, mark) or 0) > 1 for cell in cells):
            return f"({value} * 0.01)::{MONEY}"
        return value

    def _check(self, check: Check) -> None:
        if check not in self.checks:
            self.checks.append(check)

    def currency_shown(self, *roles: str) -> str | None:
        """The currency that the first rows show by a sign, or that a header names."""
        own = self.context.currency
        for role in (role for role in roles if role in self):
            signs = Counter(filter(None, map(numbers.sign_in, self.values(role)[:200])))
            named = currencies.named_in(self.header(role), own)
            if signs or named:
                return named or currencies.meant_by(signs.most_common(1)[0][0], own)
        return None

    def currency(self, *roles: str, otherwise: str | None = None) -> str:
        """Each row's: by the `currency` column, else by the sign on these amounts."""
        usual = self.currency_shown(*roles)
        rest = text(usual or otherwise or self.context.options.currency)
        signed = [role for role in roles if any(map(numbers.sign_in, self.values(role)[:200]))]
        if self.values("currency"):
            sign = self.name(f"upper({self._trimmed('currency')})")
        elif signed and not currencies.named_in(self.header(signed[0])):
            sign = self.name(f"regexp_extract(upper({self.raw(signed[0])}), '{currencies.SIGN}')")
        else:
            return rest
        cases = (
            f"WHEN {text(written)} THEN {text(currencies.meant_by(written, self.context.currency))}"
            for written in currencies.SIGNS
        )
        code = f"nullif(regexp_extract({sign}, '^[A-Z]{{3}}$'), '')"
        return f"coalesce({code}, CASE {sign} {' '.join(cases)} END, {rest})"

    def stamp(self, role: str, *, with_time: bool = True) -> str | None:
        """The date and time as written, or NULL where they cannot be read."""
        if role not in self:
            return None
        cell, values = self.raw(role), self.values(role)
        readable = [value for value in values if any(map(str.isdigit, value))]
        if readable and all(map(dates.is_epoch, readable)):
            return self.name(f"make_timestamp(try_cast({cell}[:10] AS BIGINT) * 1000000)")
        if readable and all(map(dates.is_serial, readable)):
            seconds = f"round(try_cast(replace({cell}, ',', '.') AS DOUBLE) * 86400)"
            within = f"CASE WHEN {seconds} BETWEEN 1.7e9 AND 7e9 THEN {seconds} END"
            return self.name(f"TIMESTAMP '{dates.EXCEL_EPOCH}' + to_seconds({within})")
        if readable and all(map(dates.is_iso, readable)) and not self.is_thorough:
            stamp = self.name(f"try_cast({cell} AS TIMESTAMP)")
            return f"CASE WHEN {stamp} BETWEEN '1950-01-01' AND '2150-01-01' THEN {stamp} END"
        has_times = self.is_thorough or any(map(dates.has_time, values))
        day = self._day(role, dates.day_part_sql(cell, has_times))
        time = dates.time_sql(cell) if has_times and with_time else "INTERVAL 0 SECOND"
        return self.name(f"{day} + {time}")

    def _day(self, role: str, written: str) -> str:
        db, name = self.context.db, f"days_{self.context.scratch.path().name}"
        found = db.execute(
            f"SELECT DISTINCT {written} AS day FROM {self.relation} "
            f"WHERE length(day) < 40 ORDER BY ALL LIMIT {_MOST_DAYS}"
        )
        days = [row[0] for row in found.fetchall()]
        self.date_order = order = self.date_order or self._order(role, days)
        known = {day: read for day in days if (read := dates.read_day(day, order))}
        if not known:
            return "NULL::DATE"
        # An enum's code is a hash look-up that, unlike a join, leaves the scan streaming.
        listed = f"from_json({text(json.dumps(list(known)))}, '[\"VARCHAR\"]')"
        db.execute(f"CREATE TYPE {name} AS ENUM (SELECT unnest({listed}))")
        values = f"string_split('{' '.join(map(str, known.values()))}', ' ')::DATE[]"
        return f"({values})[enum_code(try_cast({written} AS {name}))::INT + 1]"

    def _order(self, role: str, days: list[str]) -> DateOrder | None:
        if self.context.options.date_order:
            return self.context.options.date_order
        if not any(map(dates.has_open_order, days)):
            return None
        orders = dates.possible_orders(days)
        if len(orders) > 1:
            cells = {
                cell for row in self.table.sample for cell in row if dates.has_open_order(cell)
            }
            others = map(dates.day_part, filter(dates.is_date, cells))
            orders = dates.possible_orders([*days, *others])
        for order in (orders[0] if len(orders) == 1 else None, self.reading.date_order):
            if order in orders:
                return order
        if usual := self.usual_order(days):
            return usual
        readings = ({dates.read_day(day, order) for order in orders} - {None} for day in days)
        example, meanings = next((d, r) for d, r in zip(days, readings, strict=True) if len(r) > 1)
        choices = " or ".join(f"{day.day} {day:%B %Y}" for day in sorted(filter(None, meanings)))
        raise Unclear(
            f"{self.table.name}: the date {example} in {self.header(role)} could be {choices}. "
            "Say whether the day or the month comes first.",
            "date_order",
            self.table.headers,
        )

    def when(
        self,
        role: str = "date",
        zone: str | None = None,
        *,
        zones: str | None = None,
        is_local: bool = False,
    ) -> dict[str, str | None]:
        """A row's `date` and `hour`. UTC stamps go to the shop's time zone.

        Where the shop has none they go to `zone`, or to `zones`, which is SQL for each row's own.
        """
        stamp, values = self.stamp(role), self.values(role)
        if stamp is None:
            return {}
        self.dated = Check(self.at[role], stamp, "a date")
        has_times = any(re.search("[1-9]", v.removeprefix(dates.day_part(v))[:9]) for v in values)
        has_times = has_times or any(dates.is_epoch(v) or dates.is_serial(v, 1) for v in values)
        if not has_times and any(map(dates.has_time, self.values("time"))):
            stamp, has_times = f"({stamp} + {self.name(dates.time_sql(self.raw('time')))})", True
        if not has_times:
            return {"date": f"({stamp})::DATE"}
        if is_local or not dates.are_utc(values):
            return {"date": f"({stamp})::DATE", "hour": f"hour({stamp})::TINYINT"}
        self.zone = self.context.timezone or zone or "UTC"
        utc = f"CASE WHEN {self.name(dates.is_utc_sql(self.raw(role)))} THEN {stamp} END"
        target = zones if zones and not self.context.timezone else text(self.zone)
        local = f"coalesce(timezone({target}, timezone('UTC', {utc})), {stamp})"
        return {"date": f"{local}::DATE", "hour": f"hour({local})::TINYINT", "_utc": utc}

    def rows(self, more: str = "") -> str:
        """SQL for the table with every value that has been asked for."""
        typed = "".join(f", {sql} AS {name}" for sql, name in self.typed.items())
        return f"(SELECT *{typed}{more} FROM {self.relation})"

    def overall(self, aggregates: str) -> tuple[Any, ...]:
        """Reads the whole table, for what its first rows cannot tell."""
        return self.context.db.execute(f"SELECT {aggregates} FROM {self.rows()}").fetchall()[0]

    def position(self) -> str:
        """A row's place in the file."""
        return self.name("row_number() OVER ()")
