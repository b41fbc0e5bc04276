"""`insight shop`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from insight_agents.errors import InvalidInput
from insight_local.app import own_shop

if TYPE_CHECKING:
    from insight_agents.domain.catalogue import Catalogue
    from insight_agents.wiring import Deps

_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_CLEARABLE = ["currency", "timezone", "rates", "leave-out", "report-emails"]
_shop_option = click.option("--shop", metavar="NAME", help="Needed when you have several.")


def _deps() -> "Deps":
    from insight_agents import wiring

    return wiring.current()


@click.group(invoke_without_command=True)
@click.pass_context
def command(ctx: click.Context) -> None:
    """List, show, change, export or delete shops."""
    if ctx.invoked_subcommand is None:
        ctx.invoke(list_shops)


@command.command("list")
def list_shops() -> None:
    """List the shops, with the dates of their sales."""
    from insight_agents.generator import format as fmt

    shops = _deps().shops
    names = shops.names()
    for name in names:
        span = shops.catalogue(name).span()
        click.echo(f"{name}  {fmt.span(*span) if span else 'no sales loaded'}")
    if not names:
        click.echo("You have no shop yet. `insight load FILE` makes one.")


@command.command()
@_shop_option
def show(shop: str | None) -> None:
    """Show a shop's sources, what can be asked of them, and its settings."""
    from insight_agents.domain.metrics import offered
    from insight_agents.executor import spans

    deps = _deps()
    catalogue = deps.shops.catalogue(own_shop(deps, shop))
    for source in catalogue.sources:
        click.echo(f"{source.label}: {spans.words(tuple(source.covered))}")
    click.echo(f"Metrics: {', '.join(metric.label for metric in offered(catalogue)) or 'none'}")
    click.echo(f"Dimensions: {', '.join(d.label for d in catalogue.dimensions) or 'none'}")
    _show_settings(catalogue)


def _show_settings(catalogue: "Catalogue") -> None:
    settings = catalogue.settings
    shown = dict(settings) | {
        "week_start": _WEEKDAYS[settings.week_start].title(),
        "rates": [f"{code}={rate:g}" for code, rate in settings.rates.items()],
        "share_benchmarks": "yes" if settings.share_benchmarks else "no",
    }
    for name, value in shown.items():
        words = ", ".join(value) if isinstance(value, list) else value
        click.echo(
            f"{name.replace('_', ' ').capitalize()}: {'not set' if words in ('', None) else words}"
        )


@command.command("set")
@_shop_option
@click.option("--currency", metavar="CODE", help="For amounts that name none, and for rates.")
@click.option("--timezone", metavar="ZONE", help="Such as Europe/London.")
@click.option("--week-start", type=click.Choice(_WEEKDAYS, case_sensitive=False))
@click.option("--rate", "rates", multiple=True, metavar="CODE=RATE", help="One unit's worth.")
@click.option("--leave-out", multiple=True, metavar="CODE", help="A product that is not a sale.")
@click.option("--lead-time", "lead_time_days", type=int, metavar="DAYS", help="For reordering.")
@click.option("--report-email", "report_emails", multiple=True, metavar="ADDRESS")
@click.option("--share-benchmarks/--no-share-benchmarks", default=None)
@click.option("--clear", multiple=True, type=click.Choice(_CLEARABLE), help="Empty a setting.")
def set_settings(shop: str | None, clear: tuple[str, ...], **given: Any) -> None:
    """Change a shop's settings. Rates, codes and addresses are added to those it has.

    \b
      insight shop set --currency USD --rate CAD=0.73
      insight shop set --leave-out POST --leave-out DOT --week-start sunday
    """
    from insight_agents.domain.catalogue import ShopSettings

    deps = _deps()
    shop = own_shop(deps, shop)
    changes = {name: getattr(ShopSettings(), name) for name in (c.replace("-", "_") for c in clear)}
    now = dict(deps.shops.history(shop).settings) | changes
    for name, value in given.items():
        if name == "rates" and value:
            changes[name] = now[name] | dict(map(_rate, value))
        elif isinstance(value, tuple) and value:
            changes[name] = [*now[name], *value]
        elif value is not None and value != ():
            changes[name] = _WEEKDAYS.index(value) if name == "week_start" else value
    if not changes:
        raise click.UsageError("Give a setting to change. `insight shop show` lists them.")
    deps.shops.configure(shop, **changes)
    _show_settings(deps.shops.catalogue(shop))


def _rate(words: str) -> tuple[str, float]:
    code, _, rate = words.partition("=")
    try:
        return code.strip().upper(), float(rate)
    except ValueError:
        raise InvalidInput("Write --rate as CODE=RATE, such as CAD=0.73.") from None


@command.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@_shop_option
def export(folder: Path, shop: str | None) -> None:
    """Write a shop's data, settings, conversations and reports into a new folder."""
    from insight_agents.api.archive import write_archive

    deps = _deps()
    shop = deps.shops.catalogue(own_shop(deps, shop)).shop
    if folder.exists() and any(folder.iterdir()):
        raise InvalidInput(f"{folder} is not empty. Name a new folder.")
    write_archive(deps, shop, folder)
    click.echo(f"Wrote {shop} to {folder}.")


@command.command()
@click.argument("name")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def delete(name: str, yes: bool) -> None:
    """Delete a shop with its data, conversations and reports."""
    from insight_agents.api.tidy import erase_shop
    from insight_agents.errors import NotFound

    deps = _deps()
    if not deps.shops.exists(name):
        raise NotFound(f"There is no shop {name!r}.")
    if not yes:
        click.confirm(f"Delete {name} and everything in it?", abort=True)
    erase_shop(deps, name)
    click.echo(f"Deleted {name}.")
