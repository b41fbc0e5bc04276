"""Results whose figures can be checked by eye."""

from datetime import date

from insight_agents.augmenter.periods import resolve
from insight_agents.domain.answer import Cause, Fact, Result, Table, TableColumn
from insight_agents.domain.plan import Plan
from insight_agents.domain.question import Question

TODAY = date(2024, 6, 10)
QUESTION = Question(shop="lamps", text="How did the regions do?", today=TODAY)
MAY, APRIL = resolve("May 2024", TODAY), resolve("April 2024", TODAY)


def label(name):
    return TableColumn(name=name, label=name.title())


def money(name, text):
    return TableColumn(name=name, label=text, kind="money", unit="USD")


def rate(name, text):
    return TableColumn(name=name, label=text, kind="rate", unit="%")


def ranking(*rows):
    rows = rows or (["North", 5200.5, 130], ["South", 3100.0, 155], ["East", 940.25, 12])
    units = TableColumn(name="units", label="Units", kind="count")
    columns = [label("region"), money("sales", "Sales"), units]
    return Result(
        plan=Plan(metrics=["sales", "units"], dimensions=["region"], period=MAY, limit=3),
        text=f"Your top 3 regions by sales in May 2024 were led by {rows[0][0]} with $5,200.50.",
        interpretation="sales and units by region, 2024-05-01 to 2024-05-31, top 3",
        tables=[Table(title="Sales by region, May 2024", columns=columns, rows=list(rows))],
        facts=[Fact(label="Sales", value=9240.75, kind="money", unit="USD", name="sales")],
    )


def change():
    columns = [
        label("product"),
        money("sales", "Sales, May 2024"),
        money("sales_previous", "Sales, April 2024"),
        money("sales_change", "Change in sales"),
        rate("sales_growth", "Growth in sales"),
    ]
    rows = [
        ["Arc Lamp 40W", 2500.0, 4000.0, -1500.0, -0.375],
        ["Desk Fan", 5700.0, 5000.0, 700.0, 0.14],
    ]
    usd = {"kind": "money", "unit": "USD"}
    return Result(
        plan=Plan(analysis="why", metrics=["sales"], period=MAY, compare=APRIL),
        text="Sales fell 8.89% in May 2024.",
        interpretation="why sales changed, 2024-05-01 to 2024-05-31 vs 2024-04-01 to 2024-04-30",
        tables=[Table(title="Sales by product", columns=columns, rows=rows)],
        facts=[
            Fact(label="Sales", value=8200, when="May 2024", **usd),
            Fact(label="Sales", value=9000, when="April 2024", **usd),
            Fact(label="Change in sales", value=-800, is_change=True, **usd),
            Fact(label="Growth in sales", value=-800 / 9000, kind="rate", is_change=True),
            Fact(label="Conversion rate", value=0.031, kind="rate", when="May 2024"),
            Fact(label="Change in conversion rate", value=-0.006, kind="points", is_change=True),
        ],
        causes=[Cause(dimension="product", member="Arc Lamp 40W", amount=-1500)],
        notes=["Fees are not loaded."],
    )


def series():
    columns = [TableColumn(name="period", label="Month", kind="time"), money("profit", "Profit")]
    rows = [["2024-03-01", -250.0], ["2024-04-01", 1800.0], ["2024-05-01", 1200.0]]
    return Result(
        plan=Plan(metrics=["profit"], grain="month", period=resolve("March to May 2024", TODAY)),
        text="Profit was highest in April 2024.",
        interpretation="profit by month, 2024-03-01 to 2024-05-31",
        tables=[Table(title="Profit by month", columns=columns, rows=rows)],
    )


def daily():
    columns = [label("region"), money("sales_per_day", "Sales per day")]
    return Result(
        plan=Plan(metrics=["sales"], dimensions=["region"], period=MAY, transforms=["per_day"]),
        tables=[Table(title="Daily sales", columns=columns, rows=[["North", 170], ["South", 100]])],
    )


def outlook():
    amounts = {"Expected sales": 9500, "Lowest likely sales": 8000, "Highest likely sales": 11000}
    facts = [Fact(label=name, value=n, kind="money", unit="USD") for name, n in amounts.items()]
    rows = [["May 2024", 7000], ["April 2024", 6000]]
    table = Table(title="Totals", columns=[label("dates"), money("sales", "Sales")], rows=rows)
    plan = Plan(analysis="forecast", period=resolve("July 2024", TODAY))
    return Result(plan=plan, facts=facts, tables=[table])


def spread():
    names = ["min", "median", "mean", "max"]
    columns = [TableColumn(name=name, label=name.title(), kind="ratio") for name in names]
    table = Table(title="Days between orders", columns=columns, rows=[[1, 28, 45.62, 366]])
    return Result(tables=[table], ad_hoc=True)
