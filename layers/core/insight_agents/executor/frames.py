"""A plan's figures as a data frame, for analyses to work on."""

from dataclasses import dataclass
from datetime import date

import pandas as pd

from insight_agents.domain.answer import Result
from insight_agents.domain.plan import Plan
from insight_agents.executor import fields
from insight_agents.executor.execute import begin, evaluate
from insight_agents.executor.probe import Warehouse


@dataclass
class Frame:
    df: pd.DataFrame
    """The table's columns, and `<dimension>_key` for each named dimension."""
    result: Result
    currency: str | None

    def total(self, column: str) -> float | None:
        """A column's figure over everything, lines with no member included, in one currency."""
        for fact in self.result.facts:
            if fact.name == column and fact.subject is None:
                return fact.value
        is_whole = len(self.df) == 1 and column in self.df and pd.notna(self.df[column].iloc[0])
        return float(self.df[column].iloc[0]) if is_whole else None


def frame(plan: Plan, warehouse: Warehouse, today: date) -> Frame:
    """Raises Declined."""
    outcome = evaluate(*begin(plan, warehouse, today))
    table = outcome.result.tables[0]
    df = pd.DataFrame(table.rows, columns=[column.name for column in table.columns])
    for column in table.columns:
        if column.kind == "time":
            df[column.name] = pd.to_datetime(df[column.name])
        elif column.kind != "label":
            df[column.name] = df[column.name].astype(float)
        elif not plan.summary and fields.is_member_field(column.name, plan, warehouse.catalogue):
            df[f"{column.name}_key"] = outcome.tabulation.keys(column.name)
    return Frame(df, outcome.result, outcome.tabulation.currency)
