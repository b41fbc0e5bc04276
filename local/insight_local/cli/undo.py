"""`insight undo`."""

import click

from insight_local.app import own_shop


@click.command()
@click.argument("load_id", required=False, metavar="[LOAD]")
@click.option("--shop", metavar="NAME", help="The shop to take the load out of.")
def command(load_id: str | None, shop: str | None) -> None:
    """Take back a load: the latest, or one that `insight loads` lists.

    Rows that it had replaced come back.
    """
    from insight_agents import wiring
    from insight_agents.errors import NotFound
    from insight_agents.loading.load import undo

    deps = wiring.current()
    shop = own_shop(deps, shop)
    if not (loads := deps.shops.loads(shop)):
        raise NotFound(f"Nothing is loaded into {shop}.")
    load = undo(deps.shops, shop, load_id or loads[-1].id)
    click.echo(f"Took load {load.id} out of {shop}:")
    click.echo("\n".join(f"  {file.headline}" for file in load.files))
