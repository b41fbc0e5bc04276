"""The few figures at the top of a report."""

from insight_agents.domain.answer import Table
from insight_agents.domain.base import Model
from insight_agents.domain.metrics import METRICS
from insight_agents.generator import format as fmt

WANTED = ("sales", "orders", "units", "aov", "conversion")
"""Each is better when higher. A report shows the first four that its data has."""


class Tile(Model):
    label: str
    value: str
    change: str = ""
    is_up: bool | None = None


def tiles_of(table: Table) -> list[Tile]:
    """From one row of totals. Several, as for several currencies, have no one figure to show."""
    if len(table.rows) != 1:
        return []
    columns = {column.name: column for column in table.columns}
    cells = dict(zip(columns, table.rows[0], strict=True))
    tiles = []
    for name in (name for name in WANTED if cells.get(name) is not None):
        tile = Tile(label=METRICS[name].label, value=fmt.cell(cells[name], columns[name]))
        moved = f"{name}_growth" if f"{name}_growth" in cells else f"{name}_change"
        if isinstance(change := cells.get(moved), int | float):
            tile.change = fmt.show(change, columns[moved].kind, columns[moved].unit, signed=True)
            tile.is_up = change > 0 if change else None
        tiles.append(tile)
    return tiles
