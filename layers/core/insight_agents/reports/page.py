"""A report as one HTML file with no script and nothing to fetch, and as an email's two bodies."""

from functools import cache
from typing import TYPE_CHECKING

from insight_agents.domain.answer import Cell, TableColumn
from insight_agents.generator import format as fmt
from insight_agents.reports.drawing import drawings
from insight_agents.reports.store import Contents

if TYPE_CHECKING:
    from jinja2 import Environment

PAGE_ROWS = 15
EMAIL_ROWS = 8
_TONES = {True: "#157a5b", False: "#b8324a", None: "#5b6673"}


def heading(contents: Contents) -> str:
    report = contents.report
    return f"{report.title} of {contents.shop}, {fmt.period(report.start, report.end)}"


def render_page(contents: Contents) -> str:
    return _render("page.html", contents, PAGE_ROWS)


def render_email(contents: Contents) -> str:
    """Mail programs drop SVG and most style sheets, so this is words and tables, styled inline."""
    return _render("email.html", contents, EMAIL_ROWS)


def render_text(contents: Contents) -> str:
    sections = [f"{section.title}\n{section.answer.text}" for section in contents.sections]
    totals = "\n".join(f"{tile.label}: {tile.value}" for tile in contents.tiles)
    parts = [heading(contents), *contents.notices, totals, *sections]
    return "\n\n".join(filter(None, parts)) + "\n"


def _render(template: str, contents: Contents, rows: int) -> str:
    page = _templates().get_template(template)
    return page.render(**dict(contents), heading=heading(contents), most_rows=rows)


def _cell(value: Cell, column: TableColumn) -> str:
    return "–" if value is None else fmt.cell(value, column)


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    templates = Environment(
        loader=PackageLoader("insight_agents.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(fmt=fmt, cell=_cell, drawings=drawings, tones=_TONES)
    return templates
