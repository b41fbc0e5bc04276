"""`insight loads`."""

import click

from insight_local.app import own_shop


@click.command()
@click.argument("load_id", required=False, metavar="[LOAD]")
@click.option("--shop", metavar="NAME", help="The shop whose loads to list.")
def command(load_id: str | None, shop: str | None) -> None:
    """List a shop's loads, oldest first, or show what one of them understood."""
    from insight_agents import wiring
    from insight_agents.errors import NotFound

    deps = wiring.current()
    shop = own_shop(deps, shop)
    loads = [load for load in deps.shops.loads(shop) if load_id in (None, load.id)]
    if load_id and not loads:
        raise NotFound(f"The shop {shop!r} has no load {load_id!r}.")
    if not loads:
        click.echo(f"Nothing is loaded into {shop}.")
    for load in loads:
        click.echo(f"{click.style(load.id, bold=True)}  {load.at.astimezone():%Y-%m-%d %H:%M}")
        if load_id:
            click.echo(load.describe())
        else:
            click.echo("\n".join(f"  {file.headline}" for file in load.files))
