"""`insight load`, and the options for reading files that `insight ask --data` shares."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from insight_agents.errors import InvalidInput
from insight_local.app import own_shop
from insight_local.cli.asking import F, show_status

if TYPE_CHECKING:
    from insight_agents.loading.report import LoadReport
    from insight_agents.wiring import Deps

_OPTIONS = {
    "currency": click.option("--currency", metavar="CODE", help="For amounts that name none."),
    "timezone": click.option("--timezone", metavar="ZONE", help="The shop's, for UTC stamps."),
    "period": click.option(
        "--period", metavar="FIRST..LAST", help="The days that an undated report covers."
    ),
    "date_order": click.option(
        "--date-order",
        type=click.Choice(["dmy", "mdy", "ymd"]),
        help="For dates such as 03/04/2026.",
    ),
    "decimal": click.option(
        "--decimal", type=click.Choice([".", ","]), help="For numbers such as 1.234."
    ),
    "columns": click.option(
        "--column",
        "columns",
        multiple=True,
        metavar="HEADER=ROLE",
        help="Say what a plain table's column is. It is remembered.",
    ),
    "channel": click.option(
        "--channel", metavar="NAME", help="Add these sales to others for the same dates."
    ),
    "skip_unreadable": click.option(
        "--skip-unreadable", is_flag=True, help="Leave out rows that cannot be read."
    ),
}
READING = frozenset(_OPTIONS)
_REMEDIES = {
    "period": "Add --period 2026-03-01..2026-03-31 with your own dates, or, if a plain table has "
    'dates, --column "HEADER=date".',
    "date_order": "Add --date-order dmy (day first), mdy (month first) or ymd.",
    "decimal": 'Add --decimal "." or --decimal ",".',
    "columns": 'Add --column "HEADER=ROLE" for each, with a role such as date, sales, unit_price, '
    "units, product or order.",
    "skip_unreadable": "Mend the file, or add --skip-unreadable to leave such rows out.",
}


def reading_options(command: F) -> F:
    for option in reversed(_OPTIONS.values()):
        command = option(command)
    return command


def load_into(
    deps: "Deps", shop: str, paths: Sequence[Path], reading: Mapping[str, Any]
) -> "LoadReport":
    from pydantic import ValidationError

    from insight_agents.loading.load import load_files
    from insight_agents.loading.options import LoadOptions, Unclear
    from insight_agents.shops.settings import first_fault

    given = {name: value for name, value in reading.items() if value}
    given["columns"] = dict(map(_correction, given.get("columns", ())))
    try:
        return load_files(deps.shops, shop, paths, LoadOptions(**given), show_status)
    except ValidationError as error:
        raise InvalidInput(first_fault(error)) from error
    except Unclear as error:
        remedy = _REMEDIES.get(error.option, f"Add --{error.option}.")
        raise InvalidInput(f"{error}\n{remedy}") from error
    finally:
        show_status("")


def _correction(words: str) -> tuple[str, str]:
    from insight_agents.loading.options import ROLES

    header, sign, role = (part.strip() for part in words.rpartition("="))
    if not sign:
        raise InvalidInput('Write --column as HEADER=ROLE, such as "Paid=sales".')
    if role.lower() not in ROLES and header in ROLES:
        header, role = role, header
    return header, role.lower()


@click.command()
@click.argument(
    "paths",
    nargs=-1,
    required=True,
    metavar="FILE...",
    type=click.Path(exists=True, path_type=Path),
)
@click.option("--shop", metavar="NAME", help="The shop to load into. It is made if it is new.")
@reading_options
def command(paths: tuple[Path, ...], shop: str | None, **reading: Any) -> None:
    """Load exports into a shop: CSV, Excel, Parquet or JSON, also zipped or in folders.

    \b
      insight load ~/Downloads/amazon/
      insight load orders.csv unit_costs.xlsx --currency EUR
      insight load BusinessReport.csv --period 2026-03-01..2026-03-31
      insight load sales.csv --column "Paid=sales" --column "Rep=ignore"
    """
    from insight_agents import wiring

    deps = wiring.current()
    shop = own_shop(deps, shop)
    report = load_into(deps, shop, paths, reading)
    click.echo(report.describe())
    click.echo(f"Loaded into {shop}. To take it back: insight undo {report.id} --shop {shop}")
