"""A sheet of figures to compare the shop with: a metric and a value on each row."""

from insight_agents.domain.catalogue import Benchmark
from insight_agents.domain.metrics import METRICS
from insight_agents.errors import InvalidInput
from insight_agents.loading import numbers
from insight_agents.loading.cells import Cells
from insight_agents.loading.format import Format, Shape
from insight_agents.loading.tables import plain
from insight_agents.shops.manifest import SHEETS

FORMAT = Format(
    name="benchmarks",
    label="Benchmarks",
    platform=SHEETS,
    rank=0,
    replacing="nothing",
    headers={
        "metric": "metric|kpi|measure",
        "value": "value|benchmark|median|average|typical|p50|target",
        "low": "low|lower quartile|p25|q1|min",
        "high": "high|upper quartile|p75|q3|max",
        "group": "group|category|industry|segment|peer group",
        "source": "source",
    },
    needs="metric value",
    shape=lambda c: Shape({}),
)


def read(c: Cells) -> list[Benchmark]:
    names = {
        plain(name): metric
        for metric in METRICS.values()
        for name in (*metric.synonyms.split(","), metric.label, metric.name)
    }
    found, unknown = [], []
    for row in c.table.sample:
        cells = {role: row[at] for role, at in c.at.items()}
        metric = names.get(plain(cells["metric"]) or "?")
        if metric is None:
            unknown.append(cells["metric"][:40])
            continue
        figures = {
            role: numbers.value(cells[role], c.mark(role))
            for role in ("value", "low", "high")
            if role in cells
        }
        if figures["value"] is None:
            raise InvalidInput(f"{c.table.name}: the value for {metric.label} is not a number.")
        is_percent = "%" in cells["value"] or (metric.unit == "rate" and figures["value"] > 1)
        scaled = {k: v / 100 if v and is_percent else v for k, v in figures.items()}
        about = {"group": cells.get("group") or None, "source": cells.get("source") or c.table.name}
        found.append(Benchmark.model_validate({"metric": metric.name, **scaled, **about}))
    if not found:
        raise InvalidInput(
            f"{c.table.name} names no known metric, such as conversion rate or ACOS."
        )
    if unknown:
        c.notes.append(f"These are not known metrics: {', '.join(unknown[:10])}.")
    return found
