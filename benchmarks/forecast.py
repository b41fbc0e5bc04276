"""Rolling-origin backtests of daily sales, 28 days ahead.

python -m benchmarks.forecast FILE... [--autoets PYTHON] [--origins 20] [--step 14]

PYTHON is the interpreter of a separate environment that has statsforecast installed.
"""

import argparse
import json
import subprocess
from datetime import date
from pathlib import Path

import numpy as np

from benchmarks.causes import loaded
from insight_agents.domain.plan import Plan
from insight_agents.executor.frames import frame
from insight_agents.insights.stats.arrays import Floats
from insight_agents.insights.stats.forecasting import forecast

HORIZON = 28
SHORTEST = 84
COLUMNS = ("error ÷ last week's", "error ÷ AutoETS's", "days in the 80% range", "totals in it")


def daily_sales(file: Path) -> Floats:
    with loaded([file], None) as (warehouse, _):
        rows = frame(Plan(metrics=["sales"], grain="day"), warehouse, date.today()).df
    return np.asarray(rows["sales"], float)


def autoets(python: str, histories: list[Floats]) -> Floats:
    job = json.dumps({"horizon": HORIZON, "histories": [past.tolist() for past in histories]})
    script = str(Path(__file__).with_name("autoets.py"))
    done = subprocess.run(
        [python, "-I", script], input=job, capture_output=True, text=True, check=True
    )
    return np.array(json.loads(done.stdout))


def backtest(sales: Floats, origins: list[int], python: str | None) -> list[float]:
    """One figure for each of `COLUMNS`."""
    histories = [sales[:origin] for origin in origins]
    actual = np.array([sales[origin : origin + HORIZON] for origin in origins])
    made = [forecast(past, HORIZON) for past in histories]

    def error(predicted: Floats) -> float:
        return float(np.abs(predicted - actual).mean())

    ours = error(np.array([f.daily for f in made]))
    low, high = np.array([(f.low, f.high) for f in made]).swapaxes(0, 1)
    _, least, most = np.array([f.total(0, HORIZON) for f in made]).T
    totals = actual.sum(axis=1)
    return [
        ours / error(np.array([np.resize(past[-7:], HORIZON) for past in histories])),
        ours / error(autoets(python, histories)) if python else np.nan,
        float(((low <= actual) & (actual <= high)).mean()),
        float(((least <= totals) & (totals <= most)).mean()),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--autoets", metavar="PYTHON")
    parser.add_argument("--origins", type=int, default=20)
    parser.add_argument("--step", type=int, default=14, help="days between origins")
    args = parser.parse_args()
    rows = {}
    for file in args.files:
        sales = daily_sales(file)
        origins = list(range(len(sales) - HORIZON, SHORTEST - 1, -args.step))[: args.origins]
        rows[f"{file.name}, {len(origins)} origins"] = backtest(sales, origins, args.autoets)
    rows["**mean**"] = list(np.mean(list(rows.values()), axis=0))
    print(f"| file | {' | '.join(COLUMNS)} |\n|---|{'--:|' * len(COLUMNS)}")
    for name, (naive, ets, days, totals) in rows.items():
        versus = f"{ets:.3f}" if args.autoets else "not run"
        print(f"| {name} | {naive:.3f} | {versus} | {days:.0%} | {totals:.0%} |")


if __name__ == "__main__":
    main()
