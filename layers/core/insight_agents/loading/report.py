"""What a load understood, for the person who made it."""

from datetime import date

from insight_agents.domain.base import Model
from insight_agents.domain.catalogue import MEASURES
from insight_agents.generator import format as fmt


class Total(Model):
    measure: str
    value: float
    currency: str | None = None

    def describe(self) -> str:
        is_money = MEASURES[self.measure] == "money"
        shown = fmt.money(self.value, self.currency) if is_money else fmt.number(self.value)
        return f"{self.measure.replace('_', ' ')} {shown}"


class FileReport(Model):
    name: str
    format: str
    """As the seller knows it, such as "Shopify orders"."""
    rows: int = 0
    first: date | None = None
    last: date | None = None
    headers: list[str] = []
    columns: dict[str, str] = {}
    """The meaning of each header that was used."""
    correctable: bool = False
    """Whether `columns` can be corrected and given back as an option."""
    totals: list[Total] = []
    left_out: dict[str, int] = {}
    """Rows, by the reason."""
    notes: list[str] = []

    @property
    def headline(self) -> str:
        dates = f", {fmt.span(self.first, self.last)}" if self.first and self.last else ""
        return f"{self.name}: {self.format}, {fmt.counted(self.rows, 'row')}{dates}"

    def describe(self) -> str:
        lines = [self.headline]
        others = {"dimension": "Also to group by", "number": "Other numbers"}
        others |= {"other_date": "Other dates", "ignore": "Not loaded"}
        if known := [f"{h} → {role}" for h, role in self.columns.items() if role not in others]:
            lines.append(f"Columns: {', '.join(known)}")
        for role, label in others.items():
            if headers := [header for header, its in self.columns.items() if its == role]:
                lines.append(f"{label}: {', '.join(headers)}")
        if self.totals:
            lines.append(f"Totals: {'; '.join(total.describe() for total in self.totals)}")
        for reason, count in self.left_out.items():
            lines.append(f"Left out {fmt.counted(count, 'row')}: {reason}")
        return "\n  ".join(lines + self.notes)


class LoadReport(Model):
    id: str
    files: list[FileReport] = []
    skipped: list[str] = []
    """The files and sheets that were passed over, each with the reason."""

    @property
    def rows(self) -> int:
        return sum(file.rows for file in self.files)

    def describe(self) -> str:
        return "\n".join(
            [*(f.describe() for f in self.files), *(f"Skipped {s}" for s in self.skipped)]
        )
