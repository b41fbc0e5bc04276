"""Everything that a plan reads: its own period, a baseline, and the whole behind a share."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

from insight_agents.augmenter.calendar import end_of
from insight_agents.domain.plan import TIME, Plan, Scope
from insight_agents.executor import baselines, caveats, spans, terms, validate
from insight_agents.executor.declined import Declined
from insight_agents.executor.fields import CURRENCY
from insight_agents.executor.figures import Sheet
from insight_agents.executor.job import Job
from insight_agents.executor.readings import Reading, read
from insight_agents.executor.relation import currencies_of, source_of
from insight_agents.executor.scans import Slot
from insight_agents.executor.sources import Lane
from insight_agents.executor.spans import Days
from insight_agents.executor.terms import Formula

_NEARLY_WHOLE = 0.95


@dataclass
class Scene:
    job: Job
    formulas: dict[str, Formula]
    now: Sheet
    before: Sheet | None = None
    whole: Sheet | None = None
    rolling: bool = False

    @property
    def plan(self) -> Plan:
        return self.job.plan

    @property
    def readings(self) -> list[Reading]:
        sheets = (sheet for sheet in (self.now, self.before, self.whole) if sheet)
        return [reading for sheet in sheets for reading in sheet.readings.values()]

    @property
    def days(self) -> Days:
        return spans.union(*(reading.days for reading in self.now.readings.values()))

    @cached_property
    def currencies(self) -> set[str | None]:
        """Those of the money that is read."""
        job = self.job
        return {
            code
            for reading in self.readings
            if reading.formula.has_money(job.catalogue)
            for item in reading.reads
            for pick in item.picks
            for code in currencies_of(source_of(pick, job), pick.currencies, job)
        }

    @cached_property
    def groups(self) -> list[str]:
        """The plan's groups, and the currency where amounts in several would meet."""
        groups = validate.groupings(self.plan)
        return (
            [*groups, CURRENCY] if CURRENCY not in groups and len(self.currencies) > 1 else groups
        )

    @cached_property
    def buckets(self) -> list[date]:
        return self.now.buckets(self.days) if self.plan.grain else []

    def partial(self) -> list[date]:
        """The time buckets that lack too many days to be set beside whole ones."""
        grain = self.plan.grain
        flows = [r.days for r in self.now.readings.values() if not r.formula.is_level]
        if not grain or grain == "day" or not flows:
            return []
        days = spans.union(*flows)
        whole = {key: ((key, end_of(key, grain, key.weekday())),) for key in self.buckets}
        return [
            bucket
            for bucket, span in whole.items()
            if spans.count(spans.shared(span, days)) < _NEARLY_WHOLE * spans.count(span)
        ]


def stage(job: Job) -> Scene:
    """Chooses the rows for every metric. Raises Declined where the data can't give one."""
    formulas = {
        ref: terms.formula(ref, job.plan, job.catalogue) for ref in validate.metric_refs(job.plan)
    }
    baselines.settle(job)
    scene = Scene(job, formulas, _sheet(job, formulas, spans.of(job.plan.period)))
    if baseline := baselines.baseline(job, scene.days):
        scene.rolling = baseline.rolling
        scene.before = _sheet(job, formulas, baseline.days, lenient=baseline.rolling)
        listed = set(scene.buckets)
        scene.before.slot.buckets = {b: to for b, to in baseline.buckets.items() if to in listed}
        if not baseline.rolling:
            _note_unlike(scene, scene.before)
    if scope := _whole(job.plan):
        job.change(share_of=scope)
        within = share_groups(job.plan)
        parts = {
            "filters": scope.filters,
            "dimensions": [name for name in within if name != TIME],
            "grain": job.plan.grain if TIME in within else None,
        }
        amounts = {ref: formula for ref, formula in formulas.items() if formula.is_amount}
        whole = Job(job.plan.model_copy(update=parts), job.run)
        scene.whole = _sheet(whole, amounts, spans.of(scope.period))
    return scene


def share_groups(plan: Plan) -> list[str]:
    """The groups within which shares add up to the whole."""
    scope = plan.share_of
    if plan.summary:
        return list(dict.fromkeys(plan.summary.by))
    narrower = scope and scope.filters != plan.filters and scope.period in (None, plan.period)
    if narrower and not plan.per and plan.order and plan.order.of == "share":
        return validate.groupings(plan)  # the region where Kitchen's share is largest
    if narrower and plan.grain and not plan.per and not plan.limit:
        return [TIME]
    return list(dict.fromkeys(plan.per))


def _sheet(job: Job, formulas: dict[str, Formula], days: Days, lenient: bool = False) -> Sheet:
    readings = {ref: read(formula, days, job) for ref, formula in formulas.items()}
    if not lenient:
        for reading in readings.values():
            caveats.require(reading, job)
        for note in caveats.notes(list(readings.values()), job):
            job.run.note(note)
    return Sheet(Slot(job, days[0][0]), readings)


def _whole(plan: Plan) -> Scope | None:
    """The scope of a share, with its period filled in, unless it is simply the rows' total."""
    scope = plan.share_of
    if scope is None and (validate.groupings(plan) or "share" not in plan.transforms):
        return None
    scope = scope or Scope()
    is_itself = scope.filters == plan.filters and not validate.groupings(plan)
    if is_itself and not (scope.period or plan.period):
        raise Declined("unsupported", "A share needs a part: name a product, a place or a period.")
    return scope if scope.period or is_itself else Scope(period=plan.period, filters=scope.filters)


def _note_unlike(scene: Scene, before: Sheet) -> None:
    """Says so where some platform is loaded for much more of one period than of the other."""

    def part(reading: Reading, lane: Lane) -> float:
        return spans.count(reading.cover.get(lane, ())) / spans.count(reading.asked)

    for ref, now in scene.now.readings.items():
        then = before.readings[ref]
        gaps = (abs(part(now, lane) - part(then, lane)) for lane in now.cover | then.cover)
        if now.formula.is_flow and max(gaps) > 0.1:
            scene.job.run.note("The two periods are not covered alike, so compare them with care.")
