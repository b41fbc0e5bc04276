"""Aggregates terms by group. Sources are summed apart and then stacked, so nothing fans out.

Group i is the column `k{i}`, with `n{i}` for its name where that is not the key. Terms are `t{n}`.
"""

from dataclasses import dataclass, field
from datetime import date

from insight_agents.domain.plan import TIME, Plan
from insight_agents.executor import fields, spans
from insight_agents.executor.job import Job
from insight_agents.executor.readings import Read
from insight_agents.executor.relation import Relation, source_of
from insight_agents.executor.sources import Pick
from insight_agents.executor.sql import Parameters, clause, literal, quoted
from insight_agents.executor.terms import COUNTS_MEMBERS, Term

_AGGREGATES = {
    "lines": "count({})",
    "median": "median({}::DOUBLE)",
    "min": "min({})",
    "max": "max({})",
    "distinct": "count(DISTINCT {})",
    "daily": "count(DISTINCT {})",
}
_OWN_SCAN = ("first_seen", "new", "returning", "repeat")


@dataclass(eq=False)
class Slot:
    """One period of one job: the plan's own, its baseline or a share's whole."""

    job: Job
    start: date = date.min
    buckets: dict[date, date] | None = None


@dataclass
class _Scan:
    slot: Slot
    picks: tuple[Pick, ...]
    terms: dict[Term, str] = field(default_factory=dict)


class Scans:
    def __init__(self, keys: dict[str, int], params: Parameters, named: bool = False) -> None:
        """`keys` gives each group its number. Names are carried along only if `named`."""
        self.keys = keys
        self.params = params
        self.named = named
        self.columns: list[str] = []
        self.names: set[int] = set()
        self._scans: dict[object, _Scan] = {}

    def column(self, slot: Slot, read: Read) -> str:
        term = Term(read.term.fn, read.term.column, read.term.measure, known=read.term.known)
        identity = (slot, read.picks, term if term.fn in _OWN_SCAN else None)
        scan = self._scans.setdefault(identity, _Scan(slot, read.picks))
        if term not in scan.terms:
            self.columns.append(f"t{len(self.columns)}")
            scan.terms[term] = self.columns[-1]
        return scan.terms[term]

    def sql(self, spine: str | None = None, across: list[int] | None = None) -> str:
        """A row for each group, and for each row of `spine` with each member of `across`."""
        parts = [self._scan(scan) for scan in self._scans.values()]
        if len(parts) == 1 and not spine:
            return parts[0]
        stacked = " UNION ALL BY NAME ".join(parts)
        if spine and across:
            members = ", ".join(self._carried(across))
            filled = f"SELECT * FROM ({spine}), (SELECT DISTINCT {members} FROM scans)"
            stacked = f"WITH scans AS ({stacked}) FROM scans UNION ALL BY NAME {filled}"
        elif spine:
            stacked += f" UNION ALL BY NAME {spine}"
        return self._grouped([f"any_value({t}) AS {t}" for t in self.columns], f"({stacked})")

    def _carried(self, numbers: list[int]) -> list[str]:
        return [f"k{i}" for i in numbers] + [f"n{i}" for i in numbers if i in self.names]

    def _grouped(self, aggregates: list[str], rows: str, *also: str) -> str:
        keys = [f"k{i}" for i in self.keys.values()]
        names = [f"min(n{i}) AS n{i}" for i in sorted(self.names)]
        selected = ", ".join([*keys, *names, *aggregates])
        return f"SELECT {selected} FROM {rows}{clause('GROUP BY', [*keys, *also])}"

    def _scan(self, scan: _Scan) -> str:
        rows = f"({' UNION ALL '.join(self._lines(scan, pick) for pick in scan.picks)})"
        term, column = next(iter(scan.terms.items()))
        member = f"x{column}"
        if term.fn == "repeat":
            each = self._grouped([member], rows, member)
            each += f" HAVING {member} IS NOT NULL AND min(an_order) <> max(an_order)"
            return self._grouped([f"count(*) AS {column}"], f"({each})")
        if term.fn in _OWN_SCAN:
            rows, test = self._with_first_dates(scan, term, rows, member)
            return self._grouped([f"count(DISTINCT {member}) FILTER ({test}) AS {column}"], rows)
        aggregates = [
            f"{_AGGREGATES.get(term.fn, 'sum({})').format('x' + column)} AS {column}"
            for term, column in scan.terms.items()
        ]
        return self._grouped(aggregates, rows)

    def _with_first_dates(self, scan: _Scan, term: Term, rows: str, member: str) -> tuple[str, str]:
        """Lines beside their member's first date, and the test for those that count."""
        if term.fn == "first_seen":
            others = [f"k{i}" for name, i in self.keys.items() if name != TIME]
            first = f"min(day) OVER (PARTITION BY {', '.join([member, *others])})"
            return f"(SELECT *, {first} AS first FROM {rows})", "day = first"
        job = scan.slot.job
        # A first order is the shop's first, whatever the filters and the period.
        whole = Job(Plan(), job.run)
        history = " UNION ALL ".join(
            (relation := Relation(whole, self.params, source_of(pick, job))).select(
                [f"{relation.key(term.column)} AS {member}", "date"], pick, [term.measure]
            )
            for pick in whole.chooser.choose(term, whole.wanted(spans.ALWAYS)).picks
        )
        firsts = f"SELECT {member}, min(date) AS first FROM ({history}) GROUP BY {member}"
        is_new = f"first >= {literal(scan.slot.start)}"
        if any(fields.is_of_date(n, job.plan) and n != TIME for n in job.selection.used_fields):
            is_new = "first = day"
        elif TIME in self.keys:
            is_new += " AND first >= bucket"
        test = is_new if term.fn == "new" else f"NOT ({is_new})"
        return f"{rows} JOIN ({firsts}) USING ({member})", test

    def _lines(self, scan: _Scan, pick: Pick) -> str:
        job, buckets = scan.slot.job, scan.slot.buckets
        relation = Relation(job, self.params, source_of(pick, job))
        keys = []
        for name, i in self.keys.items():
            paired = name == TIME and buckets is not None
            key = relation.paired_bucket(buckets or {}) if paired else relation.key(name)
            keys.append(f"{key} AS k{i}")
            if self.named and fields.has_name(name, job.catalogue):
                self.names.add(i)
                keys.append(f"{quoted(name)} AS n{i}")
        carried = sorted({_carrier(term) for term in scan.terms})
        inputs = {f"x{c}": _input(t, relation, len(carried) > 1) for t, c in scan.terms.items()}
        if self._is_summed_by_day(scan):
            sums = [f"sum({value}) AS {name}" for name, value in inputs.items()]
            days = f"{relation.select(['date', *sums], pick, carried)} GROUP BY date"
            return f"SELECT {', '.join([*keys, *inputs])} FROM ({days})"
        term = next(iter(scan.terms))
        if term.fn == "repeat":
            inputs["an_order"] = relation.key("order")
        elif term.fn in _OWN_SCAN:
            inputs |= {"day": "date"} | ({"bucket": relation.bucket()} if TIME in self.keys else {})
        columns = [f"{value} AS {name}" for name, value in inputs.items()]
        return relation.select([*keys, *columns], pick, carried)

    def _is_summed_by_day(self, scan: _Scan) -> bool:
        """Finding the month of every line costs more than the sum, so days are summed first."""
        plan = scan.slot.job.plan
        dated = bool(self.keys) and all(fields.is_of_date(name, plan) for name in self.keys)
        return dated and plan.grain != "day" and all(term.fn == "sum" for term in scan.terms)


def _carrier(term: Term) -> str:
    """The measure that a row must carry to count towards this term."""
    return term.column if term.fn == "uncosted" else term.measure


def _input(term: Term, relation: Relation, mixed: bool) -> str:
    """What one line gives to a term. `mixed` says that the scan holds other kinds of row too."""
    counted = term.fn in COUNTS_MEMBERS
    value = relation.key(term.column) if counted else relation.number(term.column)
    tests = [f"{relation.key(term.known)} IS NOT NULL"] if term.known else []
    if term.fn == "uncosted":
        tests.append(f"{quoted(term.measure)} IS NULL")
    elif mixed and term.column != term.measure:
        tests.append(f"{quoted(term.measure)} IS NOT NULL")
    if term.fn == "daily":
        value = f"(date::VARCHAR || {value})"
    return f"CASE WHEN {' AND '.join(tests)} THEN {value} END" if tests else value
