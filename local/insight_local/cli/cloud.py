"""`insight cloud`: a deployed stage, through your own AWS credentials."""

from collections.abc import Callable
from datetime import date
from functools import wraps
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import click

from insight_local.cli import asking
from insight_local.cli.load import load_into, reading_options

if TYPE_CHECKING:
    from insight_agents.operations.deployed import Deployed

_SHOP = click.option("--shop", metavar="NAME", help="Needed when the stage has several shops.")


@click.group()
def command() -> None:
    """Manage and ask a stage that `cdk deploy` made.

    \b
      insight cloud add-shop teas --currency GBP --timezone Europe/London
      insight cloud add-user owner@example.com --shop teas
      insight cloud load orders.csv --shop teas
      insight cloud ask "Top 5 products last month" --shop teas --stage prod
    """


def _on_stage(run: Callable[..., None]) -> Callable[..., None]:
    """Adds --stage, and passes the stage itself as the first argument."""

    @click.option("--stage", default="dev", envvar="INSIGHT_STAGE", show_default=True)
    @wraps(run)
    def connected(stage: str, **arguments: Any) -> None:
        from insight_agents.operations.deployed import Deployed, explained

        with explained(), TemporaryDirectory() as scratch:
            run(Deployed(stage, Path(scratch)), **arguments)

    return connected


@command.command()
@_on_stage
def shops(stage: "Deployed") -> None:
    """List the stage's shops."""
    click.echo("\n".join(stage.deps.shops.names()) or "The stage has no shops yet.")


@command.command()
@_on_stage
@click.argument("name")
@click.option("--currency", metavar="CODE", help="For files that name none.")
@click.option("--timezone", metavar="ZONE", help="Such as Europe/London.")
@click.option("--report-to", metavar="EMAIL", multiple=True, help="Mail its reports here.")
def add_shop(stage: "Deployed", name: str, report_to: tuple[str, ...], **settings: Any) -> None:
    """Create an empty shop."""
    stage.add_shop(name, report_emails=list(report_to), **settings)
    click.echo(f"Created {name}. Next: insight cloud add-user EMAIL --shop {name}")


@command.command()
@_on_stage
@click.argument("email")
@_SHOP
@click.option("--set-password", is_flag=True, help="Ask for one now, and mail no invitation.")
def add_user(stage: "Deployed", email: str, shop: str | None, set_password: bool) -> None:
    """Let somebody sign in to a shop."""
    shop, password = stage.choose(shop), None
    if set_password:
        password = click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    stage.add_user(email, shop, password)
    how = "" if password else ", with the password that was just mailed to them"
    click.echo(f"{email} can sign in to {shop} at {stage.outputs['Url']}{how}")


@command.command()
@_on_stage
@click.argument("email")
def remove_user(stage: "Deployed", email: str) -> None:
    """Delete an account. Its shop stays."""
    stage.remove_user(email)
    click.echo(f"Removed {email}. A token that they already hold ends within the hour.")


@command.command()
@_on_stage
@click.argument("email")
def token(stage: "Deployed", email: str) -> None:
    """Print a user's token for the HTTP API, good for an hour."""
    click.echo(stage.token(email, click.prompt("Password", hide_input=True, err=True)))


@command.command()
@_on_stage
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@_SHOP
@reading_options
def load(stage: "Deployed", files: tuple[Path, ...], shop: str | None, **reading: Any) -> None:
    """Read exports on this computer, and store them in a shop."""
    from insight_agents.reports.runs import announce_new_data

    shop = stage.choose(shop)
    click.echo(load_into(stage.deps, shop, files, reading).describe())
    announce_new_data(stage, shop)


@command.command()
@_on_stage
@click.argument("words", nargs=-1, required=True, metavar="QUESTION")
@asking.options
def ask(
    stage: "Deployed", words: tuple[str, ...], shop: str | None, today: date | None, **shown: bool
) -> None:
    """Ask the deployed workflow. The shop's conversations do not keep it."""
    answer = stage.service.ask(stage.choose(shop), " ".join(words), today=today, keep=False)
    asking.show(answer, **shown)
    if answer.status == "error":
        raise SystemExit(1)


@command.command()
@_on_stage
@_SHOP
@click.option("--all", "every", is_flag=True, help="Report on every shop.")
def report(stage: "Deployed", shop: str | None, every: bool) -> None:
    """Have a shop's review made and mailed now."""
    from insight_agents.operations import events

    if every and shop:
        raise click.UsageError("Use --shop or --all, not both.")
    events.publish(stage, events.REPORT_REQUESTED, {} if every else {"shop": stage.choose(shop)})
    click.echo(f"Requested. It will be among the reports at {stage.outputs['Url']}")
