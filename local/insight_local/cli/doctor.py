"""`insight doctor`: names what is wrong with the setup."""

import click

from insight_agents.operations.doctor import examine
from insight_agents.settings import Settings


@click.command()
@click.option("--stage", help="Check this deployed stage, and not this computer.")
def command(stage: str | None) -> None:
    """Check the data folder, model files, credentials and model access.

    A configured language model is sent one short prompt.

    \b
    insight doctor
    insight doctor --stage dev
    """
    healthy = True
    for finding in examine(Settings(), stage):
        mark = click.style("ok  ", "green") if finding.ok else click.style("FAIL", "red")
        click.echo(f"{mark} {finding.subject:<16} {finding.detail}")
        healthy &= finding.ok
    if not healthy:
        raise click.exceptions.Exit(1)
